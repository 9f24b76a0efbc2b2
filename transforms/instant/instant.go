// Package instant reads an event time from text, in the spellings that
// programs, databases and spreadsheets write.
package instant

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// maxLength bounds the work spent on a value, and the size of its error.
const maxLength = 128

// ErrAmbiguous occurs when a date such as 01/02/2026 has more than one reading
// and no Order was given.
var ErrAmbiguous = errors.New("the order of day and month is unclear")

var (
	errSyntax = errors.New("not a time: write it like 2026-03-28T10:00:00Z, or as Unix seconds")
	errDate   = errors.New("no such date")
	errClock  = errors.New("no such time of day")
	errRange  = errors.New("too large for a Unix time")
)

// Parse returns the instant that text names, in UTC.
//
// A number is a Unix time: seconds below 1e11, milliseconds below 1e14,
// microseconds below 1e17 and nanoseconds below 1e19. The exception is 8, 12 or
// 14 digits that spell a date from 1970 to 2099, such as 20260328. Digits finer
// than a nanosecond are dropped.
//
// Any other text is a date, with an optional time of day and offset. With no
// offset it is read in zone, or in UTC if zone is nil; a time that a clock
// change skips or repeats takes the offset from before the change. An
// abbreviation other than UTC or GMT must be the one that zone uses then.
//
// Parse allocates only to report an error.
func Parse(text string, zone *time.Location) (time.Time, error) {
	return ParseOrdered(text, zone, Unknown)
}

// ParseOrdered is Parse for a column whose dates, such as 01/02/2026, all follow
// one order. A date that fits only the other order is an error.
func ParseOrdered(text string, zone *time.Location, order Order) (time.Time, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxLength {
		return time.Time{}, fmt.Errorf("%.40q...: %w", text, errSyntax)
	}
	t, err := parse(text, zone, order)
	if err != nil {
		return time.Time{}, fmt.Errorf("%q: %w", text, err)
	}
	return t.UTC(), nil
}

func parse(text string, zone *time.Location, order Order) (time.Time, error) {
	// The spelling of most messages, which the standard library reads faster, but for 24:00 and a leap second.
	if n := len(text); n >= len("2026-03-28T10:00:00Z") && text[10] == 'T' && text[13] == ':' && text[n-1] == 'Z' && text[11:13] < "24" && text[17] < '6' {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return t, nil
		}
	}
	if n, ok := scanNumber(text); ok && !isCompactDate(text) {
		return n.unix()
	}
	p := parser{scanner: scanner{text}, order: order}
	if err := p.parse(); err != nil {
		return time.Time{}, err
	}
	if zone == nil {
		zone = time.UTC
	}
	return p.resolve(zone)
}

// isCompactDate reports whether a number spells a date. As Unix times these
// would fall in 1970, 1976 or the 2600s, which is never what was meant.
func isCompactDate(text string) bool {
	if n := len(text); n != 8 && n != 12 && n != 14 {
		return false
	}
	if s := (scanner{text}); s.digits() != text {
		return false
	}
	p := parser{scanner: scanner{text}}
	return p.parse() == nil && p.year >= 1970 && p.year <= 2099
}
