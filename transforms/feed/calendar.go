package feed

import (
	"fmt"
	"time"
	_ "time/tzdata" // workers and containers may have no zone files
)

// Day is a date in a feed's time zone, and the span of time that it covers.
type Day struct {
	Date string // as 2006-01-02
	Window
}

// Calendar places event times in a feed's days and windows. Windows are counted from each day's start, and the
// last is cut at the day's end. A Calendar is not safe for concurrent use.
type Calendar struct {
	eras  []Era
	zones []*time.Location

	// The answers last given, since records come mostly in order.
	era    int
	day    Day
	window Window
}

// NewCalendar returns the calendar of f.
func NewCalendar(f Feed) (*Calendar, error) {
	c := &Calendar{eras: f.Eras()}
	for _, era := range c.eras {
		zone, err := time.LoadLocation(era.Timezone)
		if err != nil {
			return nil, fmt.Errorf("feed %s: %w", f.Name, err)
		}
		c.zones = append(c.zones, zone)
	}
	return c, nil
}

// Zone returns the time zone of the feed's current definition.
func (c *Calendar) Zone() *time.Location { return c.zones[len(c.zones)-1] }

// Day returns the day of t, in the time zone of the feed's current definition.
func (c *Calendar) Day(t Time) Day { return dayOf(t, c.Zone()) }

// Date returns the day that has the date of t, whatever the zone of t.
func (c *Calendar) Date(t time.Time) Day {
	return c.Day(At(time.Date(t.Year(), t.Month(), t.Day(), 12, 0, 0, 0, c.Zone())))
}

// Window returns the window of t, and the index of its definition in the feed's Eras.
func (c *Calendar) Window(t Time) (Window, int) {
	if !c.window.Holds(t) {
		c.seek(t)
	}
	return c.window, c.era
}

// DayOfWindow returns the day of the window that was last asked for, in the time zone of its definition.
func (c *Calendar) DayOfWindow() Day { return c.day }

func (c *Calendar) seek(t Time) {
	era, since := 0, Earliest
	for era < len(c.eras)-1 && c.eras[era].Until <= t {
		era, since = era+1, c.eras[era].Until
	}
	if era != c.era || !c.day.Holds(t) {
		c.era, c.day = era, dayOf(t, c.zones[era])
	}
	w := c.day.Split(t, c.eras[era].Window)
	c.window = Window{max(w.Start, since), min(w.End, c.eras[era].Until)}
}

// Split returns the part of d that holds t, when d is cut into parts of the given size. A size of 24 hours means
// the whole day, even a day of 25.
func (d Day) Split(t Time, size time.Duration) Window {
	if size >= 24*time.Hour {
		return d.Window
	}
	start := d.Start + (t - d.Start).Floor(size)
	return Window{start, min(start.Add(size), d.End)}
}

func dayOf(t Time, zone *time.Location) Day {
	year, month, day := t.UTC().In(zone).Date()
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	w := Window{midnight(date, zone), midnight(date.AddDate(0, 0, 1), zone)}
	if t >= w.End { // the clocks went back over midnight, and the next day has begun already
		return dayOf(w.End, zone)
	}
	return Day{date.Format(time.DateOnly), w}
}

// midnight returns the first instant of a date in zone. time.Date alone may pick either side where a clock change
// skips or repeats midnight, as in Santiago and Havana.
func midnight(date time.Time, zone *time.Location) Time {
	for t := date.Add(-24 * time.Hour).In(zone); ; {
		_, offset := t.Zone()
		first := max(At(t), At(date)-Time(offset)*1000)
		_, change := t.ZoneBounds()
		if change.IsZero() || !change.After(t) || first < At(change) {
			return first
		}
		t = change
	}
}
