package drill

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/secret"
)

// storeEnv gives the job its store, whose address may hold a password and so stays off the disk.
const storeEnv = "PLUMBLINE_DRILL_STORE"

// configText has the default windows. The load is dated yesterday, so a pause must not set it on the wall clock.
const configText = `%s
store: env:` + storeEnv + `
feeds:
  %s: {idle_after: 1d, group_by: [region], measures: {revenue: {sum: amount}}}
`

// job is the streaming job, in a process of its own.
type job struct {
	binary, dir string
	store       secret.Ref
	process     *os.Process
	ended       chan struct{}
	stderr      *bytes.Buffer
}

func newJob(binary string, cluster kafka.Config, store secret.Ref, feed string) (job, error) {
	clusterText, err := yaml.Marshal(map[string]kafka.Config{"kafka": cluster})
	if err != nil {
		return job{}, err
	}
	j := job{binary: binary, store: store}
	if j.dir, err = os.MkdirTemp("", feed+"-"); err != nil {
		return j, err
	}
	if err := os.WriteFile(j.config(), fmt.Appendf(nil, configText, clusterText, feed), 0o600); err != nil {
		return j, errors.Join(err, os.RemoveAll(j.dir))
	}
	return j, nil
}

func (j *job) config() string { return filepath.Join(j.dir, "plumbline.yaml") }

func (j *job) start() error {
	cmd := exec.Command(j.binary, "stream", "--config", j.config())
	ended, stderr := make(chan struct{}), new(bytes.Buffer)
	cmd.Env, cmd.Stderr = append(os.Environ(), storeEnv+"="+string(j.store)), stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	j.process, j.ended, j.stderr = cmd.Process, ended, stderr
	go func() {
		_ = cmd.Wait() // its last line says more than its exit code
		close(ended)
	}()
	return nil
}

// kill ends the job as a crash would, and waits until it is gone.
func (j *job) kill() {
	if j.process != nil {
		_ = j.process.Kill() // it may have ended already
		<-j.ended
	}
	j.process, j.ended = nil, nil
}

// crashed fails if the job has ended, and nobody killed it.
func (j *job) crashed() error {
	select {
	case <-j.ended:
		text := strings.TrimSpace(j.stderr.String())
		return fmt.Errorf("the streaming job ended by itself: %s", text[strings.LastIndexByte(text, '\n')+1:])
	default:
		return nil
	}
}
