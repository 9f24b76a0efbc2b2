package campaign

import (
	"context"
	"iter"
	"math"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/traffic"
	"github.com/plumbline/plumbline/transforms/feed"
)

const (
	partitions = 4
	// A write is small, since an attempt's first commit takes one Kafka batch of each partition.
	writeSize  = 200
	burstSize  = 15 * writeSize
	trickleGap = 250 * time.Millisecond
)

// firstEvent is an evening before a day of 23 hours.
var firstEvent = feed.At(time.Date(2024, 3, 30, 21, 0, 0, 0, time.UTC))

// load writes endless traffic with every kind of fault in it. What an outage loses or doubles is one more.
type load struct {
	client *kafka.Client
	topic  string
	// stop ends the trickle.
	stop func()

	mu     sync.Mutex
	next   func() (kafka.Message, feed.Time, bool)
	newest feed.Time
}

func (r *round) startLoad() *load {
	_, err := r.project.Kafka.Ensure(r.Context(), r.feed.Topic, partitions)
	require.NoError(r, err)
	generator, err := traffic.New(r.feed.Feed, partitions, traffic.Options{
		Seed: r.random.Uint64(), Records: math.MaxInt64, Sources: 40, FirstSeq: 1, Start: firstEvent, Rate: 0.5, Size: 200, Backdate: true,
		Faults: traffic.Faults{Duplicates: 0.03, Conflicts: 0.01, Disorder: 0.1, Late: 0.01, Corrupt: 0.005, Tampered: 0.005, Dropped: 0.01},
	})
	require.NoError(r, err)
	next, release := iter.Pull2(generator.All())
	r.Cleanup(release)
	l := &load{client: r.project.Kafka, topic: r.feed.Topic, next: next, newest: firstEvent}
	l.stop = r.every(trickleGap, func() { l.write(r.Context(), writeSize) })
	return l
}

func (l *load) write(ctx context.Context, messages int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for range messages / writeSize {
		batch := make([]kafka.Message, writeSize)
		for i := range batch {
			batch[i], l.newest, _ = l.next()
		}
		_ = l.client.Write(ctx, l.topic, batch) // the oracle goes by what the topic holds
	}
}

// span returns the event times so far.
func (l *load) span() feed.Window {
	l.mu.Lock()
	defer l.mu.Unlock()
	return feed.Window{Start: firstEvent, End: l.newest + 1}
}
