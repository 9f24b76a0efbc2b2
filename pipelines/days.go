package pipelines

import (
	"fmt"
	"time"

	"github.com/plumbline/plumbline/transforms/feed"
)

// MaxDays is the longest range of days that a backfill or a reconciliation takes.
const MaxDays = 3660

// Calendar returns the feed's calendar.
func (f *Feed) Calendar() (*feed.Calendar, error) { return feed.NewCalendar(f.Feed) }

// Day reads a date in the feed's time zone, or "yesterday" or "today".
func (f *Feed) Day(text string) (feed.Day, error) {
	calendar, err := f.Calendar()
	if err != nil {
		return feed.Day{}, err
	}
	switch today := calendar.Day(feed.Now()); text {
	case "today":
		return today, nil
	case "yesterday":
		return calendar.Day(today.Start - 1), nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return feed.Day{}, fmt.Errorf("%q is not a date such as 2026-03-28, yesterday or today", text)
	}
	return calendar.Date(date), nil
}

// Days lists the days that start in a span of time.
func (f *Feed) Days(span feed.Window) (days []feed.Day, err error) {
	calendar, err := f.Calendar()
	for t := span.Start; t < span.End && err == nil; t = days[len(days)-1].End {
		if days = append(days, calendar.Day(t)); len(days) > MaxDays {
			return nil, fmt.Errorf("the range has over %d days; take it in parts", MaxDays)
		}
	}
	return days, err
}
