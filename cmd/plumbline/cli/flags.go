package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

// dates is the range of days that a job works on.
type dates struct {
	From string `default:"yesterday" placeholder:"DATE" help:"The first day, in the feed's time zone (default: yesterday)."`
	To   string `placeholder:"DATE" help:"The last day (default: the first)."`
}

func (d dates) span(f pipelines.Feed) (feed.Window, error) {
	from, err := f.Day(d.From)
	if err != nil {
		return feed.Window{}, fmt.Errorf("--from: %w", err)
	}
	to, err := f.Day(cmp.Or(d.To, d.From))
	if err != nil {
		return feed.Window{}, fmt.Errorf("--to: %w", err)
	}
	if to.Start < from.Start {
		return feed.Window{}, fmt.Errorf("--to %s is before --from %s", to.Date, from.Date)
	}
	return feed.Window{Start: from.Start, End: to.End}, nil
}

func (d dates) days(f pipelines.Feed) ([]feed.Day, error) {
	span, err := d.span(f)
	if err != nil {
		return nil, err
	}
	return f.Days(span)
}

// period is the days that a listing covers.
type period struct {
	From string `placeholder:"DATE" help:"The first day, in the feed's time zone (default: every day)."`
	To   string `placeholder:"DATE" help:"The last day (default: the first)."`
}

func (p period) span(f pipelines.Feed) (feed.Window, error) {
	if p == (period{}) {
		return feed.Always, nil
	}
	span, err := dates{cmp.Or(p.From, p.To), p.To}.span(f)
	if p.From == "" {
		span.Start = feed.Earliest
	}
	return span, err
}

// filter narrows a listing.
type filter struct {
	period
	Window string `placeholder:"TIME" help:"Only the window that holds this time."`
	Source string `help:"Only this source, by name or number, or this id."`
	Limit  uint   `placeholder:"N" help:"At most this many rows."`
}

// span returns the times to list. The windows are those of definitions.
func (x filter) span(f pipelines.Feed, definitions feed.Feed) (span feed.Window, err error) {
	if span, err = x.period.span(f); err != nil || x.Window == "" {
		return span, err
	}
	t, err := f.Time(x.Window)
	if err != nil {
		return span, fmt.Errorf("--window: %w", err)
	}
	calendar, err := feed.NewCalendar(definitions)
	if err != nil {
		return span, err
	}
	w, _ := calendar.Window(t)
	return feed.Window{Start: max(span.Start, w.Start), End: min(span.End, w.End)}, nil
}

// streamSpan is span with the windows that the stream layer has.
func (x filter) streamSpan(v view) (feed.Window, error) {
	state, err := v.State()
	if err != nil {
		return feed.Window{}, err
	}
	return x.span(v.feed, state.Feed(v.feed.Feed))
}

// share is a flag from 0 to 1, which may be written as a percentage.
type share float64

func (s *share) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(string(text), "%")
	value, err := strconv.ParseFloat(number, 64)
	if percent {
		value /= 100
	}
	if inRange := value >= 0 && value <= 1; err != nil || !inRange {
		return fmt.Errorf("%q is not a share such as 0.01 or 1%%", text)
	}
	*s = share(value)
	return nil
}

// positive is a flag of 1 or more.
type positive int

func (p *positive) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if *p = positive(n); err != nil || n < 1 {
		return errors.New("it must be a whole number, 1 or more")
	}
	return nil
}
