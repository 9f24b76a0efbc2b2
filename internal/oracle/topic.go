package oracle

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// ReadTopic returns the committed messages that a topic holds now. It shares no client with the product.
func ReadTopic(t testing.TB, brokers []string, topic string) (messages []Message) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// Control records are kept because the last offset of a partition may be one.
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.ConsumeTopics(topic), kgo.FetchMaxWait(100*time.Millisecond),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	require.NoError(t, err)
	defer client.Close()

	starts, err := kadm.NewClient(client).ListStartOffsets(ctx, topic)
	require.NoError(t, err)
	require.NoError(t, starts.Error())
	ends, err := kadm.NewClient(client).ListCommittedOffsets(ctx, topic)
	require.NoError(t, err)
	require.NoError(t, ends.Error())
	unread := map[int32]int64{}
	for partition, end := range ends[topic] {
		if starts[topic][partition].Offset < end.Offset {
			unread[partition] = end.Offset
		}
	}
	for len(unread) > 0 {
		fetches := client.PollFetches(ctx)
		require.NoError(t, fetches.Err())
		for _, r := range fetches.Records() {
			if r.Offset < unread[r.Partition] && !r.Attrs.IsControl() {
				messages = append(messages, Message{r.Partition, r.Offset, r.Timestamp.UnixMilli(), r.Value})
			}
			if r.Offset+1 >= unread[r.Partition] {
				delete(unread, r.Partition)
			}
		}
	}
	return messages
}
