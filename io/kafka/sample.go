package kafka

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

const (
	// sampleBytes bounds a sample of large messages, but for the first of each stretch.
	sampleBytes      = 128 << 20
	sampleFetchBytes = 256 << 10
)

// Sample is some of a topic's messages, in order of arrival, and of offset within a partition.
type Sample struct {
	Messages   []Sampled
	Partitions int
	// Whole is set if they are all that the topic holds.
	Whole bool
}

// Sampled is a message and its partition.
type Sampled struct {
	topic.Message
	Partition int32
	// order is the highest timestamp of the partition so far.
	order feed.Time
}

// Sample reads at most limit messages, from the start and the end of each partition. It leaves no trace on the
// brokers. An empty topic is an error.
func (c *Client) Sample(ctx context.Context, name string, limit int) (*Sample, error) {
	log, err := c.Log(ctx, name)
	if err != nil {
		return nil, err
	}
	s := &sampler{Sample: Sample{Partitions: len(log.Partitions), Whole: true}, client: c, name: name, id: log.ID}
	for partition, share := range shares(log.Partitions, int64(limit)) {
		b := log.Partitions[partition]
		s.partition, s.order = int32(partition), feed.Earliest
		s.Whole = s.Whole && share == b.Stable-b.Start
		tail := b.Stable - share/2
		if err := s.read(ctx, b.Start, tail, share-share/2); err != nil {
			return nil, err
		}
		if err := s.read(ctx, tail, b.Stable, share/2); err != nil {
			return nil, err
		}
	}
	if len(s.Messages) == 0 {
		return nil, fmt.Errorf("topic %s is empty, so there is nothing to sample; try again once it has messages", name)
	}
	slices.SortStableFunc(s.Messages, func(a, b Sampled) int { return cmp.Compare(a.order, b.order) })
	return &s.Sample, nil
}

// shares deals limit out evenly, but gives no partition more than it holds.
func shares(bounds []lambda.Bounds, limit int64) []int64 {
	shares := make([]int64, len(bounds))
	for dealt := true; dealt; {
		dealt = false
		each := max(1, limit/int64(len(bounds)))
		for i, b := range bounds {
			if more := min(each, limit, b.Stable-b.Start-shares[i]); more > 0 {
				shares[i], limit, dealt = shares[i]+more, limit-more, true
			}
		}
	}
	return shares
}

type sampler struct {
	Sample
	client    *Client
	name, id  string
	partition int32
	order     feed.Time
}

// read keeps up to n messages from a stretch of the partition in hand.
func (s *sampler) read(ctx context.Context, from, to, n int64) error {
	room := sampleBytes / (2 * s.Partitions)
	for from < to && n > 0 {
		h, err := s.fetch(ctx, []want{{s.partition, from}})
		if isGone(err) { // retention has just taken it
			s.Whole = false
			return nil
		} else if err != nil {
			return err
		}
		for _, m := range h.parts[0].Messages {
			if m.Offset >= to || n == 0 {
				break
			}
			m.Key, m.Value, m.Headers = bytes.Clone(m.Key), bytes.Clone(m.Value), bytes.Clone(m.Headers)
			s.order = max(s.order, m.Timestamp)
			s.Messages, n = append(s.Messages, Sampled{m, s.partition, s.order}), n-1
			if room -= len(m.Key) + len(m.Value) + len(m.Headers); room < 0 && n > 0 {
				s.Whole, n = false, 0
			}
		}
		from = h.parts[0].Next
		h.release()
	}
	return nil
}

func (s *sampler) fetch(ctx context.Context, wants []want) (h *haul, err error) {
	err = retry(ctx, func() error {
		l, err := s.client.layoutOf(ctx, s.name, s.id)
		if err == nil {
			h, err = s.client.fetch(ctx, l, wants, sampleFetchBytes)
		}
		if err == nil && !h.moved(wants) {
			err = l.fault(s.partition, errStray)
		}
		return err
	})
	return h, err
}
