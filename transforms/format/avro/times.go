package avro

import (
	"errors"
	"time"

	"github.com/shopspring/decimal"

	"github.com/plumbline/plumbline/transforms/instant"
)

// maxDays parts a count of days from a date such as 20260328.
const maxDays = 10_000_000

// integer reads an int or a long, which may stand for a time.
func (w *Writer) integer(n *node, text string) (int64, error) {
	i, err := parseInteger(text)
	switch {
	case n.meaning == plain, err == nil && (n.meaning == clock || n.meaning == date && i < maxDays):
		return i, err
	case n.meaning == clock:
		t, err := instant.Parse("1970-01-01 "+text, nil)
		if err != nil || t.Unix() < 0 || t.Day() != 1 {
			return 0, errMismatch
		}
		return count(t, n.unit)
	}
	t, err := instant.Parse(text, w.zone)
	if errors.Is(err, instant.ErrAmbiguous) {
		return 0, errors.New("could have its day or its month first: write it like 2026-03-28 for")
	} else if err != nil {
		return 0, errMismatch
	}
	switch n.meaning {
	case date:
		return count(w.wallClock(text, t), 24*time.Hour)
	case localTimestamp:
		return count(w.wallClock(text, t), n.unit)
	}
	return count(t, n.unit)
}

// wallClock returns what the zone's clocks show at t, as a time in UTC.
func (w *Writer) wallClock(text string, t time.Time) time.Time {
	if asWritten, err := instant.Parse(text, nil); err == nil && !asWritten.Equal(t) {
		return asWritten // it has no offset, and may be a time that the zone skips
	}
	_, offset := t.In(w.zone).Zone()
	return t.Add(time.Duration(offset) * time.Second)
}

// count returns how many whole units t is from the start of 1970.
func count(t time.Time, unit time.Duration) (int64, error) {
	nanos := decimal.New(t.Unix(), 9).Add(decimal.New(int64(t.Nanosecond()), 0))
	units, rest := nanos.QuoRem(decimal.New(int64(unit), 0), 0)
	if !rest.IsZero() {
		return 0, errRounded
	}
	return exactInteger(units)
}
