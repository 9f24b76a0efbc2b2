package feed

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func at(t *testing.T, text string) Time {
	parsed, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return At(parsed)
}

func calendar(t *testing.T, zone string, window time.Duration, earlier ...Era) *Calendar {
	c, err := NewCalendar(Feed{Definition: Definition{Timezone: zone, Window: window}, Earlier: earlier})
	require.NoError(t, err)
	return c
}

func TestDaysAroundClockChanges(t *testing.T) {
	for _, c := range []struct{ zone, date, start, length string }{
		{"Europe/Berlin", "2026-03-28", "2026-03-27T23:00:00Z", "24h0m0s"},
		{"Europe/Berlin", "2026-03-29", "2026-03-28T23:00:00Z", "23h0m0s"},
		{"Europe/Berlin", "2026-03-30", "2026-03-29T22:00:00Z", "24h0m0s"},
		{"Europe/Berlin", "2026-10-25", "2026-10-24T22:00:00Z", "25h0m0s"},
		{"America/Santiago", "2022-09-11", "2022-09-11T04:00:00Z", "23h0m0s"}, // no midnight
		{"America/Havana", "2022-11-06", "2022-11-06T04:00:00Z", "25h0m0s"},   // two midnights
		{"Australia/Lord_Howe", "2022-10-02", "2022-10-01T13:30:00Z", "23h30m0s"},
		{"Asia/Kathmandu", "2026-01-01", "2025-12-31T18:15:00Z", "24h0m0s"},
		{"Pacific/Apia", "2011-12-29", "2011-12-29T10:00:00Z", "24h0m0s"}, // the 30th never was
		{"Pacific/Apia", "2011-12-31", "2011-12-30T10:00:00Z", "24h0m0s"},
	} {
		date, err := time.Parse(time.DateOnly, c.date)
		require.NoError(t, err)
		whole := calendar(t, c.zone, 24*time.Hour)
		day := whole.Date(date)
		assert.Equal(t, []string{c.date, c.start, c.length}, []string{day.Date, day.Start.String(), day.End.Sub(day.Start).String()})
		w, _ := whole.Window(day.End - 1)
		assert.Equal(t, day.Window, w, "a window of 24h is the day")
	}
}

var zones = []string{
	"UTC", "Europe/Berlin", "America/Santiago", "America/Havana", "America/St_Johns", "Australia/Lord_Howe", "Pacific/Apia",
	"Pacific/Kwajalein", "Africa/Casablanca", "Antarctica/Troll", "Antarctica/Casey", "Africa/Monrovia",
}

// requireTiled requires that the day and window of when are the same from either of their ends, and touch the next.
func requireTiled(t *testing.T, c *Calendar, when Time) {
	day := c.Day(when)
	w, _ := c.Window(when)
	first, _ := c.Window(w.Start)
	next, _ := c.Window(w.End)
	last, _ := c.Window(w.End - 1)
	ok := day.Holds(when) && c.Day(day.Start) == day && c.Day(day.End-1) == day && c.Day(day.End).Start == day.End &&
		day.Start.UTC().In(c.Zone()).Format(time.DateOnly) == day.Date && c.Day(day.End).Date > day.Date &&
		w.Holds(when) && day.Start <= w.Start && w.End <= day.End && first == w && last == w && next.Start == w.End
	require.True(t, ok, "%s in %s: day %v, window %v", when, c.Zone(), day, w)
}

func TestNoWindowStraddlesDaysAtAnyClockChange(t *testing.T) {
	for _, zone := range zones {
		c := calendar(t, zone, 7*time.Hour)
		for now := time.Date(1900, 1, 1, 0, 0, 0, 0, c.Zone()); now.Year() < 2045; {
			for _, step := range []time.Duration{-time.Hour, -time.Millisecond, 0, 30 * time.Minute, time.Hour, 23 * time.Hour} {
				requireTiled(t, c, At(now).Add(step))
			}
			if _, change := now.ZoneBounds(); change.After(now) {
				now = change
			} else {
				now = now.AddDate(0, 1, 0)
			}
		}
	}
}

func TestEdgeBelongsToTheLaterWindow(t *testing.T) {
	c, midnight := calendar(t, "Asia/Kathmandu", 7*time.Minute), at(t, "2026-01-01T00:00:00+05:45")
	before, _ := c.Window(midnight - 1)
	after, _ := c.Window(midnight)
	assert.Equal(t, Window{midnight.Add(-5 * time.Minute), midnight}, before)
	assert.Equal(t, Window{midnight, midnight.Add(7 * time.Minute)}, after)
	assert.Equal(t, "2026-01-01", c.Day(midnight).Date)
}

func TestNoWindowStraddlesEras(t *testing.T) {
	clock := func(text string) Time { return at(t, "2026-03-01T"+text+":00Z") }
	c := calendar(t, "Asia/Kolkata", time.Hour, Era{clock("12:10"), Definition{Timezone: "UTC", Window: 20 * time.Minute}})
	for _, want := range []struct {
		start, end string
		era        int
	}{{"12:10", "12:30", 1}, {"12:00", "12:10", 0}, {"12:30", "13:30", 1}, {"11:40", "12:00", 0}} {
		w, era := c.Window(clock(want.start))
		assert.Equal(t, Window{clock(want.start), clock(want.end)}, w)
		assert.Equal(t, want.era, era)
	}
}

func FuzzCalendar(f *testing.F) {
	f.Add(uint8(4), uint32(60000), int64(1289097060000))
	f.Fuzz(func(t *testing.T, zone uint8, window uint32, when int64) {
		size := time.Duration(1+window%(24*3600*1000)) * time.Millisecond
		requireTiled(t, calendar(t, zones[int(zone)%len(zones)], size), Time(when%1e13))
	})
}
