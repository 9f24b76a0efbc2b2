package traffic

import (
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Answers is what the layers should make of the load, on a topic that holds nothing else.
type Answers struct {
	// Counts is the stream's. The batch counts the late records too.
	block.Counts
	BatchCount int64
	// StreamCents and BatchCents add up the amounts.
	StreamCents, BatchCents int64
	// Missing counts the seqs in gaps.
	Missing int64
}

// fate is what was done to a message.
type fate uint8

const (
	intact fate = iota
	repeated
	conflicting
	damaged
)

// judge works the answers out from what was done to each message, and never looks at its bytes.
type judge struct {
	lateness   feed.Lateness
	hasGaps    bool
	calendar   *feed.Calendar
	watermarks []feed.Time
	arrived    []arrivals // by source
	answers    Answers
}

type arrivals struct{ lowest, highest, count uint64 }

func newJudge(f feed.Feed, calendar *feed.Calendar, partitions, sources int) judge {
	return judge{
		lateness: f.Lateness, hasGaps: f.Identity() == feed.BySeq, calendar: calendar,
		watermarks: slices.Repeat([]feed.Time{feed.Earliest}, partitions), arrived: make([]arrivals, sources),
	}
}

func (j *judge) see(e *event) {
	a := &j.answers
	if e.fate == damaged {
		a.DeadLetters++
		return
	}
	if e.fate == intact {
		a.BatchCount, a.BatchCents = a.BatchCount+1, a.BatchCents+e.cents
		s := &j.arrived[e.source]
		if s.count++; s.count == 1 {
			s.lowest = e.seq
		}
		s.lowest, s.highest = min(s.lowest, e.seq), max(s.highest, e.seq)
	}
	watermark := &j.watermarks[e.Partition]
	*watermark = max(*watermark, j.lateness.Watermark(e.time, e.due))
	switch w, _ := j.calendar.Window(e.time); {
	case w.End <= j.lateness.Closed(*watermark):
		a.Late++
	case e.fate == repeated:
		a.Duplicates++
	case e.fate == conflicting:
		a.DeadLetters++
	default:
		a.Accepted, a.StreamCents = a.Accepted+1, a.StreamCents+e.cents
	}
}

// Answers covers the messages that have been yielded so far.
func (j *judge) Answers() Answers {
	a := j.answers
	for _, s := range j.arrived {
		if s.count > 0 && j.hasGaps {
			a.Missing += int64(s.highest - s.lowest + 1 - s.count)
		}
	}
	return a
}
