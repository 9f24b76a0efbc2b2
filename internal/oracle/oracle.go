// Package oracle works out, slowly and plainly, what plumbline must make of a log. It follows the promises and the
// formats, and takes only settings from the product, so that a fault there cannot be a fault here too.
//
// It knows nothing of clocks, so it speaks only for logs whose verdicts no timing decides:
//   - Every copy of an identity is on one partition, as in a topic that is keyed by source.
//   - No partition is idle or added while the stream runs. For old timestamps that takes a long idle_after.
//   - No Kafka timestamp is ahead of the clock.
//
// Event times and timestamps may come in any order, and the stream may be stopped or killed at any moment.
package oracle

import (
	"cmp"
	"slices"

	"github.com/plumbline/plumbline/transforms/feed"
)

// Message is a committed Kafka message. All times in this package are Unix milliseconds.
type Message struct {
	Partition int32
	Offset    int64
	Timestamp int64
	Value     []byte
}

// Position is the place of a frame, or of a stretch of damage, in the log.
type Position struct {
	Partition int32
	Offset    int64
	Index     int32
}

// Identity names a record.
type Identity struct {
	Source, Epoch uint32
	Seq           uint64
}

// Copy is all that two frames must share for one to be a duplicate of the other.
type Copy struct {
	Identity
	Time        int64
	Fingerprint [32]byte
}

// Frame is a frame or a stretch of damage, with what the checks made of it.
type Frame struct {
	Position
	Copy
	Bytes   []byte
	Arrived int64
	// Belongs is the time that decides its day.
	Belongs int64
	// Reason is empty in a frame that was not set aside.
	Reason string
	Row
	values     []*number // one for each measure; nil where the field is missing or null
	definition *feed.Definition
}

// Counts accounts for every frame. The oracle knows no filter.
type Counts struct{ Accepted, Duplicates, Late, DeadLetters, Filtered int64 }

// Layer is the stream layer, or one day of the batch layer.
type Layer struct {
	Counts
	// Counted holds the accepted records, and Asides the late records and dead letters.
	Counted, Asides []Frame
	seen            map[claim]Copy
}

// claim is what a layer counts only once: an identity, with its event time if the feed allows restarts.
type claim struct {
	Identity
	time int64
}

func (f *Frame) claim() claim {
	if f.definition.Restarts {
		return claim{f.Identity, f.Time}
	}
	return claim{Identity: f.Identity}
}

// Stream returns the stream layer once it has read all the messages.
func Stream(f feed.Feed, messages []Message) *Layer {
	frames := check(f, messages)
	slices.SortFunc(frames, byPosition)
	layer, watermarks := new(Layer), map[int32]int64{}
	for _, frame := range frames {
		if frame.Reason == "" {
			watermark := min(frame.Time, frame.Arrived) - f.OutOfOrderness.Milliseconds()
			if before, known := watermarks[frame.Partition]; known {
				watermark = max(watermark, before)
			}
			if watermarks[frame.Partition] = watermark; frame.End+f.AllowedLateness.Milliseconds() <= watermark {
				frame.Reason = "late"
			}
		}
		layer.add(frame)
	}
	return layer
}

// Batch returns the batch layer of each day that has a frame, by date.
func Batch(f feed.Feed, messages []Message) map[string]*Layer {
	f.Earlier = nil
	frames := check(f, messages)
	slices.SortFunc(frames, func(a, b Frame) int { return cmp.Or(cmp.Compare(a.Arrived, b.Arrived), byPosition(a, b)) })
	layers, zone := map[string]*Layer{}, zoneOf(f.Timezone)
	for _, frame := range frames {
		date := zone.date(frame.Belongs)
		if layers[date] == nil {
			layers[date] = new(Layer)
		}
		layers[date].add(frame)
	}
	return layers
}

func byPosition(a, b Frame) int {
	return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Index, b.Index))
}

// add gives the last verdict, that of identity.
func (l *Layer) add(f Frame) {
	if l.seen == nil {
		l.seen = map[claim]Copy{}
	}
	if f.Reason == "" {
		switch first, known := l.seen[f.claim()]; {
		case !known:
			l.Accepted++
			l.seen[f.claim()], l.Counted = f.Copy, append(l.Counted, f)
			return
		case first == f.Copy:
			l.Duplicates++
			return
		}
		f.Reason = "conflict"
	}
	if l.Asides = append(l.Asides, f); f.Reason == "late" {
		l.Late++
	} else {
		l.DeadLetters++
	}
}

// Gap is seqs of one sender that nothing has filled. To is the last of them.
type Gap struct {
	Source, Epoch uint32
	From, To      uint64
}

// Gaps returns, in order, the seqs that are missing from the records of some layers. A late record fills its gap,
// and a dead letter does not.
func Gaps(layers ...*Layer) (gaps []Gap) {
	var ids []Identity
	for _, l := range layers {
		for _, f := range slices.Concat(l.Counted, l.Asides) {
			if f.Reason == "" || f.Reason == "late" {
				ids = append(ids, f.Identity)
			}
		}
	}
	slices.SortFunc(ids, func(a, b Identity) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Epoch, b.Epoch), cmp.Compare(a.Seq, b.Seq))
	})
	for i := 1; i < len(ids); i++ {
		if a, b := ids[i-1], ids[i]; a.Source == b.Source && a.Epoch == b.Epoch && b.Seq-a.Seq > 1 {
			gaps = append(gaps, Gap{a.Source, a.Epoch, a.Seq + 1, b.Seq - 1})
		}
	}
	return gaps
}
