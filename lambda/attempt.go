package lambda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/watermark"
)

// AttemptOptions are the choices that a user has at the start of an attempt.
type AttemptOptions struct {
	// Start is the arrival time at which a feed's first attempt starts: feed.Latest for the end of the log, and
	// zero for its beginning.
	Start feed.Time
	// Redefine applies a changed definition from the end of the newest window on.
	Redefine bool
	// Rewind, unless nil, does the stream layer again from the window that holds it.
	Rewind *feed.Time
	// AcceptLoss goes on past offsets that are gone, and records the hole.
	AcceptLoss bool
}

// Plan is how an attempt starts.
type Plan struct {
	State
	// Discard is the time from which the stream layer's rows must go: feed.Latest, unless this is a rewind.
	Discard feed.Time
	// Forget is set if identities have changed their meaning, so that the stored history of them must go.
	Forget bool
	// Notes tell the user what the plan changes.
	Notes []string
}

// PlanAttempt decides how the next attempt at f starts. Every window that the stream layer has ends by newest.
func PlanAttempt(view View, f feed.Feed, log Log, newest feed.Time, o AttemptOptions) (Plan, error) {
	state, err := view.State()
	if err != nil {
		return Plan{}, err
	}
	p := Plan{State: state, Discard: feed.Latest}
	if len(state.Eras) == 0 {
		return p, p.first(f, log, o.Start)
	}
	if err := p.checkLog(f, log, o.AcceptLoss); err != nil {
		return p, err
	}
	boundary, err := p.boundary(f, newest)
	if err != nil {
		return p, err
	}
	if o.Rewind != nil {
		if err := p.rewind(view, f, log, *o.Rewind); err != nil {
			return p, err
		}
		boundary = min(boundary, p.Discard)
	}
	return p, p.define(f, boundary, o.Redefine)
}

// boundary returns the edge of a window, past all that are closed or have had a record.
func (p *Plan) boundary(f feed.Feed, newest feed.Time) (feed.Time, error) {
	calendar, err := feed.NewCalendar(p.Feed(f))
	if err != nil || p.Progress.Closed <= newest {
		return newest, err
	}
	w, _ := calendar.Window(p.Progress.Closed - 1) // a silent feed follows the clock, to the middle of a window
	return w.End, nil
}

func (p *Plan) first(f feed.Feed, log Log, start feed.Time) error {
	p.Origin = Origin{Topic: f.Topic, TopicID: log.ID, Eras: f.Eras()}
	p.Progress = watermark.Progress{Closed: feed.Earliest}
	oldest, err := log.Seek(0)
	if err != nil {
		return err
	}
	marks, err := log.Seek(start)
	if err != nil {
		return err
	}
	for i, b := range log.Partitions {
		next := b.Start
		if start != 0 {
			next = marks[i].Offset
		}
		p.Progress.Partitions = append(p.Progress.Partitions, watermark.Partition{Next: next, End: b.End, Watermark: feed.Earliest})
		p.addHole(Hole{Expired, log.ID, int32(i), 0, b.Start, feed.Window{Start: feed.Earliest, End: horizon(f, oldest[i])}})
		p.addHole(Hole{Skipped, log.ID, int32(i), b.Start, next, feed.Always})
	}
	return nil
}

// rewind moves the plan back to the start of the window that holds t.
func (p *Plan) rewind(view View, f feed.Feed, log Log, t feed.Time) error {
	calendar, err := feed.NewCalendar(p.Feed(f))
	if err != nil {
		return err
	}
	w, era := calendar.Window(t)
	if day := calendar.DayOfWindow(); slices.ContainsFunc(p.Eras[:era+1], func(e feed.Era) bool { return e.Until > day.Start && e.Latest.Key != "" }) {
		w, era = calendar.Window(day.Start) // versions are kept by the day
	}
	since := feed.Window{Start: w.Start, End: feed.Latest}
	for i, redo := range p.Redo {
		if redo.Offset > p.next(int32(i)) && redo.Since < since.Start {
			return fmt.Errorf("the rewind to %s is not done: let stream catch up first, or rewind to that time or earlier", redo.Since)
		}
	}
	ranges, lost, err := locate(view, p.State, f, log, since, nil)
	if err != nil {
		return err
	}
	if lost != "" {
		return fmt.Errorf("cannot rewind to %s: %s", since.Start, lost)
	}
	redo := make([]topic.Redo, len(p.Progress.Partitions))
	for i := range p.Progress.Partitions {
		part := &p.Progress.Partitions[i]
		if redo[i] = (topic.Redo{Offset: part.Next, Since: since.Start}); i < len(p.Redo) {
			redo[i].Offset = max(part.Next, p.Redo[i].Offset)
		}
		part.Next, part.Watermark = min(part.Next, ranges[i].From), min(part.Watermark, f.Watermark(since.Start, since.Start))
	}
	for i := range p.Holes {
		p.Holes[i].Window.End = min(p.Holes[i].Window.End, since.Start)
	}
	p.Eras = p.Eras[:era+1]
	p.Eras[era].Until = feed.Latest
	p.Redo, p.Discard, p.Progress.Closed = redo, since.Start, min(p.Progress.Closed, since.Start)
	p.Notes = append(p.Notes, fmt.Sprintf("doing the stream layer again from %s", since.Start))
	return nil
}

// define makes the definition of f hold from boundary on, if it has changed and that is allowed.
func (p *Plan) define(f feed.Feed, boundary feed.Time, redefine bool) error {
	changes := strings.Join(p.Eras[len(p.Eras)-1].Changes(f.Definition), "; ")
	switch {
	case changes == "":
		return nil
	case boundary == feed.Earliest: // nothing has been counted
		p.Eras = f.Eras()
		return nil
	case !redefine:
		return fmt.Errorf("the definition has changed (%s); to apply it to windows from %s on, run stream --redefine", changes, boundary)
	}
	last := len(p.Eras) - 1
	if p.Forget = !p.Eras[last].SameIdentity(f.Definition); p.Forget {
		p.Progress.Closed = boundary // an open window could count a record again under its new identity
	}
	for last > 0 && p.Eras[last-1].Until >= boundary { // an era that never had a window
		last--
	}
	p.Eras = append(p.Eras[:last], feed.Era{Until: boundary, Definition: p.Eras[last].Definition}, feed.Era{Until: feed.Latest, Definition: f.Definition})
	p.Notes = append(p.Notes, fmt.Sprintf("windows from %s on have the new definition: %s", boundary, changes))
	return nil
}
