package oracle

import (
	"math"
	"sort"
	"time"

	"github.com/plumbline/plumbline/transforms/feed"
)

const hour = 3_600_000

// Window is a span of time that holds its start and not its end.
type Window struct{ Start, End int64 }

// zone finds days by the dates that a time zone's clocks show.
type zone struct {
	*time.Location
	days map[string]Window
}

func zoneOf(name string) zone {
	location, err := time.LoadLocation(name)
	if err != nil {
		panic(err) // a fault in the test
	}
	return zone{location, map[string]Window{}}
}

func (z zone) date(t int64) string { return time.UnixMilli(t).In(z.Location).Format(time.DateOnly) }

// day searches for the first and last millisecond that have the date of t.
func (z zone) day(t int64) Window {
	date := z.date(t)
	if _, known := z.days[date]; !known {
		before := sort.Search(26*hour, func(n int) bool { return z.date(t-int64(n)) != date })
		after := sort.Search(26*hour, func(n int) bool { return z.date(t+int64(n)) != date })
		z.days[date] = Window{t - int64(before) + 1, t + int64(after)}
	}
	return z.days[date]
}

// era is a definition, and the event times for which it holds.
type era struct {
	Window
	zone       zone
	definition feed.Definition
}

type eras []era

func erasOf(f feed.Feed) (all eras) {
	since := int64(math.MinInt64)
	for _, e := range f.Earlier {
		all, since = append(all, era{Window{since, int64(e.Until)}, zoneOf(e.Timezone), e.Definition}), int64(e.Until)
	}
	return append(all, era{Window{since, math.MaxInt64}, zoneOf(f.Timezone), f.Definition})
}

// window returns the window of t. Windows are counted from the day's start, and cut by its end and by their era.
func (all eras) window(t int64) (Window, *feed.Definition) {
	e := &all[sort.Search(len(all), func(i int) bool { return t < all[i].End })]
	w := e.zone.day(t)
	if size := e.definition.Window.Milliseconds(); size < 24*hour {
		w.Start = t - (t-w.Start)%size
		w.End = min(w.End, w.Start+size)
	}
	return Window{max(w.Start, e.Start), min(w.End, e.End)}, &e.definition
}
