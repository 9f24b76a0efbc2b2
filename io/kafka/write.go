package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	// batchBytes stays under the 1 MiB that a broker takes by default, with room for the batch's own overhead.
	batchBytes   = 512 << 10
	writerBytes  = 8 << 20
	writeRetries = 12 // with the backoff, well past metadataTTL
)

// Message is a message to write.
type Message struct {
	Partition int
	// Timestamp is Kafka's. Zero means now.
	Timestamp  feed.Time
	Key, Value []byte
}

// PartitionOf returns the partition that Java's producer gives a key, which must not be nil.
func PartitionOf(key []byte, partitions int) int {
	return byKey.Partition(&kgo.Record{Key: key}, partitions)
}

var byKey = kgo.StickyKeyPartitioner(nil).ForTopic("")

// Write returns once every in-sync replica has the messages. It keeps their order within a partition. A retry can
// write a message twice, which the ledger takes for the duplicate that it is.
func (c *Client) Write(ctx context.Context, topic string, messages []Message) error {
	w := &kafkago.Writer{
		Addr: c.kafka.Addr, Transport: c.transport, Topic: topic, RequiredAcks: kafkago.RequireAll,
		Balancer:  kafkago.BalancerFunc(func(m kafkago.Message, _ ...int) int { return m.Partition }),
		BatchSize: 4096, BatchBytes: batchBytes, BatchTimeout: 5 * time.Millisecond, MaxAttempts: writeRetries,
	}
	out, now := make([]kafkago.Message, len(messages)), time.Now()
	for i, m := range messages {
		if out[i] = (kafkago.Message{Partition: m.Partition, Key: m.Key, Value: m.Value, Time: now}); m.Timestamp != 0 {
			out[i].Time = m.Timestamp.UTC()
		}
		w.BatchBytes = max(w.BatchBytes, int64(len(m.Key)+len(m.Value))+1024)
	}
	err := w.WriteMessages(ctx, out...)
	if each, ok := errors.AsType[kafkago.WriteErrors](err); ok {
		err = each[slices.IndexFunc(each, func(err error) bool { return err != nil })]
	}
	if err = errors.Join(err, w.Close()); err != nil {
		return c.explain(fmt.Errorf("write to topic %s: %w", topic, err))
	}
	return nil
}

// Writer gathers messages for Write.
type Writer struct {
	client *Client
	topic  string
	held   []Message
	bytes  int
}

// NewWriter returns a writer to a topic.
func (c *Client) NewWriter(topic string) *Writer { return &Writer{client: c, topic: topic} }

// Add keeps a message, and writes once it has enough.
func (w *Writer) Add(ctx context.Context, m Message) error {
	if w.held, w.bytes = append(w.held, m), w.bytes+len(m.Value); w.bytes < writerBytes {
		return nil
	}
	return w.Flush(ctx)
}

// Flush writes what w holds.
func (w *Writer) Flush(ctx context.Context) error {
	held := w.held
	w.held, w.bytes = w.held[:0], 0
	return w.client.Write(ctx, w.topic, held)
}

// NoteOffsets tells a consumer group how far a topic has been read, for tools that show lag. Nothing resumes from there.
func (c *Client) NoteOffsets(ctx context.Context, group, topic string, next []int64) error {
	commits := make([]kafkago.OffsetCommit, len(next))
	for i, offset := range next {
		commits[i] = kafkago.OffsetCommit{Partition: i, Offset: offset}
	}
	return c.retry(ctx, worker.Brief, func() error {
		response, err := c.kafka.OffsetCommit(ctx, &kafkago.OffsetCommitRequest{
			GroupID: group, GenerationID: -1, Topics: map[string][]kafkago.OffsetCommit{topic: commits},
		})
		if err != nil {
			return err
		}
		for _, p := range response.Topics[topic] {
			err = errors.Join(err, p.Error)
		}
		if errors.Is(err, kafkago.GroupAuthorizationFailed) {
			return worker.Permanent(err)
		}
		return err
	})
}
