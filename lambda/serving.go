package lambda

import (
	"fmt"
	"time"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// Layer is where totals come from.
type Layer string

// The layers.
const (
	Stream  Layer = "stream"
	Batch   Layer = "batch"
	Serving Layer = "serving" // the batch where a day is published, else the stream
)

// Grain is a span of time that windows are rolled up to. The empty grain leaves them as they are.
type Grain string

// The grains.
const (
	Hour  Grain = "hour"
	Day   Grain = "day"
	Month Grain = "month"
)

// Served is a window, or a roll-up of windows, as a reader gets it.
type Served struct {
	// Layer is where the totals come from: Serving if they come from both.
	Layer      Layer
	Window     feed.Window
	Definition feed.Definition
	Groups     totals.Totals
	Final      bool
}

// segment is a span of time that one layer answers for, under one definition.
type segment struct {
	feed.Window
	layer      Layer
	run        RunID
	definition feed.Definition
	// final is the time through which its windows can no longer change.
	final feed.Time
}

// segments divides a span of time among the runs and eras that make up a layer.
func segments(view View, layer Layer, in feed.Window) ([]segment, error) {
	state, err := view.State()
	if err != nil {
		return nil, err
	}
	var runs []Run
	if layer != Stream {
		if runs, err = view.Published(in); err != nil {
			return nil, err
		}
	}
	var all []segment
	at := in.Start
	streamUntil := func(end feed.Time) {
		for _, era := range state.Eras {
			if until := min(end, era.Until); layer != Batch && at < until {
				all, at = append(all, segment{feed.Window{Start: at, End: until}, Stream, StreamRun, era.Definition, state.Progress.Closed}), until
			}
		}
	}
	for _, run := range runs {
		streamUntil(run.Day.Start)
		at = min(in.End, run.Day.End)
		all = append(all, segment{feed.Window{Start: max(in.Start, run.Day.Start), End: at}, Batch, run.ID, run.Definition, run.Day.End})
	}
	streamUntil(in.End)
	return all, nil
}

// Serve yields the windows of a layer that start in a span of time, in order. A roll-up is cut where the definition
// changes, and at the ends of the span.
func Serve(view View, f feed.Feed, layer Layer, in feed.Window, by Grain, yield func(Served) error) error {
	parts, err := segments(view, layer, in)
	if err != nil {
		return err
	}
	calendar, err := feed.NewCalendar(f)
	if err != nil {
		return err
	}
	var held Served
	flush := func() error {
		if held.Groups == nil {
			return nil
		}
		held.Final = isFinal(parts, held.Window)
		return yield(held)
	}
	for i, part := range parts {
		alike := sameDefinition(parts, i)
		alike.Start, alike.End = max(alike.Start, in.Start), min(alike.End, in.End)
		err := view.Windows(part.run, part.Window, func(t Totals) error {
			span := by.span(calendar, t.Window)
			if span.End < t.Window.End {
				return fmt.Errorf("a window of %s does not fit in one %s", part.definition.Window, by)
			}
			if by != "" {
				span = feed.Window{Start: max(span.Start, alike.Start), End: min(span.End, alike.End)}
			}
			if held.Groups == nil || span != held.Window {
				err := flush()
				held = Served{Layer: part.layer, Window: span, Definition: part.definition, Groups: t.Groups}
				return err
			}
			if held.Groups.Merge(t.Groups); held.Layer != part.layer {
				held.Layer = Serving
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return flush()
}

// sameDefinition returns the span of time around a segment in which no other definition holds.
func sameDefinition(parts []segment, i int) feed.Window {
	w := feed.Always
	for j, other := range parts {
		switch {
		case len(other.definition.Changes(parts[i].definition)) == 0:
		case j < i:
			w.Start = other.End
		default:
			return feed.Window{Start: w.Start, End: other.Start}
		}
	}
	return w
}

func isFinal(parts []segment, w feed.Window) bool {
	through := w.Start
	for _, part := range parts {
		if part.Holds(through) {
			through = max(through, min(part.End, part.final))
		}
	}
	return through >= w.End
}

// span returns the hour, day or month in which a window starts.
func (g Grain) span(calendar *feed.Calendar, w feed.Window) feed.Window {
	switch g {
	case Hour:
		return calendar.Day(w.Start).Split(w.Start, time.Hour)
	case Day:
		return calendar.Day(w.Start).Window
	case Month:
		year, month, _ := w.Start.UTC().In(calendar.Zone()).Date()
		first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
		return feed.Window{Start: calendar.Date(first).Start, End: calendar.Date(first.AddDate(0, 1, 0)).Start}
	default:
		return w
	}
}
