package kafka

import (
	"context"
	"errors"
	"fmt"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

const (
	// batchBytes stays under the 1 MiB that a broker takes by default. A larger message is a batch of its own.
	batchBytes = 512 << 10
	// recordBytes is at least what a message takes in a batch, besides its key, value and headers.
	recordBytes = 32
	// batchHeaderBytes is part of Kafka's format.
	batchHeaderBytes = 61
	// roomyBytes is a max.message.bytes that takes the largest message of any feed.
	roomyBytes  = 17 << 20
	writerBytes = 8 << 20
	// writesAtOnce bounds the connections that one Write has open.
	writesAtOnce = 8
	allReplicas  = -1
)

// Message is a message to write.
type Message struct {
	Partition int
	// Timestamp is Kafka's. Zero means now.
	Timestamp  feed.Time
	Key, Value []byte
	Headers    topic.Headers
}

// Size returns at least what m takes in a batch.
func (m Message) Size() int { return len(m.Key) + len(m.Value) + len(m.Headers) + recordBytes }

// PartitionOf returns the partition that Java's producer gives a key, which must not be nil.
func PartitionOf(key []byte, partitions int) int {
	return byKey.Partition(&kgo.Record{Key: key}, partitions)
}

var byKey = kgo.StickyKeyPartitioner(nil).ForTopic("")

// Write returns once every in-sync replica has the messages. It keeps their order within a partition, and writes
// nothing there after a batch that failed. A retry can write a message twice, which the ledger takes for the duplicate
// that it is.
func (c *Client) Write(ctx context.Context, topic string, messages []Message) error {
	queues, now := map[int32][]Message{}, feed.Now()
	for _, m := range messages {
		queues[int32(m.Partition)] = append(queues[int32(m.Partition)], m)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writesAtOnce)
	for partition, queue := range queues {
		group.Go(func() (err error) {
			var l *layout
			for len(queue) > 0 && err == nil {
				n := fitting(queue)
				batch := pack(queue[:n], now)
				queue = queue[n:]
				err = retry(ctx, func() (err error) {
					l, err = c.produce(ctx, l, topic, partition, batch)
					return err
				})
			}
			return err
		})
	}
	return group.Wait()
}

// fitting returns how many of the first messages make a batch.
func fitting(messages []Message) int {
	size := 0
	for i, m := range messages {
		if size += m.Size(); size > batchBytes && i > 0 {
			return i
		}
	}
	return len(messages)
}

// produce writes one batch. It looks the layout up if it is given none, and returns one that has served.
func (c *Client) produce(ctx context.Context, l *layout, topic string, partition int32, batch []byte) (_ *layout, err error) {
	if l == nil {
		if l, err = c.layout(ctx, topic); err != nil {
			return nil, err
		}
	}
	if !l.has(partition) {
		return nil, c.explain(l.fault(partition, kerr.UnknownTopicOrPartition))
	}
	request := kmsg.NewPtrProduceRequest()
	request.Acks = allReplicas
	request.Topics = []kmsg.ProduceRequestTopic{{Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: batch}}}}
	response, _, err := call[*kmsg.ProduceResponse](ctx, c, l.leaders[partition], request, nil)
	if err != nil {
		return nil, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return nil, c.explain(errStray)
	}
	p := response.Topics[0].Partitions[0]
	if err := answer(p.ErrorCode, p.ErrorMessage); err != nil {
		return nil, c.explain(fmt.Errorf("write to %w", l.fault(partition, err)))
	}
	return l, nil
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
	if w.held, w.bytes = append(w.held, m), w.bytes+m.Size(); w.bytes < writerBytes {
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
	return retry(ctx, func() error {
		response, err := c.kafka.OffsetCommit(ctx, &kafkago.OffsetCommitRequest{
			GroupID: group, GenerationID: -1, Topics: map[string][]kafkago.OffsetCommit{topic: commits},
		})
		if err != nil {
			return err
		}
		for _, p := range response.Topics[topic] {
			err = errors.Join(err, p.Error)
		}
		return err
	})
}
