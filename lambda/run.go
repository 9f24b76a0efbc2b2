package lambda

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Run is one recompute of one day. Its JSON form is part of the store's format.
type Run struct {
	ID  RunID
	Day feed.Day
	// Definition, Checks and Format are the feed's at the time.
	Definition feed.Definition
	Checks     feed.Checks
	Format     feed.Format `json:",omitzero"`
	// Input lists the files that it was read from, if it was not read from the topic.
	Input   []string `json:",omitzero"`
	TopicID string
	// Read holds, by partition, the offsets that were read for it.
	Read   []Range
	Counts block.Counts
}

// FromFiles reports whether the run was read from files, whose positions and spelling are not those of the topic.
func (r *Run) FromFiles() bool { return len(r.Input) > 0 }

// isOf reports whether the run judged frames as f does.
func (r *Run) isOf(f feed.Feed) bool {
	return len(r.Definition.Changes(f.Definition)) == 0 && reflect.DeepEqual(r.Checks, f.Checks) && reflect.DeepEqual(r.Format, f.Format)
}

// HasRead reports whether the run read all of a span.
func (r *Run) HasRead(span Span) bool {
	return !r.FromFiles() && span.TopicID == r.TopicID && int(span.Partition) < len(r.Read) && r.Read[span.Partition].Holds(span.First, span.Last)
}

// DayPlan is what a backfill should do about one day.
type DayPlan struct {
	Day feed.Day
	// Refused, unless empty, says why the day cannot be recomputed.
	Refused string
	// Read holds, by partition, the offsets that a recompute must read.
	Read []Range
	// Current is the day's published run, unless it is known to be out of date. It is current if no frame in
	// Unknown belongs to the day.
	Current *Run
	Unknown []Range
}

// PlanDay looks at what the store and the log hold of a day.
func PlanDay(view View, f feed.Feed, log Log, day feed.Day, now feed.Time) (DayPlan, error) {
	p := DayPlan{Day: day}
	if day.End > now {
		p.Refused = fmt.Sprintf("the day does not end until %s", day.End)
		return p, nil
	}
	state, err := view.State()
	if err != nil {
		return p, err
	}
	run, err := publishedRun(view, day)
	if err != nil {
		return p, err
	}
	if run != nil && run.FromFiles() { // the topic may never have held the day
		p.Current, run = run, nil
	}
	if p.Read, p.Refused, err = locate(view, state, f, log, day.Window, run); err != nil {
		return p, err
	}
	if i := slices.IndexFunc(log.Partitions, func(b Bounds) bool { return b.Stable < b.End }); i >= 0 && p.Refused == "" {
		p.Refused = fmt.Sprintf("a transaction is open on partition %d at offset %d; try again once it has ended", i, log.Partitions[i].Stable)
		return p, nil
	}
	if run == nil || !run.isOf(f) {
		return p, nil
	}
	spans, err := view.Spans(StreamRun, day.Window)
	if err != nil || slices.ContainsFunc(spans, func(s Span) bool { return !run.HasRead(s) }) {
		return p, err
	}
	p.Current, p.Unknown = run, unknown(state, run, log, p.Read)
	return p, nil
}

func publishedRun(view View, day feed.Day) (*Run, error) {
	runs, err := view.Published(day.Window)
	if err != nil || len(runs) != 1 || runs[0].Day != day {
		return nil, err
	}
	return &runs[0], nil
}

// unknown returns the offsets of a day that neither its run nor the stream has read.
func unknown(state State, run *Run, log Log, read []Range) []Range {
	ranges := slices.Clone(read)
	for i := range ranges {
		r, partition := &ranges[i], int32(i)
		if run.TopicID == log.ID && i < len(run.Read) {
			r.From = max(r.From, run.Read[i].To)
		}
		if next := state.next(partition); r.From < next && state.HasRead(spanOf(log.ID, partition, r.From, next-1), run.Day.Window) {
			r.From = next
		}
	}
	return ranges
}

func spanOf(topicID string, partition int32, first, last int64) Span {
	s := Span{TopicID: topicID}
	s.Partition, s.First, s.Last = partition, first, last
	return s
}

// locate returns the offsets that can hold frames of the times in w. If some are gone, lost says which.
func locate(view View, state State, f feed.Feed, log Log, w feed.Window, run *Run) (ranges []Range, lost string, err error) {
	marks, err := log.Seek(max(0, w.Start.Add(-f.MaxFuture)))
	if err != nil {
		return nil, "", err
	}
	for i, b := range log.Partitions {
		ranges = append(ranges, Range{marks[i].Offset, b.Stable})
		// What is gone came before w if a message from before w is still there. Failing that, the stream may know.
		vouched := !state.IsPruned(w.Start) && state.HasRead(spanOf(log.ID, int32(i), 0, b.Start-1), w)
		if b.Start > 0 && marks[i].Offset <= b.Start && !vouched {
			lost = fmt.Sprintf("retention has taken partition %d up to offset %d, and some of that may belong here", i, b.Start)
		}
	}
	spans, err := view.Spans(StreamRun, w)
	if err == nil && run != nil {
		var more []Span
		more, err = view.Spans(run.ID, w)
		spans = append(spans, more...)
	}
	for _, s := range spans {
		switch {
		case s.TopicID != log.ID || int(s.Partition) >= len(ranges) || s.Last >= log.Partitions[s.Partition].End:
			lost = "the topic has been replaced since it held frames that belong here"
		case s.First < log.Partitions[s.Partition].Start:
			lost = fmt.Sprintf("partition %d had frames that belong here from offset %d, and retention has taken it up to offset %d",
				s.Partition, s.First, log.Partitions[s.Partition].Start)
		default:
			ranges[s.Partition].From = min(ranges[s.Partition].From, s.First)
		}
	}
	for _, h := range state.Holes {
		if h.IsLoss() && h.Window.Overlaps(w) {
			lost = h.String()
		}
	}
	return ranges, lost, err
}

// Union returns, by partition, the least range that holds the ranges of a and b.
func Union(a, b []Range) []Range {
	all := slices.Clone(a)
	for i, r := range b {
		switch {
		case i == len(all):
			all = append(all, r)
		case all[i].From >= all[i].To:
			all[i] = r
		case r.From < r.To:
			all[i] = Range{min(all[i].From, r.From), max(all[i].To, r.To)}
		}
	}
	return all
}

// Size returns the number of offsets in ranges.
func Size(ranges []Range) (n int64) {
	for _, r := range ranges {
		n += max(0, r.To-r.From)
	}
	return n
}
