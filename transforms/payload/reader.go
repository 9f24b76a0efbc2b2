// Package payload reads what a feed names of a record: its identity and time, group, measures and version, and
// whether it passes the feed's filter and rules. Whatever its format, a payload is JSON by now.
package payload

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/expr"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
)

// MaxGroup is the most bytes that a group can take, written as a JSON object. PostgreSQL indexes no longer key.
const MaxGroup = 2000

// Reader reads records under one definition. Load starts on a record, and what the other methods return is valid
// until the next. It is not safe for concurrent use.
type Reader struct {
	feed.Definition
	fields
	zone         *time.Location
	header       header
	checks       checks
	groups       []groupField
	measures     []measure
	key, version field

	group jx.Writer
	rank  latest.Rank
}

type groupField struct {
	field         // not set for the record's source
	before []byte // what comes before its value in a group
}

// measure is a field or, where a record has none of that name and the name can be one, an expression.
type measure struct {
	field
	number *expr.Number
}

// NewReader returns a reader of what d and c name.
func NewReader(d feed.Definition, c feed.Checks) (r *Reader, err error) {
	r = &Reader{Definition: d}
	if r.zone, err = time.LoadLocation(d.Timezone); err != nil {
		return nil, err
	}
	if r.checks, err = newChecks(d.Where, c); err != nil {
		return nil, err
	}
	r.wantsJSON = slices.ContainsFunc(r.checks.conditions(), (*expr.Condition).ReadsPayload) || c.JSONSchema != nil || d.Latest.Key != ""
	r.header, r.key, r.version = r.fields.header(d.Header), r.name(d.Latest.Key), r.name(d.Latest.Version)
	for i, name := range d.GroupBy {
		var before jx.Writer
		if i > 0 {
			before.Comma()
		}
		if before.FieldStart(name); name == feed.BySource && d.Identity() == feed.BySeq {
			name = ""
		}
		r.groups = append(r.groups, groupField{r.name(name), before.Buf})
	}
	for _, m := range d.Measures {
		number, err := expr.NewNumber(m.Field)
		if err != nil {
			return nil, fmt.Errorf("measure %s: %w", m.Name, err)
		}
		r.measures = append(r.measures, measure{r.name(m.Field), number})
	}
	r.parser = NewJSON(r.names)
	return r, nil
}

// Names lists the payload fields that a feed reads, and those of them that are measured. A feed that NewReader
// refuses has none.
func Names(f feed.Feed) (all, numbers []string) {
	r, err := NewReader(f.Definition, f.Checks)
	if err != nil {
		return nil, nil
	}
	for _, m := range r.measures {
		if m.at >= 0 {
			numbers = append(numbers, m.name)
		}
		if m.number != nil {
			numbers = append(numbers, m.number.Fields()...)
		}
	}
	all = slices.Concat(r.names, numbers)
	for _, c := range r.checks.conditions() {
		all = append(all, c.Fields()...)
	}
	slices.Sort(all)
	return slices.Compact(all), numbers
}

// Opaque reports whether all the records of a source are alike to r, which then needs none loaded.
func (r *Reader) Opaque() bool {
	return !r.wantsJSON && len(r.measures) == 0 && len(r.checks.conditions()) == 0 &&
		!slices.ContainsFunc(r.groups, func(g groupField) bool { return g.name != "" })
}

// Values fills in a value for each measure.
func (r *Reader) Values(values []decimal.Decimal) (err error) {
	for i := range r.measures {
		m := &r.measures[i]
		switch text := r.text(m.field); {
		case text != nil:
			if values[i], err = decimal.Parse(text); err != nil {
				return m.misread(text, err)
			}
		case m.number != nil:
			if values[i], err = m.number.Eval(&r.record); err != nil {
				return fmt.Errorf("measure %s: %w", r.Measures[i].Name, err)
			}
		default:
			values[i] = decimal.Decimal{}
		}
	}
	return nil
}

// Group returns the record's group: a JSON object of strings and nulls.
func (r *Reader) Group(source string) ([]byte, error) {
	w := &r.group
	w.Buf = append(w.Buf[:0], '{')
	for i := range r.groups {
		g := &r.groups[i]
		if w.Raw(g.before); g.name == "" {
			w.Str(source)
		} else if text := r.text(g.field); text == nil {
			w.Null()
		} else if utf8.Valid(text) {
			w.ByteStr(text)
		} else {
			return nil, fmt.Errorf("field %s is not valid UTF-8", g.name)
		}
	}
	if w.ObjEnd(); len(w.Buf) > MaxGroup {
		return nil, fmt.Errorf("the group takes %d bytes, and the limit is %d", len(w.Buf), MaxGroup)
	}
	return w.Buf, nil
}

// Version returns the version that the record is, but for its times and position. It is zero in a feed that keeps none.
func (r *Reader) Version(at feed.Time, fingerprint uint64) (v latest.Version, err error) {
	if r.key.name == "" {
		return v, nil
	}
	if v.Key, err = r.required(r.key); err != nil {
		return v, err
	}
	if v.Number, err = r.required(r.version); err != nil {
		return v, err
	}
	if r.Timeless() { // a retry must rank as the first copy does
		at = 0
	}
	if r.rank, err = latest.AppendRank(r.rank[:0], v.Number, r.zone, at, fingerprint); err != nil {
		return v, r.version.misread(v.Number, err)
	}
	v.Slot, v.Rank, v.Payload = latest.SlotOf(v.Key), r.rank, r.json
	return v, nil
}
