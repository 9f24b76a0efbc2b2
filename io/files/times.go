package files

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/plumbline/plumbline/transforms/instant"
)

var dateOrders = map[string]instant.Order{"": instant.Unknown, "dmy": instant.DayFirst, "mdy": instant.MonthFirst}

// daySerial matches a spreadsheet's day numbers from 2009 to 2064, which would
// pass for Unix seconds on the first day of 1970.
var daySerial = regexp.MustCompile(`^[45]\d{4}([.,]\d+)?$`)

// A timeColumn reads times, and holds all its dates to one order.
type timeColumn struct {
	file    *File
	options Options
	order   instant.Order
	started bool
}

func (c *timeColumn) parse(text string) (time.Time, error) {
	// Only the first row is suspect: seconds counted from zero pass through this range.
	if !c.started && daySerial.MatchString(text) {
		return time.Time{}, fmt.Errorf("%.60q looks like a spreadsheet's day number: format the column as a date and export it again", text)
	}
	c.started = true
	if c.order == instant.Unknown {
		c.order = instant.OrderOf(text)
	}
	t, err := instant.ParseOrdered(text, c.options.Zone, c.order)
	if !errors.Is(err, instant.ErrAmbiguous) {
		return t, err
	}
	if c.order = c.survey(); c.order == instant.Unknown {
		return t, fmt.Errorf("%q: %w: use --date-order dmy or mdy", text, instant.ErrAmbiguous)
	}
	return instant.ParseOrdered(text, c.options.Zone, c.order)
}

// survey returns the first order that a value in the column proves.
func (c *timeColumn) survey() instant.Order {
	column := c.options.Time
	order, done := c.file.orders[column]
	if done {
		return order
	}
	for text := range c.file.values(c.options, column) {
		if order = instant.OrderOf(text); order != instant.Unknown {
			break
		}
	}
	c.file.orders[column] = order
	return order
}
