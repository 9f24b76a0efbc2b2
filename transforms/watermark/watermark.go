// Package watermark follows each partition's progress in event time, and so decides when windows close.
//
// It looks only at polls, never at a clock, so every shard of a feed comes to the same answers.
package watermark

import (
	"time"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Progress is how far a feed has been read. Its JSON form is part of the store's format.
type Progress struct {
	// Commit is the number of the commit that stored it.
	Commit int64
	// Closed is the time through which windows are closed on every partition.
	Closed feed.Time
	// Oldest is the earliest arrival time seen, or 0.
	Oldest     feed.Time
	Partitions []Partition
}

// Partition is the progress of one partition.
type Partition struct {
	Next, End int64
	Watermark feed.Time
	// Newest is the arrival time of the last message read, or 0.
	Newest feed.Time
}

// Watermark returns the lowest watermark of any partition.
func (p *Progress) Watermark() feed.Time {
	if len(p.Partitions) == 0 {
		return feed.Earliest
	}
	lowest := feed.Latest
	for _, part := range p.Partitions {
		lowest = min(lowest, part.Watermark)
	}
	return lowest
}

// Lag returns the number of offsets that were left to read.
func (p *Progress) Lag() (lag int64) {
	for _, part := range p.Partitions {
		lag += max(0, part.End-part.Next)
	}
	return lag
}

// Read returns the number of offsets that lie behind the job, over all its attempts.
func (p *Progress) Read() (read int64) {
	for _, part := range p.Partitions {
		read += part.Next
	}
	return read
}

// Tracker moves a Progress on.
type Tracker struct {
	Progress
	lateness feed.Lateness
	// allIdle is when every partition was first found idle, in unbroken polling, or 0.
	allIdle feed.Time
	// awake is the time before which no partition is idle, since its senders may be recovering from an outage.
	awake feed.Time
}

// NewTracker returns a tracker that goes on from p.
func NewTracker(l feed.Lateness, p Progress) *Tracker { return &Tracker{Progress: p, lateness: l} }

// Begin starts on a poll. A partition that is new in it follows the others.
func (t *Tracker) Begin(poll *block.Poll) {
	if poll.Outage > 0 {
		t.allIdle, t.awake = 0, max(t.awake, poll.Now.Add(min(poll.Outage, t.lateness.IdleAfter)))
	}
	for _, f := range poll.Fetches {
		for int(f.Partition) >= len(t.Partitions) {
			t.Partitions = append(t.Partitions, Partition{Watermark: t.Watermark()})
		}
	}
}

// ClosedOn returns the time through which windows are closed to the next record of a partition.
func (t *Tracker) ClosedOn(partition int32) feed.Time {
	return max(t.Closed, t.lateness.Closed(t.Partitions[partition].Watermark))
}

// Read moves a partition past a fetch.
func (t *Tracker) Read(f *block.Fetch) {
	p := &t.Partitions[f.Partition]
	p.Next, p.End, p.Watermark = f.Next, f.End, max(p.Watermark, f.Watermark)
	if f.Newest != 0 {
		p.Newest, t.allIdle = f.Newest, 0
		if t.Oldest == 0 || f.Oldest < t.Oldest {
			t.Oldest = f.Oldest
		}
	}
}

// Settle ends a commit: it lets idle partitions follow the others, and closes what every watermark has passed.
func (t *Tracker) Settle(tick topic.Tick) {
	lowestBusy, highest := feed.Latest, feed.Earliest
	for _, p := range t.Partitions {
		highest = max(highest, p.Watermark)
		if !t.idle(p, tick.Now) {
			lowestBusy = min(lowestBusy, p.Watermark)
		}
	}
	lead := lowestBusy
	if lowestBusy == feed.Latest {
		lead = t.leadOfIdleFeed(highest, tick.Now)
	} else {
		t.allIdle = 0
	}
	for i, p := range t.Partitions {
		if t.idle(p, tick.Now) {
			t.Partitions[i].Watermark = max(p.Watermark, lead)
		}
	}
	t.Commit, t.Closed = tick.Commit, max(t.Closed, t.lateness.Closed(t.Watermark()))
}

func (t *Tracker) leadOfIdleFeed(highest, now feed.Time) feed.Time {
	if t.allIdle == 0 {
		t.allIdle = now
	}
	if highest == feed.Earliest || !passed(t.allIdle, t.lateness.IdleAfter, now) {
		return highest
	}
	return max(highest, t.lateness.Watermark(now, now))
}

func (t *Tracker) idle(p Partition, now feed.Time) bool {
	newest := p.Newest
	if newest == 0 {
		newest = t.Oldest
	}
	return p.Next >= p.End && newest != 0 && passed(newest, t.lateness.IdleAfter, now) && now >= t.awake
}

func passed(since feed.Time, d time.Duration, now feed.Time) bool { return now > since.Add(d) }
