package payload

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

// MaxGroup is the most bytes that a group can take, written as a JSON object. PostgreSQL indexes no longer key.
const MaxGroup = 2000

// Reader finds the group and the measured values of a record. It is not safe for concurrent use.
type Reader struct {
	feed.Definition
	json     *JSON    // nil if the payload is opaque
	groups   []int    // per GroupBy, the index of its field, or -1 for the source
	keys     [][]byte // per GroupBy, what comes before its value in a group
	measures []int
	group    jx.Writer
}

// NewReader returns a reader of the fields that d names.
func NewReader(d feed.Definition) *Reader {
	r := &Reader{Definition: d}
	fields := d.Fields()
	if len(fields) > 0 {
		r.json = NewJSON(fields)
	}
	for i, name := range d.GroupBy {
		var key jx.Writer
		if i > 0 {
			key.Comma()
		}
		key.FieldStart(name)
		r.keys = append(r.keys, key.Buf)
		at := slices.Index(fields, name)
		if name == feed.BySource {
			at = -1
		}
		r.groups = append(r.groups, at)
	}
	for _, m := range d.Measures {
		r.measures = append(r.measures, slices.Index(fields, m.Field))
	}
	return r
}

// Opaque reports whether r looks at no payload.
func (r *Reader) Opaque() bool { return r.json == nil }

// Read fills values, one per measure, and returns the group: a JSON object of strings and nulls, valid until the
// next call.
func (r *Reader) Read(source string, payload []byte, values []decimal.Decimal) (group []byte, err error) {
	var fields [][]byte
	if r.json != nil {
		if fields, err = r.json.Read(payload); err != nil {
			return nil, err
		}
	}
	for i, at := range r.measures {
		if values[i] = (decimal.Decimal{}); fields[at] == nil {
			continue
		}
		if values[i], err = decimal.Parse(fields[at]); err != nil {
			return nil, fmt.Errorf("field %s is %.40q: %w", r.Measures[i].Field, fields[at], err)
		}
	}
	return r.writeGroup(source, fields)
}

func (r *Reader) writeGroup(source string, fields [][]byte) ([]byte, error) {
	w := &r.group
	w.Buf = append(w.Buf[:0], '{')
	for i, at := range r.groups {
		w.Raw(r.keys[i])
		switch {
		case at < 0:
			w.Str(source)
		case fields[at] == nil:
			w.Null()
		case !utf8.Valid(fields[at]):
			return nil, fmt.Errorf("field %s is not valid UTF-8", r.GroupBy[i])
		default:
			w.ByteStr(fields[at])
		}
	}
	if w.ObjEnd(); len(w.Buf) > MaxGroup {
		return nil, fmt.Errorf("the group takes %d bytes, and the limit is %d", len(w.Buf), MaxGroup)
	}
	return w.Buf, nil
}
