package kafka

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

// ErrNoTopic occurs when the cluster has no topic of that name.
var ErrNoTopic = errors.New("does not exist")

// layout is a topic's metadata.
type layout struct {
	name     string
	id       [16]byte // zero before Kafka 2.8
	leaders  []int32  // by partition
	replicas int      // the fewest that any partition has
}

// ID writes the topic's id as Kafka's own tools do.
func (l *layout) ID() string { return base64.RawURLEncoding.EncodeToString(l.id[:]) }

func (c *Client) layout(ctx context.Context, topic string) (*layout, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	response, _, err := call[*kmsg.MetadataResponse](ctx, c, anyBroker, request, nil)
	if err != nil {
		return nil, err
	}
	c.dialer.learned.Store(&response.Brokers)
	if len(response.Topics) != 1 || response.Topics[0].ErrorCode == kerr.UnknownTopicOrPartition.Code {
		return nil, c.explain(fmt.Errorf("topic %s %w", topic, ErrNoTopic))
	}
	t := response.Topics[0]
	if err := kerr.ErrorForCode(t.ErrorCode); err != nil {
		return nil, c.explain(fmt.Errorf("topic %s: %w", topic, err))
	}
	if len(t.Partitions) == 0 {
		return nil, c.explain(errStray)
	}
	l := &layout{name: topic, id: t.TopicID, leaders: make([]int32, len(t.Partitions)), replicas: len(response.Brokers)}
	for _, p := range t.Partitions {
		if p.Leader < 0 || !l.has(p.Partition) {
			return nil, c.explain(l.fault(p.Partition, kerr.LeaderNotAvailable))
		}
		l.leaders[p.Partition], l.replicas = p.Leader, min(l.replicas, len(p.Replicas))
	}
	return l, nil
}

func (l *layout) has(partition int32) bool { return partition >= 0 && int(partition) < len(l.leaders) }

func (l *layout) fault(partition int32, err error) error {
	return fmt.Errorf("topic %s, partition %d: %w", l.name, partition, err)
}

// The timestamps and isolation levels that ListOffsets gives a meaning to.
const (
	latest   = -1
	earliest = -2

	readUncommitted = 0
	readCommitted   = 1
)

// list asks each leader for the first offset at or after a timestamp. The offset is -1 where there is none.
func (c *Client) list(ctx context.Context, l *layout, timestamp int64, isolation int8) ([]lambda.Mark, error) {
	asks := map[int32][]kmsg.ListOffsetsRequestTopicPartition{}
	for partition, leader := range l.leaders {
		ask := kmsg.NewListOffsetsRequestTopicPartition()
		ask.Partition, ask.Timestamp = int32(partition), timestamp
		asks[leader] = append(asks[leader], ask)
	}
	marks := make([]lambda.Mark, len(l.leaders))
	for leader, partitions := range asks {
		request := kmsg.NewPtrListOffsetsRequest()
		request.IsolationLevel = isolation
		request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: l.name, Partitions: partitions}}
		response, _, err := call[*kmsg.ListOffsetsResponse](ctx, c, leader, request, nil)
		if err != nil {
			return nil, err
		}
		if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != len(partitions) {
			return nil, c.explain(errStray)
		}
		for _, p := range response.Topics[0].Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, c.explain(l.fault(p.Partition, err))
			}
			if !l.has(p.Partition) {
				return nil, c.explain(errStray)
			}
			marks[p.Partition] = lambda.Mark{Offset: p.Offset, Timestamp: feed.Time(p.Timestamp)}
		}
	}
	return marks, nil
}

func (c *Client) bounds(ctx context.Context, l *layout) ([]lambda.Bounds, error) {
	starts, err := c.list(ctx, l, earliest, readUncommitted)
	if err != nil {
		return nil, err
	}
	ends, err := c.list(ctx, l, latest, readUncommitted)
	if err != nil {
		return nil, err
	}
	stable, err := c.list(ctx, l, latest, readCommitted)
	if err != nil {
		return nil, err
	}
	bounds := make([]lambda.Bounds, len(l.leaders))
	for i := range bounds {
		bounds[i] = lambda.Bounds{Start: starts[i].Offset, Stable: min(stable[i].Offset, ends[i].Offset), End: ends[i].Offset}
	}
	return bounds, nil
}

// Log returns a topic as it is now.
func (c *Client) Log(ctx context.Context, topic string) (lambda.Log, error) {
	var log lambda.Log
	err := retry(ctx, func() error {
		l, err := c.layout(ctx, topic)
		if err == nil {
			log.ID = l.ID()
			log.Partitions, err = c.bounds(ctx, l)
		}
		return err
	})
	log.Seek = func(t feed.Time) ([]lambda.Mark, error) { return c.seek(ctx, topic, log.Partitions, t) }
	return log, err
}

func (c *Client) seek(ctx context.Context, topic string, bounds []lambda.Bounds, t feed.Time) (marks []lambda.Mark, err error) {
	err = retry(ctx, func() error {
		l, err := c.layout(ctx, topic)
		if err == nil {
			marks, err = c.list(ctx, l, int64(max(t, 0)), readCommitted)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(marks) < len(bounds) {
		return nil, fmt.Errorf("topic %s was replaced just now", topic)
	}
	for i, b := range bounds {
		if marks[i].Offset < 0 || marks[i].Offset >= b.Stable {
			marks[i] = lambda.Mark{Offset: b.Stable, Timestamp: feed.Latest}
		}
	}
	return marks[:len(bounds)], nil
}

// Settle returns the topic as it is now, once the transactions that are open in it have ended or the wait is over.
// On a busy topic there is always one, so the ends stay where they were first seen.
func (c *Client) Settle(ctx context.Context, topic string) (lambda.Log, error) {
	log, err := c.Log(ctx, topic)
	if err != nil {
		return log, err
	}
	errOpen := errors.New("a transaction is open")
	err = worker.Brief.Retry(ctx, func() error {
		now, err := c.Log(ctx, topic)
		if err != nil {
			return worker.Permanent(err)
		}
		if now.ID != log.ID || len(now.Partitions) < len(log.Partitions) {
			return worker.Permanent(fmt.Errorf("topic %s: %w", topic, errReplaced))
		}
		for i, b := range log.Partitions {
			if log.Partitions[i].Stable = min(b.End, now.Partitions[i].Stable); log.Partitions[i].Stable < b.End {
				err = errOpen
			}
		}
		return err
	})
	if errors.Is(err, errOpen) {
		err = nil // the bounds say so
	}
	return log, err
}
