package traffic

import (
	"context"
	"time"

	"github.com/plumbline/plumbline/io/encode"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/feed"
)

// tick is the least that Send sleeps for.
const tick = 20 * time.Millisecond

// Send writes the load to a feed's topic, and returns the answers. A message that is due in the future waits for
// its time. Once ctx is done it stops, and the answers cover what it has sent.
func Send(ctx context.Context, client *kafka.Client, f feed.Feed, partitions int, o Options) (Answers, error) {
	writers, err := newWriters(ctx, f, o)
	if err != nil {
		return Answers{}, err
	}
	if partitions, err = client.EnsureRoom(ctx, f.Topic, partitions, o.Size); err != nil {
		return Answers{}, err
	}
	g, err := New(f, partitions, o)
	if err != nil {
		return Answers{}, err
	}
	if len(writers) > 0 {
		g.writers = writers
	}
	out, writing, now := client.NewWriter(f.Topic), context.WithoutCancel(ctx), feed.Now()
	var shift feed.Time
	if o.Paced {
		shift = now - o.Start
	}
	for m, due := range g.All() {
		if due += shift; due > now {
			if err := out.Flush(writing); err != nil {
				return Answers{}, err
			}
			select {
			case <-time.After(max(tick, time.Until(due.UTC()))):
			case <-ctx.Done():
			}
			now = feed.Now()
		}
		if err := out.Add(writing, m); err != nil {
			return Answers{}, err
		}
		if ctx.Err() != nil {
			break
		}
	}
	if g.Err() != nil {
		return Answers{}, g.Err()
	}
	return g.Answers(), out.Flush(writing)
}

func newWriters(ctx context.Context, f feed.Feed, o Options) (writers []writer, err error) {
	if err := fits(f, o); err != nil || o.Opaque {
		return nil, err
	}
	if len(o.As) == 0 {
		o.As = []string{""}
	}
	for _, as := range o.As {
		e, err := encode.New(ctx, f, as)
		if err != nil {
			return nil, err
		}
		writers = append(writers, writer{Encoder: e})
	}
	return writers, nil
}
