package oracle

import (
	"math"
	"slices"

	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Report is the reconciliation of a day that both layers have read in full, under one definition.
type Report struct {
	Status        string
	Stream, Batch Total
	Causes        map[string]Worth
	// Differences counts the records behind the causes. That is 1 for each, unless a sender restarted in a window.
	Differences map[Difference]int
}

// Difference is a record that one layer counted in a window and the other did not. Two copies that were swapped
// within a window are one record.
type Difference struct {
	Cause  string
	Window int64
	Identity
}

// Worth is what a cause amounts to. In a sum that is what the batch has more than the stream; in the other
// measures, the measure of the records concerned.
type Worth struct {
	Records  int64
	Measures map[string]string
}

// Reconcile compares the stream layer with the batch layer of a date.
func Reconcile(f pipelines.Feed, date string, stream, batch *Layer) Report {
	stream = stream.on(zoneOf(f.Timezone), date)
	r := Report{
		Stream: totalOf(f.Measures, stream.Counted), Batch: totalOf(f.Measures, batch.Counted),
		Causes: map[string]Worth{}, Differences: map[Difference]int{},
	}
	gained, lost := only(batch, stream), only(stream, batch)
	for _, cause := range []string{"duplicate", "late", "dead_letter"} {
		type record struct {
			window int64
			claim
		}
		records := map[record]bool{}
		for _, frame := range slices.Concat(gained[cause], lost[cause]) {
			records[record{frame.Start, frame.claim()}] = true
		}
		for one := range records {
			r.Differences[Difference{cause, one.window, one.Identity}]++
		}
		if len(records) > 0 {
			r.Causes[cause] = Worth{int64(len(records)), worth(f.Measures, gained[cause], lost[cause])}
		}
	}
	switch {
	case r.suspect(f, stream, batch):
		r.Status = "suspect"
	case len(r.Causes) > 0:
		r.Status = "explained"
	default:
		r.Status = "match"
	}
	return r
}

// on returns the part of a layer that belongs to a date. It counts no duplicates.
func (l *Layer) on(z zone, date string) *Layer {
	day := new(Layer)
	for _, f := range slices.Concat(l.Counted, l.Asides) {
		if z.date(f.Belongs) == date {
			day.add(f)
		}
	}
	return day
}

// only returns, by cause, the records that one layer counted and the other did not.
func only(one, other *Layer) map[string][]Frame {
	late := map[Copy]bool{}
	for _, f := range other.Asides {
		late[f.Copy] = late[f.Copy] || f.Reason == "late"
	}
	frames := map[string][]Frame{}
	for _, f := range one.Counted {
		cause := "dead_letter"
		switch rival, known := other.seen[f.claim()]; {
		case known && rival == f.Copy:
			continue
		case known:
			cause = "duplicate"
		case late[f.Copy]:
			cause = "late"
		}
		frames[cause] = append(frames[cause], f)
	}
	return frames
}

func worth(measures []feed.Measure, gained, lost []Frame) map[string]string {
	values := totalOf(measures, slices.Concat(gained, lost)).Measures
	for i, m := range measures {
		if m.Op == "sum" {
			values[m.Name] = text(excess(i, gained, lost))
		}
	}
	return values
}

// excess returns how far one sum of a measure is above another.
func excess(i int, frames, others []Frame) *number {
	return new(number).Sub(measure("sum", valuesOf(i, frames)), measure("sum", valuesOf(i, others)))
}

func (r *Report) suspect(f pipelines.Feed, stream, batch *Layer) bool {
	frames := batch.Accepted + batch.Duplicates + batch.DeadLetters
	if float64(max(stream.DeadLetters, batch.DeadLetters))/float64(frames) > f.Limits.MaxDeadLetters {
		return true
	}
	var records int64
	for _, w := range r.Causes {
		records += w.Records
	}
	drifts := []float64{float64(records) / float64(batch.Accepted)}
	for i, m := range f.Measures {
		values := valuesOf(i, batch.Counted)
		if len(values) == 0 && batch.Accepted > 0 {
			return true
		}
		if m.Op == "sum" {
			part, _ := excess(i, batch.Counted, stream.Counted).Float64()
			whole, _ := measure("sum", values).Float64()
			drifts = append(drifts, math.Abs(part/whole))
		}
	}
	return f.Limits.Tolerance != nil && slices.ContainsFunc(drifts, func(drift float64) bool { return drift > *f.Limits.Tolerance })
}
