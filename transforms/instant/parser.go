package instant

import (
	"fmt"
	"time"
)

// A parser collects the fields of a written date and time.
type parser struct {
	scanner
	order Order

	year, month, day           int
	hour, minute, second, nano int
	yearLast                   bool // as in Sat Mar 28 10:00:00 UTC 2026

	hasOffset    bool
	offset       int // seconds east of UTC
	abbreviation string
}

func (p *parser) parse() error {
	if err := p.date(); err != nil {
		return err
	}
	if p.rest != "" && (!p.clock() || !p.zone()) {
		return errSyntax
	}
	if p.yearLast {
		p.skipSpaces()
		if len(p.rest) != 4 || !p.setYear(p.digits()) {
			return errSyntax
		}
	}
	if p.rest != "" {
		return errSyntax
	}
	return p.check()
}

func (p *parser) check() error {
	if p.month < 1 || p.month > 12 || p.day < 1 || p.day > daysIn(p.year, p.month) {
		return errDate
	}
	// 24:00:00 and a leap second are valid in ISO 8601; both roll over.
	endOfDay := p.hour == 24 && p.minute == 0 && p.second == 0 && p.nano == 0
	if p.hour > 23 && !endOfDay || p.minute > 59 || p.second > 60 {
		return errClock
	}
	return nil
}

func daysIn(year, month int) int {
	return time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// resolve places the fields on the time line.
func (p *parser) resolve(zone *time.Location) (time.Time, error) {
	wall := time.Date(p.year, time.Month(p.month), p.day, p.hour, p.minute, p.second, p.nano, time.UTC)
	at := func(offset int) time.Time { return wall.Add(-time.Duration(offset) * time.Second) }
	if p.hasOffset {
		return at(p.offset), nil
	}
	// Around a clock change time.Date may pick either offset, so try both in turn.
	_, before := wall.Add(-24 * time.Hour).In(zone).Zone()
	_, after := wall.Add(24 * time.Hour).In(zone).Zone()
	for _, offset := range [...]int{before, after} {
		name, actual := at(offset).In(zone).Zone()
		if actual == offset && (p.abbreviation == "" || p.abbreviation == name) {
			return at(offset), nil
		}
	}
	if p.abbreviation != "" {
		return time.Time{}, fmt.Errorf("the offset of %s is unknown in time zone %s: write it like +01:00", p.abbreviation, zone)
	}
	return at(before), nil
}
