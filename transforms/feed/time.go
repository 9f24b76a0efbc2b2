package feed

import "time"

// Time is an instant in Unix milliseconds.
type Time int64

// Earliest and Latest lie beyond every event time, and far enough from overflow to take any duration.
const (
	Earliest Time = -1 << 60
	Latest   Time = 1 << 60
)

// At returns the millisecond that holds t.
func At(t time.Time) Time { return Time(t.UnixMilli()) }

// Now returns the wall clock.
func Now() Time { return At(time.Now()) }

// Add returns t + d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns t - u, which saturates at about 292 years.
func (t Time) Sub(u Time) time.Duration { return t.UTC().Sub(u.UTC()) }

// Floor rounds t down to a multiple of d since 1970.
func (t Time) Floor(d time.Duration) Time {
	step := Time(d.Milliseconds())
	return t - (t%step+step)%step
}

// UTC returns t as a time.Time.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// String writes t in RFC 3339, in UTC.
func (t Time) String() string { return t.UTC().Format(time.RFC3339Nano) }

// Window is a span of time that holds its start and not its end.
type Window struct{ Start, End Time }

// Always holds every event time.
var Always = Window{Earliest, Latest}

// Holds reports whether t is in w.
func (w Window) Holds(t Time) bool { return w.Start <= t && t < w.End }

// Overlaps reports whether w and v share an instant.
func (w Window) Overlaps(v Window) bool { return w.Start < v.End && v.Start < w.End }
