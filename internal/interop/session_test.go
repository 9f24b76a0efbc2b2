package interop

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/cmd/plumbline/cli"
	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/transforms/format"
)

const (
	// commandEnv makes the test binary a user's main, which has a decoder of its own.
	commandEnv = "PLUMBLINE_TEST_AS_COMMAND"
	// day is that of every event.
	day = "2026-03-01"
)

func TestMain(m *testing.M) {
	if os.Getenv(commandEnv) != "" {
		format.Register("pairs", decodePairs)
		cli.Main()
	}
	m.Run()
}

// session is a user's folder. In its config, $BROKER, $REGISTRY and $TOPIC are filled in, and $CLIENTS is the folder
// of the Python client and its schemas.
type session struct {
	*testing.T
	dir, broker, topic, clients string
	registry                    *rig.Registry
}

func newSession(t *testing.T, config string) *session {
	root, err := rig.Root()
	require.NoError(t, err)
	s := &session{t, t.TempDir(), rig.Brokers(t)[0], rig.Name(), filepath.Join(root, "testdata", "clients"), rig.NewRegistry(t)}
	s.write("plumbline.yaml", strings.NewReplacer("$BROKER", s.broker, "$REGISTRY", s.registry.URL, "$TOPIC", s.topic, "$CLIENTS", s.clients).
		Replace("kafka: {brokers: [$BROKER]}\nregistry: $REGISTRY\n"+config))
	return s
}

func (s *session) write(name, text string) {
	require.NoError(s, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

func (s *session) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(s, err)
	cmd := exec.CommandContext(s.Context(), self, append(args, "--format=json")...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), commandEnv+"=1")
	return cmd
}

// line is any line of a command's output.
type line struct {
	Feed, Status, Reason, Detail string
	Accepted, Duplicates, Count  int
	Group                        map[string]string
	Measures                     map[string]decimal.Decimal
}

// run runs a command, which must succeed.
func (s *session) run(args ...string) []line {
	s.Helper()
	return decode[line](s, s.command(args...))
}

func decode[T any](s *session, cmd *exec.Cmd) (lines []T) {
	s.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(s, err, "%s\n%.2000s%.4000s", cmd.Args[1:], out, &stderr)
	for text := range bytes.Lines(out) {
		var l T
		require.NoError(s, json.Unmarshal(text, &l), "%.2000s", text)
		lines = append(lines, l)
	}
	return lines
}
