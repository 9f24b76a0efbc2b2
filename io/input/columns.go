package input

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/io/encode"
	"github.com/plumbline/plumbline/io/files"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/payload"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Columns are a user's choices in reading rows.
type Columns struct {
	// Source, Seq and Time name columns. By default those are the feed's fields, or for frames source, seq and time.
	Source, Seq, Time string
	// DateOrder and Decimal are as in files.Options.
	DateOrder, Decimal string
}

func (c Columns) options(f feed.Feed, e *encode.Encoder) (files.Options, error) {
	calendar, err := feed.NewCalendar(f)
	if err != nil {
		return files.Options{}, err
	}
	o := files.Options{Zone: calendar.Zone(), DateOrder: c.DateOrder, Decimal: c.Decimal}
	o.Fields, o.Numbers = payload.Names(f)
	o.Fields = slices.Concat(f.Header.Fields(), o.Fields, f.Format.Columns)
	slices.Sort(o.Fields)
	o.Fields = slices.Compact(o.Fields)
	if !f.Unframed {
		o.Source, o.Seq, o.Time = cmp.Or(c.Source, "source"), cmp.Or(c.Seq, "seq"), cmp.Or(c.Time, "time")
		if e.Typed {
			o.Into.Seq, o.Into.Time = o.Seq, o.Time
		}
		return o, nil
	}
	h := f.Header
	switch {
	case c.Seq != "" && h.Seq == "":
		return o, fmt.Errorf("--seq has no use, since feed %s has no fields.seq", f.Name)
	case c.Time != "" && h.Time == "":
		return o, fmt.Errorf("--time has no use, since feed %s has no fields.time", f.Name)
	}
	o.Source, o.Seq, o.Time = cmp.Or(c.Source, h.Source), cmp.Or(c.Seq, h.Seq), cmp.Or(c.Time, h.Time)
	o.Into.Source, o.Into.Seq, o.Into.Time = h.Source, h.Seq, h.Time
	o.Required, o.Keys = h.ID, h.ID
	if key := cmp.Or(o.Source, f.Latest.Key); key != "" {
		o.Keys = []string{key}
	}
	if f.Where != "" {
		o.Excused, err = filteredBy(f)
	}
	return o, err
}

// filteredBy reports whether a row is of a kind that the feed leaves out, such as a heartbeat.
func filteredBy(f feed.Feed) (func(*files.Row) bool, error) {
	reader, err := payload.NewReader(f.Definition, f.Checks)
	return func(row *files.Row) bool {
		if reader.Load(row.Payload, &topic.Message{Key: row.Key, Headers: row.Headers}) != nil {
			return false
		}
		filtered, err := reader.Filtered()
		return filtered && err == nil
	}, err
}
