package drill

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/pipelines"
)

// losesAfterACrash makes each job but the first refuse frames that it should count.
const losesAfterACrash = `#!/bin/sh
[ -e "$3.ran" ] && sed -i.old 's/idle_after: 1d/max_frame: 64B, &/' "$3"
touch "$3.ran"
exec "$(dirname "$0")/plumbline" "$@"
`

func TestDrillFailsAJobThatLosesRecordsAfterACrash(t *testing.T) {
	dir := t.TempDir()
	_, err := rig.Build(t.Context(), dir)
	require.NoError(t, err)
	faulty := filepath.Join(dir, "faulty")
	require.NoError(t, os.WriteFile(faulty, []byte(losesAfterACrash), 0o700))

	rig.EachStore(t, func(t *testing.T, store secret.Ref) {
		config := &pipelines.Config{Kafka: kafka.Config{Brokers: rig.Brokers(t)}, Store: store}
		var first Result
		err := Run(t.Context(), config, Options{Binary: faulty, Rate: 500, Load: 2 * time.Second, Within: time.Minute, Partitions: 2}, func(r Result) error {
			first = r
			return os.ErrClosed
		})
		require.Equal(t, os.ErrClosed.Error(), err.Error(), "cleaning up added no error")
		require.Equal(t, "kill", first.Fault)
		require.False(t, first.Passed)
		require.Regexp(t, `the stream layer has \d+ records worth [\d.]+, and the right answer is 1250 worth`, first.Note)
	})
}

func TestTheJobGetsTheClustersSecurity(t *testing.T) {
	cluster := kafka.Config{
		Brokers: []string{"127.0.0.1:9093"}, TLS: &kafka.TLS{},
		SASL: &kafka.SASL{Mechanism: "plain", Username: "plumbline", Password: "env:KAFKA_PASSWORD"},
	}
	j, err := newJob("", cluster, "", "scratch")
	require.NoError(t, err)
	defer os.RemoveAll(j.dir)
	config, err := pipelines.Load(j.config())
	require.NoError(t, err)
	require.Equal(t, cluster, config.Kafka)
}
