package kafka_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/io/kafka"
)

func TestPartitionOfIsJavas(t *testing.T) {
	// The hashes are those that Apache Kafka's Utils.murmur2 gives.
	for key, hash := range map[string]int32{
		"21": -973932308, "foobar": -790332482, "a-little-bit-long-string": -985981536, "a-little-bit-longer-string": -1486304829, "abc": 479470107,
	} {
		for _, partitions := range []int{1, 4, 7, 1000, 1<<31 - 1} {
			require.Equal(t, int(hash&0x7fffffff)%partitions, kafka.PartitionOf([]byte(key), partitions), key)
		}
	}
}

// threeBatches returns messages that each fill a batch, and what they must be in the log.
func threeBatches() (sent []kafka.Message, kept []oracle.Message) {
	for i := range byte(3) {
		value := bytes.Repeat([]byte{i}, 400<<10)
		sent = append(sent, kafka.Message{Timestamp: 1000, Value: value})
		kept = append(kept, oracle.Message{Offset: int64(i), Timestamp: 1000, Value: value})
	}
	return sent, kept
}

func newFakeSite(t *testing.T) (*site, *kfake.Cluster) {
	t.Parallel()
	cluster := fake(t, 1)
	return withTopic(t, nil, cluster.ListenAddrs()...), cluster
}

func TestWriteWaitsForALeader(t *testing.T) {
	s, cluster := newFakeSite(t)
	leaderless := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Metadata}, Partitions: []int32{0}, Err: kerr.LeaderNotAvailable})
	sent, kept := threeBatches()
	require.NoError(t, s.Kafka.Write(t.Context(), s.feed.Topic, sent))
	require.NotZero(t, leaderless.Hits())
	require.Equal(t, kept, s.messages())
}

func TestWriteStopsAtARefusedBatch(t *testing.T) {
	s, cluster := newFakeSite(t)
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.MessageTooLarge})
	sent, _ := threeBatches()
	require.ErrorContains(t, s.Kafka.Write(t.Context(), s.feed.Topic, sent), "MESSAGE_TOO_LARGE")
	require.Empty(t, s.messages(), "the log has a hole")
}

func TestWriteToATopicMadeJustNow(t *testing.T) {
	s, _ := newFakeSite(t)
	sent, kept := threeBatches()
	s.feed.Topic = "new"
	require.ErrorIs(t, s.Kafka.Write(t.Context(), s.feed.Topic, sent), kafka.ErrNoTopic)
	_, err := kadm.NewClient(s.client()).CreateTopic(t.Context(), 1, 1, nil, s.feed.Topic)
	require.NoError(t, err)
	require.NoError(t, s.Kafka.Write(t.Context(), s.feed.Topic, sent))
	require.Equal(t, kept, s.messages())
}
