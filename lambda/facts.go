package lambda

import (
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Facts is what holds for a whole day, apart from its cells.
type Facts struct {
	Day feed.Day
	// Unchecked, unless empty, says why the layers could not be compared.
	Unchecked string
	// Run is the published run, or nil.
	Run *Run
	// StreamCount is set only where the layers could not be compared.
	StreamCount int64
	// StreamAsides and BatchAsides count late records and dead letters by reason.
	StreamAsides, BatchAsides map[block.Reason]int64
	// Losses lists the holes that may have held records of the day.
	Losses []Hole
	// Formats is the batch's.
	Formats tally.Formats `json:",omitempty"`
	// Latest is nil unless the feed keeps versions, and they were compared.
	Latest *Entities `json:",omitzero"`
}

// survey gathers what the cells of the day share.
func (j *joiner) survey(f feed.Feed) (err error) {
	facts, day := j.facts, j.facts.Day
	if j.state, err = j.view.State(); err != nil {
		return err
	}
	for _, h := range j.state.Holes {
		if h.IsLoss() && h.Window.Overlaps(day.Window) {
			facts.Losses = append(facts.Losses, h)
		}
	}
	if facts.StreamAsides, err = j.view.Reasons(StreamRun, day.Window); err != nil {
		return err
	}
	if j.run, err = publishedRun(j.view, day); err != nil {
		return err
	}
	if j.run == nil {
		return j.giveUp("no run is published")
	}
	facts.Run, f.Definition = j.run, j.run.Definition
	if facts.BatchAsides, err = j.view.Reasons(j.run.ID, day.Window); err != nil {
		return err
	}
	if facts.Formats, err = j.view.Formats(j.run.ID, day.Window); err != nil {
		return err
	}
	if j.state.IsPruned(day.Start) {
		return j.giveUp("its late records, dead letters and coverage have been pruned")
	}
	j.stream = j.state.Feed(f)
	if j.edges, err = sharedEdges(j.stream, f, day); err != nil {
		return err
	}
	if j.edges == nil {
		return j.giveUp("the stream has another time zone, and its windows straddle the day's start or end")
	}
	// Only a changed check, or a timestamp ahead of the clock, makes the layers trust an event time differently.
	// The frame then arrived about the day itself, or after it.
	if j.others, err = j.view.Published(feed.Window{Start: day.Start.Add(-2 * dayLength), End: day.End.Add(2 * dayLength)}); err != nil {
		return err
	}
	if j.streamBehind, err = j.behind(j.run.ID, func(s Span) bool { return j.state.HasRead(s, day.Window) }); err != nil {
		return err
	}
	if j.batchBehind, err = j.behind(StreamRun, j.run.HasRead); err != nil {
		return err
	}
	if err := j.compareVersions(); err != nil {
		return err
	}
	return j.findSwapped()
}

const dayLength = 96 * topic.Quarter

func (j *joiner) giveUp(why string) error {
	j.facts.Unchecked = why
	return j.view.Windows(StreamRun, j.facts.Day.Window, func(t Totals) error {
		j.facts.StreamCount += t.Groups.All().Count
		return nil
	})
}

// sharedEdges returns the instants of a day at which both layers start or end a window. It returns nil if the
// day's own start and end are not among them.
func sharedEdges(stream, batch feed.Feed, day feed.Day) (edges []feed.Time, err error) {
	calendar, err := feed.NewCalendar(stream)
	if err != nil {
		return nil, err
	}
	for t := day.Start; ; t = day.Split(t, batch.Window).End {
		if w, _ := calendar.Window(t); w.Start == t {
			edges = append(edges, t)
		} else if t == day.Start || t == day.End {
			return nil, nil
		}
		if t == day.End {
			return edges, nil
		}
	}
}

// behind returns the quarters in which a run has a span that the other layer has not read.
func (j *joiner) behind(run RunID, otherHasRead func(Span) bool) (map[feed.Time]bool, error) {
	spans, err := j.view.Spans(run, j.facts.Day.Window)
	quarters := map[feed.Time]bool{}
	for _, s := range spans {
		quarters[s.Quarter] = quarters[s.Quarter] || !otherHasRead(s)
	}
	return quarters, err
}

// findSwapped looks for the batch's repeats that the stream did not set aside. It goes a quarter at a time, since
// a rebooted fleet can fill a day with conflicts.
func (j *joiner) findSwapped() error {
	if j.facts.BatchAsides[block.Conflict]+j.facts.BatchAsides[block.Duplicate] == 0 || j.run.FromFiles() {
		return nil
	}
	j.swapped = map[claim]bool{}
	for q := j.facts.Day.Start; q < j.facts.Day.End; q = q.Add(topic.Quarter) {
		in := feed.Window{Start: q, End: q.Add(topic.Quarter)}
		conflicts := map[topic.Position]claim{}
		err := j.view.Asides(AsideFilter{Run: j.run.ID, In: in, Reasons: []block.Reason{block.Conflict, block.Duplicate}, Bare: true}, func(a block.Aside) error {
			if !j.evidence(j.run.ID, a).Unread {
				conflicts[a.Position] = claimOf(&a, j.run.Definition)
			}
			return nil
		})
		if err == nil && len(conflicts) > 0 {
			err = j.view.Asides(AsideFilter{Run: StreamRun, In: in, Bare: true}, func(a block.Aside) error {
				delete(conflicts, a.Position)
				return nil
			})
		}
		if err != nil {
			return err
		}
		for _, one := range conflicts {
			j.swapped[one] = true
		}
	}
	return nil
}
