package instant

import (
	"fmt"
	"strings"
)

// Order says which of day and month comes first in a date such as 01/02/2026.
type Order int

const (
	// Unknown accepts only dates that have one reading.
	Unknown Order = iota
	// DayFirst reads 01/02/2026 as the first of February.
	DayFirst
	// MonthFirst reads 01/02/2026 as the second of January.
	MonthFirst
)

// String returns day/month/year, month/day/year or unknown.
func (o Order) String() string {
	switch o {
	case DayFirst:
		return "day/month/year"
	case MonthFirst:
		return "month/day/year"
	}
	return "unknown"
}

// OrderOf returns the order that text proves, as 28/03/2026 proves DayFirst, or
// Unknown. A two-digit year proves nothing: 28/03/26 may start with the year.
func OrderOf(text string) Order {
	s := scanner{strings.TrimSpace(text)}
	a, b, year, ok := s.yearLastNumeric()
	switch {
	case !ok || len(year) != 4:
		return Unknown
	case a > 12 && b <= 12:
		return DayFirst
	case b > 12 && a <= 12:
		return MonthFirst
	}
	return Unknown
}

// yearLastNumeric reads a/b/year, or consumes nothing.
func (s *scanner) yearLastNumeric() (a, b int, year string, ok bool) {
	ahead := *s
	first, separator, second := ahead.digits(), ahead.take("-/."), ahead.digits()
	if !isShort(first) || !isShort(second) || ahead.take("-/.") != separator {
		return 0, 0, "", false
	}
	year = ahead.digits()
	*s = ahead
	return atoi(first), atoi(second), year, true
}

// ordered decides which of a and b is the day.
func (p *parser) ordered(a, b int, year string) error {
	if !p.setYear(year) {
		return errSyntax
	}
	switch {
	case p.order == DayFirst:
		p.day, p.month = a, b
	case p.order == MonthFirst:
		p.day, p.month = b, a
	case len(year) == 2 || a != b && max(a, b) <= 12:
		return errUnordered
	default:
		p.day, p.month = max(a, b), min(a, b)
		return nil
	}
	if p.month > 12 {
		return fmt.Errorf("%w when read as %s", errDate, p.order)
	}
	return nil
}

var errUnordered = fmt.Errorf("%w: write the date like 2026-03-28", ErrAmbiguous)
