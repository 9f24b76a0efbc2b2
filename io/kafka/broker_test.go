package kafka_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/kafka"
)

// brokerEnv makes this binary an embedded broker, on the folder that it names.
const brokerEnv = "PLUMBLINE_TEST_BROKER_DIR"

func TestMain(m *testing.M) {
	dir := os.Getenv(brokerEnv)
	if dir == "" {
		os.Exit(m.Run())
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt)
	broker, err := kafka.StartBroker(dir, 0)
	if err == nil {
		fmt.Println(broker.Addr())
		<-stop
		err = broker.Close()
	}
	if err != nil {
		panic(err)
	}
}

func TestBrokerKeepsItsTopics(t *testing.T) {
	t.Parallel()
	dir, id := t.TempDir(), ""
	var want []oracle.Message
	for life, end := range []os.Signal{os.Kill, os.Interrupt, os.Kill, os.Kill, os.Interrupt} {
		cmd := exec.Command(os.Args[0])
		cmd.Env, cmd.Stderr = append(os.Environ(), brokerEnv+"="+dir), os.Stderr
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		broker, err := rig.Start(cmd)
		require.NoError(t, err)
		t.Cleanup(func() { broker.End(os.Kill) })
		addr, err := bufio.NewReader(out).ReadString('\n')
		require.NoError(t, err)
		s := newSite(t, kafka.Config{Brokers: []string{strings.TrimSpace(addr)}})
		s.feed.Topic = "orders"

		partitions, err := s.Kafka.Ensure(t.Context(), "orders", 2+life)
		require.NoError(t, err)
		require.Equal(t, 2, partitions)
		log, err := s.Kafka.Log(t.Context(), "orders")
		if require.NoError(t, err); life == 0 {
			id = log.ID
		}
		require.Equal(t, id, log.ID)
		value := []byte{byte(life)}
		require.NoError(t, s.Kafka.Write(t.Context(), "orders", []kafka.Message{{Partition: 1, Timestamp: 1000, Value: value}}))
		want = append(want, oracle.Message{Partition: 1, Offset: int64(life), Timestamp: 1000, Value: value})
		require.Equal(t, want, s.messages())

		_, err = kafka.StartBroker(dir, 0)
		require.ErrorContains(t, err, "another broker is using")
		broker.End(end)
	}
}
