package spill

import (
	"cmp"
	"sort"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/codec"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
)

func init() {
	codec.Register[*note]()
	register.DoFn3x0[*block.Poll, func(string, *block.Block), func(string, *note)](&byDayFn{})
	register.Emitter2[string, *block.Block]()
	register.Emitter2[string, *note]()
}

// Days is the frames of some days, on disk. The key of a day's blocks is DATE/blocks.
type Days struct {
	Dir Dir
	// Days is in order.
	Days []feed.Day
	// NotesOnly keeps where the frames were, and not the frames.
	NotesOnly bool
}

// note is what a pipeline has to tell the process that launched it.
type note struct {
	Spans   []topic.Span
	Tallies tally.Tallies
	Frames  int64 // but for those that were filtered
	Counts  block.Counts
}

// Write spills a PCollection<*block.Poll> by day, and drops what belongs to other days.
func (d Days) Write(s beam.Scope, polls beam.PCollection) {
	s = s.Scope("spill.Days")
	blocks, notes := beam.ParDo2(s, &byDayFn{d}, polls)
	Write(s, d.Dir, blocks)
	Write(s, d.Dir, notes)
}

// index returns the day that holds t, or -1.
func (d Days) index(t feed.Time) int {
	if i := sort.Search(len(d.Days), func(i int) bool { return d.Days[i].End > t }); i < len(d.Days) && d.Days[i].Holds(t) {
		return i
	}
	return -1
}

type byDayFn struct{ Days Days }

func (fn *byDayFn) ProcessElement(poll *block.Poll, emit func(string, *block.Block), tell func(string, *note)) {
	d := fn.Days
	for _, f := range poll.Fetches {
		notes := map[int]*note{}
		for _, span := range f.Spans {
			i := d.index(span.Quarter)
			if notes[i] == nil {
				notes[i] = &note{Tallies: tally.Tallies{}}
			}
			notes[i].Spans = append(notes[i].Spans, span)
		}
		for start, t := range f.Tallies {
			notes[d.index(start)].Tallies[start] = t
		}
		var parts map[int]*block.Block
		if len(notes) > 1 {
			parts = block.Split(f.Block, func(r *block.Record) int { return d.index(r.Time) }, func(a *block.Aside) int { return d.index(a.At) })
		}
		delete(notes, -1)
		for i, n := range notes {
			part := f.Block // whole, as it mostly is
			if parts != nil {
				part = cmp.Or(parts[i], new(block.Block))
			}
			n.Frames = int64(len(part.Records) + len(part.Asides))
			if tell(d.Days[i].Date+"/read", n); !d.NotesOnly && n.Frames > 0 {
				emit(d.Days[i].Date+"/blocks", part)
			}
		}
	}
}
