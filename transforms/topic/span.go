package topic

import (
	"time"

	"github.com/plumbline/plumbline/transforms/feed"
)

// Quarter is the grain at which a layer notes where it read what. Every time zone's days start on a multiple of it.
const Quarter = 15 * time.Minute

// Span is the first and last offset at which a partition holds frames that belong to one quarter of an hour.
// Spans tell a part of the log that a layer has not read from records that it lost.
type Span struct {
	Quarter     feed.Time
	Partition   int32
	First, Last int64
}

// Spans is a set of spans, one for each quarter and partition.
type Spans struct {
	List  []Span
	index map[spanKey]int
	// The span that was added to last, and the quarter that was noted last.
	last    int
	quarter feed.Window
}

type spanKey struct {
	quarter   feed.Time
	partition int32
}

// Note adds a frame that belongs to time t.
func (s *Spans) Note(t feed.Time, partition int32, offset int64) {
	if !s.quarter.Holds(t) {
		s.quarter = feed.Window{Start: t.Floor(Quarter), End: t.Floor(Quarter).Add(Quarter)}
	}
	s.Add(Span{s.quarter.Start, partition, offset, offset})
}

// Add widens the set to hold span.
func (s *Spans) Add(span Span) {
	if len(s.List) == 0 || s.List[s.last].Quarter != span.Quarter || s.List[s.last].Partition != span.Partition {
		s.seek(span)
	}
	held := &s.List[s.last]
	held.First, held.Last = min(held.First, span.First), max(held.Last, span.Last)
}

func (s *Spans) seek(span Span) {
	if s.index == nil {
		s.index = map[spanKey]int{}
	}
	key := spanKey{span.Quarter, span.Partition}
	i, known := s.index[key]
	if !known {
		i = len(s.List)
		s.index[key], s.List = i, append(s.List, span)
	}
	s.last = i
}
