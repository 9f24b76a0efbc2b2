package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/plumbline/plumbline/transforms/topic"
)

// How much one fetch asks a broker for. A broker sends its first batch whatever its size.
const (
	partitionBytes = 4 << 20
	brokerBytes    = 4 << 20
)

// want is an offset to read a partition from.
type want struct {
	partition int32
	offset    int64
}

// fetched is one partition's part of a haul.
type fetched struct {
	topic.Fetch
	stable int64 // where readable offsets end
	bytes  int
}

// haul is what one round of fetches got. Its messages point into buffers that release hands on.
type haul struct {
	parts   []*fetched
	replies []*[]byte
}

var (
	replyPool   = sync.Pool{New: func() any { return new([]byte) }}
	fetchedPool = sync.Pool{New: func() any { return new(fetched) }}
)

func (h *haul) release() {
	for _, reply := range h.replies {
		replyPool.Put(reply)
	}
	for _, part := range h.parts {
		fetchedPool.Put(part)
	}
}

// errOutOfRange occurs when the log does not hold an offset that was asked for.
var errOutOfRange = kerr.OffsetOutOfRange

// fetch reads what is there now from each leader, side by side, and waits for nothing more.
func (c *Client) fetch(ctx context.Context, l *layout, wants []want, limit int32) (*haul, error) {
	asks := map[int32][]kmsg.FetchRequestTopicPartition{}
	offsets := map[int32]int64{}
	for _, w := range wants {
		if !l.has(w.partition) {
			return nil, c.explain(l.fault(w.partition, kerr.UnknownTopicOrPartition))
		}
		ask := kmsg.NewFetchRequestTopicPartition()
		ask.Partition, ask.FetchOffset, ask.PartitionMaxBytes = w.partition, w.offset, limit
		asks[l.leaders[w.partition]], offsets[w.partition] = append(asks[l.leaders[w.partition]], ask), w.offset
	}
	h := new(haul)
	var group errgroup.Group
	var mu sync.Mutex
	for leader, partitions := range asks {
		reply, _ := replyPool.Get().(*[]byte)
		h.replies = append(h.replies, reply)
		group.Go(func() error {
			parts, err := c.fetchFrom(ctx, l, leader, partitions, reply)
			for i := range parts {
				group.Go(func() error {
					part, err := c.parse(&parts[i], offsets[parts[i].Partition])
					if err != nil {
						return c.explain(l.fault(parts[i].Partition, err))
					}
					mu.Lock()
					defer mu.Unlock()
					h.parts = append(h.parts, part)
					return nil
				})
			}
			return err
		})
	}
	return h, group.Wait()
}

func (c *Client) fetchFrom(ctx context.Context, l *layout, leader int32, partitions []kmsg.FetchRequestTopicPartition, reply *[]byte) ([]kmsg.FetchResponseTopicPartition, error) {
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel, request.MaxBytes = readCommitted, brokerBytes
	request.Topics = []kmsg.FetchRequestTopic{{Topic: l.name, TopicID: l.id, Partitions: partitions}}
	response, buf, err := call[*kmsg.FetchResponse](ctx, c, leader, request, *reply)
	if *reply = buf; err != nil {
		return nil, err
	}
	if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
		return nil, c.explain(fmt.Errorf("topic %s: %w", l.name, err))
	}
	if len(response.Topics) == 0 { // a quota was exceeded
		return nil, nil
	}
	left := map[int32]bool{}
	for _, ask := range partitions {
		left[ask.Partition] = true
	}
	for _, part := range response.Topics[0].Partitions {
		if !left[part.Partition] {
			return nil, c.explain(errStray)
		}
		delete(left, part.Partition)
	}
	return response.Topics[0].Partitions, nil
}

// errReplaced occurs when a topic has another id than the one that a job started on.
var errReplaced = errors.New("the topic has been replaced")

// layoutOf returns the layout of a topic, if it is still the one with that id.
func (c *Client) layoutOf(ctx context.Context, name, id string) (*layout, error) {
	l, err := c.layout(ctx, name)
	if err == nil && l.ID() != id {
		err = fmt.Errorf("topic %s: %w", name, errReplaced)
	}
	return l, err
}

func isGone(err error) bool { return errors.Is(err, errOutOfRange) || errors.Is(err, errReplaced) }
