package lambda

import (
	"cmp"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
)

// How much detail a report keeps.
const (
	worstWindows    = 3
	samplesPerCause = 2
)

// Findings is what the diff found in some cells of a day. Merging is associative and commutative.
type Findings struct {
	Stream, Batch totals.Total
	Causes        map[Cause]*Worth
	// NullGroups counts, by group_by field, the batch's records that lack it.
	NullGroups map[string]int64
	Worst      []WindowDrift
	Samples    []Sample
}

// Worth is what one cause amounts to.
type Worth struct {
	Records int64
	// Gained adds up the records that only the batch counted, and Lost those that only the stream counted.
	Gained, Lost totals.Total
}

// WindowDrift is how far the layers differ in one window.
type WindowDrift struct {
	Start                   feed.Time
	StreamCount, BatchCount int64
	Records                 int64
	Causes                  []Cause
}

// Sample is one record behind a difference. If neither layer kept its bytes, Reason is empty and Time is the
// start of its window.
type Sample struct {
	Cause Cause
	coverage.Identity
	Time     feed.Time
	Reason   block.Reason
	Arrived  feed.Time
	Position topic.Position
}

func newFindings(c *Cell) *Findings {
	f := &Findings{Stream: *c.Stream.Totals.All(), Batch: *c.Batch.Totals.All(), NullGroups: map[string]int64{}}
	for group, t := range c.Batch.Totals {
		for name, value := range groupFields(group) {
			if value == nil {
				f.NullGroups[name] += t.Count
			}
		}
	}
	return f
}

func (f *Findings) cause(c Cause) *Worth {
	if f.Causes == nil {
		f.Causes = map[Cause]*Worth{}
	}
	if f.Causes[c] == nil {
		f.Causes[c] = new(Worth)
	}
	return f.Causes[c]
}

func (w *Worth) add(gained, lost *totals.Total) {
	if gained != nil {
		w.Gained.Merge(gained)
	}
	if lost != nil {
		w.Lost.Merge(lost)
	}
}

// addRest puts down to w what the layers' sums still differ by. No other op has a remainder.
func (w *Worth) addRest(measures []feed.Measure, stream, batch *totals.Total) {
	var rest totals.Total
	for _, m := range measures {
		if m.Op == feed.Sum && rest.Measure(m.Name, m.Op).Value.IsNull() {
			value := batch.Measure(m.Name, m.Op).Value.Sub(stream.Measure(m.Name, m.Op).Value)
			rest.Measures = append(rest.Measures, totals.Measure{Name: m.Name, Op: m.Op, Value: value})
		}
	}
	w.Gained.Merge(&rest)
}

// In returns what w is worth in a measure. For a sum that is what the batch has more than the stream; for the other
// ops, the measure of the records concerned.
func (w *Worth) In(m feed.Measure) decimal.Decimal {
	if m.Op == feed.Sum {
		return w.Gained.Measure(m.Name, m.Op).Value.Sub(w.Lost.Measure(m.Name, m.Op).Value)
	}
	var both totals.Total
	both.Merge(&w.Gained)
	both.Merge(&w.Lost)
	return both.Measure(m.Name, m.Op).Result()
}

// sample keeps s if it is among the best few of its cause: those with bytes to look at, then the earliest.
func (f *Findings) sample(s Sample) {
	f.Samples = append(f.Samples, s)
	bare := func(s Sample) int { return min(1, len(s.Reason)) }
	slices.SortFunc(f.Samples, func(a, b Sample) int {
		return cmp.Or(
			cmp.Compare(slices.Index(Causes, b.Cause), slices.Index(Causes, a.Cause)), cmp.Compare(bare(b), bare(a)),
			cmp.Compare(a.Time, b.Time), a.Compare(b.Sender), cmp.Compare(a.Seq, b.Seq), a.Position.Compare(b.Position))
	})
	for i := len(f.Samples) - 1; i >= samplesPerCause; i-- {
		if f.Samples[i].Cause == f.Samples[i-samplesPerCause].Cause {
			f.Samples = slices.Delete(f.Samples, i, i+1)
		}
	}
}

// Merge adds g to f.
func (f *Findings) Merge(g *Findings) {
	f.Stream.Merge(&g.Stream)
	f.Batch.Merge(&g.Batch)
	for cause, w := range g.Causes {
		f.cause(cause).Records += w.Records
		f.cause(cause).add(&w.Gained, &w.Lost)
	}
	if f.NullGroups == nil {
		f.NullGroups = map[string]int64{}
	}
	for name, n := range g.NullGroups {
		f.NullGroups[name] += n
	}
	for _, s := range g.Samples {
		f.sample(s)
	}
	f.Worst = append(f.Worst, g.Worst...)
	grave := func(w WindowDrift) int { return min(0, slices.Index(w.Causes, Unexplained)) }
	slices.SortFunc(f.Worst, func(a, b WindowDrift) int {
		return cmp.Or(cmp.Compare(grave(b), grave(a)), cmp.Compare(b.Records, a.Records), cmp.Compare(a.Start, b.Start))
	})
	f.Worst = f.Worst[:min(len(f.Worst), worstWindows)]
}
