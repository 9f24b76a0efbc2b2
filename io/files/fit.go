package files

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/instant"
)

// TimeSpelling is how a payload spells the event time.
type TimeSpelling uint8

// The spellings.
const (
	// AsWritten keeps a time that means the same without the rest of its column, and writes any other in RFC 3339.
	AsWritten TimeSpelling = iota
	RFC3339
	// Unix keeps a number, and writes any other time in milliseconds.
	Unix
)

// A fitter edits a payload so that the stream, which sees one message and no
// file, reads what the file meant. A payload that needs nothing keeps its
// bytes, and so its fingerprint.
type fitter struct {
	Options
	spelled []string // the fields whose keys may be in another case
	row     object
}

func newFitter(o Options) fitter {
	hasTwin := func(name string) bool {
		return slices.ContainsFunc(o.Fields, func(other string) bool { return other != name && sameName(other, name) })
	}
	return fitter{Options: o, spelled: slices.DeleteFunc(slices.Clone(o.Fields), hasTwin)}
}

// A move puts a column's value into a field.
type move struct {
	column, field string
	value         jx.Raw
}

func (f *fitter) fit(row *Row) error {
	if err := f.row.reset(row.Payload); err != nil {
		return err
	}
	if row.Key = f.key(); !row.Excused {
		f.move(row)
	}
	for _, name := range f.spelled {
		f.row.replace(name, nil)
	}
	err := f.lift(row)
	row.Payload = f.row.bytes()
	return err
}

// move gives the source, seq and time their fields.
func (f *fitter) move(row *Row) {
	moves := [...]move{{f.Source, f.Into.Source, nil}, {f.Seq, f.Into.Seq, nil}, {f.Time, f.Into.Time, nil}}
	for i, m := range moves {
		if m.field != "" {
			moves[i].value = f.row.find(strings.TrimSpace(m.column))
		}
	}
	if seq := &moves[1].value; *seq != nil && string(bytes.Trim(*seq, `"`)) != strconv.FormatUint(row.Seq, 10) {
		*seq = strconv.AppendUint(nil, row.Seq, 10)
	}
	if at := &moves[2].value; *at != nil {
		*at = f.spell(*at, row.Time)
	}
	for _, m := range moves {
		if m.value == nil || !feed.InPayload(m.field) || sameName(m.column, m.field) || indexOfName(f.Fields, m.column) >= 0 {
			continue
		}
		if i := f.row.index(m.column); i >= 0 {
			f.row.remove(i) // it was another name for the field
		}
	}
	for _, m := range moves {
		if m.value != nil && !f.row.replace(m.field, m.value) {
			f.row.add(m.field, m.value)
		}
	}
}

// key returns the values of the Keys columns, or nil if the row has none of them.
func (f *fitter) key() (key []byte) {
	for _, column := range f.Keys {
		if text, _ := textOf(f.row.find(strings.TrimSpace(column))); text != "" { // any other value only spreads the rows less
			if key != nil {
				key = append(key, '|')
			}
			key = append(key, text...)
		}
	}
	return key
}

func (f *fitter) spell(written jx.Raw, t time.Time) jx.Raw {
	switch f.Times {
	case AsWritten:
		text, _ := textOf(written) // it has been read as a time
		if alone, err := instant.Parse(text, f.Zone); err == nil && alone.Equal(t) {
			return written
		}
	case Unix:
		if written.Type() == jx.Number {
			return written
		}
		return strconv.AppendInt(nil, t.UnixMilli(), 10)
	}
	return append(t.UTC().AppendFormat([]byte{'"'}, time.RFC3339Nano), '"')
}

// lift moves the columns that are parts of a Kafka message out of the payload.
func (f *fitter) lift(row *Row) error {
	for i := 0; i < len(f.row.members); i++ {
		m := f.row.members[i]
		if !bytes.HasPrefix(m.key, []byte("kafka.")) || feed.InPayload(string(m.key)) {
			continue
		}
		text, err := textOf(m.value)
		if err != nil {
			return inColumn(string(m.key), err)
		}
		switch name, isHeader := strings.CutPrefix(string(m.key), feed.HeaderPrefix); {
		case !isHeader && m.value.Type() == jx.Null:
			row.Key = nil
		case !isHeader:
			row.Key = []byte(text)
		case m.value.Type() != jx.Null:
			row.Headers = row.Headers.With(name, []byte(text))
		}
		f.row.remove(i)
		i--
	}
	return nil
}
