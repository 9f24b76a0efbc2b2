package lambda

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/watermark"
)

// ErrFenced occurs when an attempt finds that a later one has begun.
var ErrFenced = errors.New("another stream job has taken over this feed; nothing was lost or counted twice")

// State is where a feed's stream layer stands.
type State struct {
	Attempt int64
	// Stopping asks the attempt to commit and end.
	Stopping bool
	Origin
	Progress watermark.Progress
	// Counts covers this attempt.
	Counts block.Counts
	// Pruned is, unless zero, the time before which coverage, late records and dead letters have been deleted, in both layers.
	Pruned feed.Time
}

// Origin is the part of the state that changes only between attempts. Its JSON form is part of the store's format.
type Origin struct {
	Topic   string
	TopicID string
	// Eras lists the definitions that the layer's windows have, oldest first.
	Eras  []feed.Era
	Holes []Hole
	// Redo holds, by partition, what the last rewind kept.
	Redo []topic.Redo
}

// Hole is offsets that the stream went past without reading.
type Hole struct {
	Kind      HoleKind
	TopicID   string
	Partition int32
	From, To  int64 // To is not in the hole
	// Window holds the event times that the hole may have had a part in.
	Window feed.Window
}

// HoleKind says how a hole came about.
type HoleKind string

// The kinds of hole.
const (
	Expired  HoleKind = "expired"  // retention took it before the feed's first attempt
	Skipped  HoleKind = "skipped"  // the first attempt was told to start after it
	Lost     HoleKind = "lost"     // retention took it before the stream got there
	Replaced HoleKind = "replaced" // the topic was replaced, or its log cut short; the hole's end is unknown
)

// IsLoss reports whether the stream was meant to read the hole.
func (h Hole) IsLoss() bool { return h.Kind == Lost || h.Kind == Replaced }

func (h Hole) String() string {
	if h.Kind == Replaced {
		return fmt.Sprintf("partition %d was replaced when the stream had read it to offset %d", h.Partition, h.From)
	}
	return fmt.Sprintf("retention took offsets %d to %d of partition %d before the stream read them", h.From, h.To-1, h.Partition)
}

// Feed returns f with the definitions that the stream layer has, if it has any.
func (s State) Feed(f feed.Feed) feed.Feed {
	if n := len(s.Eras) - 1; n >= 0 {
		f.Earlier, f.Definition = s.Eras[:n], s.Eras[n].Definition
	}
	return f
}

// IsPruned reports whether the detail of a time has been deleted.
func (s State) IsPruned(t feed.Time) bool { return s.Pruned != 0 && t < s.Pruned }

// HasRead reports whether the stream has read all that a span holds of the event times in w.
func (s State) HasRead(span Span, w feed.Window) bool {
	if slices.ContainsFunc(s.Holes, func(h Hole) bool {
		return h.TopicID == span.TopicID && h.Partition == span.Partition &&
			h.From <= span.Last && span.First < h.To && h.Window.Overlaps(w)
	}) {
		return false
	}
	if span.TopicID != s.TopicID { // an earlier topic was read up to its hole
		return slices.ContainsFunc(s.Holes, func(h Hole) bool { return h.TopicID == span.TopicID && h.Partition == span.Partition })
	}
	if i := int(span.Partition); i < len(s.Redo) && w.End <= s.Redo[i].Since && span.Last < s.Redo[i].Offset {
		return true // a rewind that is under way has kept those
	}
	return span.Last < s.next(span.Partition)
}

func (s State) next(partition int32) int64 {
	if int(partition) < len(s.Progress.Partitions) {
		return s.Progress.Partitions[partition].Next
	}
	return 0
}
