package watermark

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Times here are small numbers of milliseconds.
var lateness = feed.Lateness{OutOfOrderness: 5 * time.Millisecond, AllowedLateness: 50 * time.Millisecond, IdleAfter: 100 * time.Millisecond}

const none = feed.Earliest

// quiet is a fetch of nothing from a partition that is read to its end.
func quiet(partition int32) block.Fetch {
	return block.Fetch{Extent: topic.Extent{Partition: partition}, Watermark: none}
}

// last is a fetch of a partition's last message.
func last(partition int32, watermark, arrived feed.Time) block.Fetch {
	return block.Fetch{Extent: topic.Extent{Partition: partition}, Watermark: watermark, Oldest: arrived, Newest: arrived}
}

// behind leaves the partition with a backlog.
func behind(f block.Fetch) block.Fetch {
	f.End = f.Next + 1
	return f
}

// step is a poll that ends a commit, and the watermarks that it leaves.
type step struct {
	now     feed.Time
	outage  time.Duration
	fetches []block.Fetch
	want    []feed.Time
}

func poll(now feed.Time, fetches ...block.Fetch) step { return step{now: now, fetches: fetches} }

func (s step) after(outage feed.Time) step {
	s.outage = time.Duration(outage) * time.Millisecond
	return s
}

func (s step) leaves(want ...feed.Time) step {
	s.want = want
	return s
}

func (s step) apply(t *Tracker) (watermarks []feed.Time) {
	p := &block.Poll{Tick: topic.Tick{Now: s.now, Outage: s.outage, Commit: t.Commit + 1}, Fetches: s.fetches}
	t.Begin(p)
	for i := range p.Fetches {
		t.Read(&p.Fetches[i])
	}
	t.Settle(p.Tick)
	for _, part := range t.Partitions {
		watermarks = append(watermarks, part.Watermark)
	}
	return watermarks
}

var scenarios = map[string][]step{
	"a watermark never goes back": {
		poll(1000, last(0, 900, 1000)).leaves(900),
		poll(1001, last(0, 100, 1001)).leaves(900),
	},
	"an idle partition follows the lowest busy one, once over idle_after has passed": {
		poll(1000, last(0, 100, 1000), last(1, 200, 1000), last(2, 300, 1000)).leaves(100, 200, 300),
		poll(1100, last(1, 400, 1100), last(2, 500, 1100)).leaves(100, 400, 500),
		poll(1101).leaves(400, 400, 500),
	},
	"an idle partition that is ahead stays there": {
		poll(1000, last(0, 800, 800), last(1, 200, 1000)).leaves(800, 200),
	},
	"a partition with a backlog is never idle": {
		poll(1000, behind(last(0, 100, 100)), last(1, 900, 1000)).leaves(100, 900),
		poll(5000).leaves(100, 900),
		poll(9000).leaves(100, 900),
	},
	"an empty partition goes by the topic's oldest message": {
		poll(1000, last(0, 900, 1000), quiet(1)).leaves(900, none),
		poll(1100, last(0, 950, 1100)).leaves(950, none),
		poll(1101).leaves(950, 950),
	},
	"an unread partition is not empty": {
		poll(1000, last(0, 100, 100), behind(quiet(1))).leaves(100, none),
	},
	"a new partition follows the lowest": {
		poll(1000, last(0, 900, 1000), last(1, 800, 1000)).leaves(900, 800),
		poll(1001, behind(last(2, 100, 1001))).leaves(900, 800, 800),
	},
	"the end of an old log brings the highest watermark, and only then the clock": {
		poll(9000, last(0, 100, 100), last(1, 200, 200)).leaves(200, 200),
		poll(9100).leaves(200, 200),
		poll(9101).leaves(9096, 9096),
		poll(9102).leaves(9097, 9097),
	},
	"an old message starts the wait for the clock again": {
		poll(9000, last(0, 100, 100)).leaves(100),
		poll(9090, last(0, 110, 110)).leaves(110),
		poll(9190).leaves(110),
		poll(9191).leaves(9186),
	},
	"an outage is not idleness": {
		poll(1000, last(0, 100, 100)).leaves(100),
		poll(9000).after(8000).leaves(100),
		poll(9100).leaves(100),
		poll(9200).leaves(100),
		poll(9201).leaves(9196),
	},
	"after an outage, the first sender back makes no other late": {
		poll(1000, last(0, 900, 1000), last(1, 900, 1000)).leaves(900, 900),
		poll(9000, last(0, 8900, 9000)).after(8000).leaves(8900, 900),
		poll(9099).leaves(8900, 900),
		poll(9100).leaves(8900, 8900),
	},
	"a feed that has had only dead letters does not follow the clock": {
		poll(1000, last(0, none, 100), quiet(1)).leaves(none, none),
		poll(9000).leaves(none, none),
	},
	"nor does an empty one": {
		poll(1000, quiet(0)).leaves(none),
		poll(9000).leaves(none),
	},
}

func TestWatermarks(t *testing.T) {
	for name, steps := range scenarios {
		tracker := NewTracker(lateness, Progress{Closed: none})
		for _, s := range steps {
			require.Equal(t, s.want, s.apply(tracker), "%s: at %d", name, s.now)
			require.Equal(t, max(none, slices.Min(s.want)-50), tracker.Closed, name)
		}
	}
}

func TestEachPartitionJudgesItsOwnRecords(t *testing.T) {
	tracker := NewTracker(lateness, Progress{Closed: none})
	poll(1000, behind(last(0, 100, 1000)), last(1, 900, 1000)).apply(tracker)
	assert.Equal(t, []feed.Time{50, 850}, []feed.Time{tracker.ClosedOn(0), tracker.ClosedOn(1)})
	assert.EqualValues(t, 1, tracker.Lag())
}

func TestLongerAllowedLatenessOpensNoClosedWindow(t *testing.T) {
	tracker := NewTracker(lateness, Progress{Closed: 890, Partitions: []Partition{{Watermark: 900}}})
	poll(1000, last(0, 910, 1000)).apply(tracker)
	assert.Equal(t, []feed.Time{890, 890}, []feed.Time{tracker.Closed, tracker.ClosedOn(0)})
}

func TestTimeWhileStoppedIsNotIdleness(t *testing.T) {
	tracker := NewTracker(lateness, Progress{Closed: none})
	poll(1000, last(0, 100, 100)).apply(tracker)
	assert.Equal(t, []feed.Time{100}, poll(9000, quiet(0)).apply(NewTracker(lateness, tracker.Progress)))
}
