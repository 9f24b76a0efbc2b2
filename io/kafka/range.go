package kafka

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	register.DoFn3x1[context.Context, []byte, func(*topic.Poll), error](&readRangeFn{})
	register.Emitter1[*topic.Poll]()
}

// Topic names one incarnation of a topic to the DoFns of a job.
type Topic struct {
	Job      worker.Job
	Kafka    Config
	Name, ID string
	// Patience is how long the brokers may be out of reach.
	Patience worker.Patience
}

// fetch reads once, through an outage or a change of leader.
func (t Topic) fetch(ctx context.Context, wants []want, limit int32) (h *haul, err error) {
	client, err := shared(t.Job, t.Kafka)
	if err != nil {
		return nil, err
	}
	var refusal refusal
	err = t.Patience.Retry(ctx, func() error {
		l, err := client.layoutOf(ctx, t.Name, t.ID)
		if err == nil {
			h, err = client.fetch(ctx, l, wants, limit)
		}
		if isGone(err) || refusal.stands(err) {
			return worker.Permanent(err)
		}
		if err == nil && !h.moved(wants) {
			return fmt.Errorf("topic %s: the broker sends nothing from offset %d of partition %d", t.Name, wants[0].offset, wants[0].partition)
		}
		return err
	})
	return h, err
}

func (h *haul) moved(wants []want) bool {
	return slices.ContainsFunc(h.parts, func(part *fetched) bool { return !slices.Contains(wants, want{part.Partition, part.Next}) })
}

// ReadRange returns the messages in a range of each partition as a PCollection<*topic.Poll>. It fails if an offset
// in them is gone.
func ReadRange(s beam.Scope, t Topic, ranges []lambda.Range) beam.PCollection {
	s = s.Scope("kafka.ReadRange")
	return beam.ParDo(s, &readRangeFn{Topic: t, Ranges: ranges}, beam.Impulse(s))
}

type readRangeFn struct {
	Topic  Topic
	Ranges []lambda.Range
}

func (fn *readRangeFn) ProcessElement(ctx context.Context, _ []byte, emit func(*topic.Poll)) error {
	for h, err := range ahead(fn.hauls(ctx)) {
		if err != nil {
			return worker.Fail(err)
		}
		emit(h.poll(topic.Tick{Now: feed.Now()}))
		h.release()
	}
	return nil
}

func (fn *readRangeFn) hauls(ctx context.Context) iter.Seq2[*haul, error] {
	return func(yield func(*haul, error) bool) {
		left := slices.Clone(fn.Ranges)
		for turn := int64(0); lambda.Size(left) > 0; turn++ {
			var wants []want
			for i, r := range left {
				if r.From < r.To {
					wants = append(wants, want{int32(i), r.From})
				}
			}
			h, err := fn.Topic.fetch(ctx, rotate(wants, turn), partitionBytes)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, part := range h.parts {
				r := &left[part.Partition]
				part.Messages = slices.DeleteFunc(part.Messages, func(m topic.Message) bool { return m.Offset >= r.To })
				fn.Topic.Job.Advance(min(part.Next, r.To) - r.From)
				r.From = part.Next
			}
			if !yield(h, nil) {
				return
			}
		}
	}
}
