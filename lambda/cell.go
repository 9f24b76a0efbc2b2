package lambda

import (
	"maps"
	"slices"
	"sort"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
)

// Cell is both layers' account of one window. Where their windows differ in size, it is the least span of time
// that both cover with whole windows.
type Cell struct {
	Date          string
	Window        feed.Window
	Stream, Batch Side
	// FromFiles is that of the batch's run.
	FromFiles bool
}

// Side is one layer's account of a cell.
type Side struct {
	// Eras holds the layer's definitions in the cell.
	Eras     []feed.Era
	Totals   totals.Totals
	Coverage coverage.Packed
	// Asides holds the frames that the layer set aside and that claim a time in the cell.
	Asides []Evidence
	// Altered is set if a stored row is not as plumbline wrote it.
	Altered bool
	// Behind is set if the layer has not read every part of the log in which the other found frames of the cell.
	Behind bool
}

// Evidence is an aside of one layer.
type Evidence struct {
	block.Aside
	// Unread is set if the other layer has not read its position.
	Unread bool
	// Swapped is set if the layers counted different copies of its identity on this day.
	Swapped bool
}

// partRows is about how many rows of the store are in memory at once.
const partRows = 20_000

// Join reads both layers of a day, and yields each cell in which either has anything. It returns the facts that
// hold for the whole day.
func Join(view View, f feed.Feed, day feed.Day, yield func(*Cell)) (*Facts, error) {
	j := joiner{view: view, facts: &Facts{Day: day}}
	if err := j.survey(f); err != nil || j.facts.Unchecked != "" {
		return j.facts, err
	}
	weights, err := view.Weights(StreamRun, day.Window)
	if err != nil {
		return nil, err
	}
	more, err := view.Weights(j.run.ID, day.Window)
	if err != nil {
		return nil, err
	}
	rows := make([]int64, len(j.edges))
	for _, layer := range []map[feed.Time]int64{weights, more} {
		for t, n := range layer {
			rows[j.index(max(t, day.Start))] += n
		}
	}
	start, held := day.Start, int64(0)
	for i, end := range j.edges[1:] {
		if held += rows[i]; held < partRows && end < day.End {
			continue
		}
		if err := j.readPart(feed.Window{Start: start, End: end}); err != nil {
			return nil, err
		}
		for _, i := range slices.Sorted(maps.Keys(j.cells)) {
			yield(j.cells[i])
		}
		start, held = end, 0
	}
	return j.facts, nil
}

type joiner struct {
	view   View
	facts  *Facts
	state  State
	run    *Run
	stream feed.Feed
	// edges holds the start of each cell, and the day's end.
	edges []feed.Time
	// streamBehind and batchBehind hold the quarters of which a layer has not read all.
	streamBehind, batchBehind map[feed.Time]bool
	// swapped holds the records of which the stream counted a copy that the batch refused.
	swapped map[claim]bool
	// others holds the published runs, whose dead letters may claim a time in this day.
	others []Run
	cells  map[int]*Cell
}

func (j *joiner) index(t feed.Time) int {
	return sort.Search(len(j.edges), func(i int) bool { return j.edges[i] > t }) - 1
}

// cell returns the cell that holds t.
func (j *joiner) cell(t feed.Time) *Cell {
	i := j.index(t)
	if j.cells[i] == nil {
		w := feed.Window{Start: j.edges[i], End: j.edges[i+1]}
		c := &Cell{
			Date: j.facts.Day.Date, Window: w, FromFiles: j.run.FromFiles(),
			Stream: Side{Eras: erasIn(j.stream, w), Totals: totals.Totals{}},
			Batch:  Side{Eras: []feed.Era{{Until: feed.Latest, Definition: j.run.Definition}}, Totals: totals.Totals{}},
		}
		for q := w.Start.Floor(topic.Quarter); q < w.End; q = q.Add(topic.Quarter) {
			c.Stream.Behind, c.Batch.Behind = c.Stream.Behind || j.streamBehind[q], c.Batch.Behind || j.batchBehind[q]
		}
		j.cells[i] = c
	}
	return j.cells[i]
}

func erasIn(f feed.Feed, w feed.Window) (eras []feed.Era) {
	since := feed.Earliest
	for _, era := range f.Eras() {
		if w.Overlaps(feed.Window{Start: since, End: era.Until}) {
			eras = append(eras, era)
		}
		since = era.Until
	}
	return eras
}

func (j *joiner) readPart(part feed.Window) error {
	j.cells = map[int]*Cell{}
	stream := func(t feed.Time) *Side { return &j.cell(t).Stream }
	if err := j.readLayer(StreamRun, part, stream); err != nil {
		return err
	}
	return j.readLayer(j.run.ID, part, func(t feed.Time) *Side { return &j.cell(t).Batch })
}

func (j *joiner) readLayer(run RunID, part feed.Window, side func(feed.Time) *Side) error {
	err := j.view.Windows(run, part, func(t Totals) error {
		s := side(t.Window.Start)
		s.Totals.Merge(t.Groups)
		s.Altered = s.Altered || t.Altered
		return nil
	})
	if err != nil {
		return err
	}
	err = j.view.Coverage(run, part, func(start feed.Time, c coverage.Packed) error {
		side(start).Coverage = append(side(start).Coverage, c...)
		return nil
	})
	if err != nil {
		return err
	}
	for _, filter := range j.asideFilters(run, part) {
		err := j.view.Asides(filter, func(a block.Aside) error {
			if a.Source != "" && part.Holds(a.Time) {
				side(a.Time).Asides = append(side(a.Time).Asides, j.evidence(run, a))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// asideFilters selects the asides that claim a time in part. One whose time was not trusted is kept under the day
// of its arrival, and so under another run.
func (j *joiner) asideFilters(run RunID, part feed.Window) []AsideFilter {
	filters := []AsideFilter{{Run: run, In: part}}
	elsewhere := func(run RunID) {
		filters = append(filters,
			AsideFilter{Run: run, In: feed.Window{Start: feed.Earliest, End: part.Start}, Claimed: part},
			AsideFilter{Run: run, In: feed.Window{Start: part.End, End: feed.Latest}, Claimed: part})
	}
	if run == StreamRun {
		elsewhere(run)
		return filters
	}
	for _, other := range j.others {
		elsewhere(other.ID)
	}
	return filters
}

// evidence returns an aside of a run. Files claim to hold the whole day, so no aside is unread where they are compared.
func (j *joiner) evidence(run RunID, a block.Aside) Evidence {
	other := StreamRun
	if run == StreamRun {
		other = j.run.ID
	}
	return Evidence{Aside: a, Unread: !j.run.FromFiles() && !j.hasRead(other, a.Position, a.Time), Swapped: j.swapped[claimOf(&a, j.run.Definition)]}
}

// hasRead reports whether a layer has read the position at which the other found a frame with an event time.
func (j *joiner) hasRead(run RunID, p topic.Position, t feed.Time) bool {
	at := spanOf(j.run.TopicID, p.Partition, p.Offset, p.Offset)
	if run == StreamRun {
		return !j.run.FromFiles() && j.state.HasRead(at, feed.Window{Start: t, End: t + 1})
	}
	return j.run.HasRead(at)
}
