package files

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/plumbline/plumbline/transforms/topic"
)

// Options say which columns to read, and how. Names match ignoring case and
// surrounding space.
type Options struct {
	// Source, Seq and Time name the columns behind those fields of a Row; ""
	// leaves the field zero. In JSON a dotted name is a literal key, or else a
	// nested path.
	Source, Seq, Time string
	// Into names the fields that the payload must have them in. Any may be "".
	Into struct{ Source, Seq, Time string }
	// Times says how the time is spelled there.
	Times TimeSpelling
	// Required are further columns that every row must fill.
	Required []string
	// Excused, unless nil, may let a row pass whose source, seq, time or required columns are bad.
	Excused func(*Row) bool
	// Keys are the columns behind the Key of a row that has no kafka.key.
	Keys []string
	// Fields are the fields that the feed names. A column or a key that matches
	// one is written in the feed's spelling.
	Fields []string
	// Numbers are the Fields that are measured. In CSV their cells become plain
	// decimals, and NA and its kin become null.
	Numbers []string
	// Zone reads times that have no offset. The default is UTC.
	Zone *time.Location
	// DateOrder is "dmy" or "mdy". By default the column's values must prove it.
	DateOrder string
	// Decimal is "point" or "comma". By default each column's values must prove it.
	Decimal string
}

// A Row is one event. Its Payload is a JSON object, which the caller may keep.
type Row struct {
	Line    int // where the row starts, from 1
	Source  string
	Seq     uint64
	Time    time.Time
	Payload []byte
	// Key and Headers hold the columns kafka.key and kafka.headers.NAME, which the payload then lacks.
	Key     []byte
	Headers topic.Headers
	// Excused is set if Options.Excused let the row pass. Its Source, Seq and Time then mean nothing.
	Excused bool
}

// Rows yields the file's rows from the start, each time it is ranged over. It
// ends at the first error, which is one line that does not name the file.
func (f *File) Rows(o Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		r, err := f.newRowReader(o)
		for err == nil {
			var row Row
			if row, err = r.read(); err == nil && !yield(row, nil) {
				return
			}
		}
		if err != io.EOF { //nolint:errorlint // a wrapped EOF is input that was cut short
			yield(Row{}, err)
		}
	}
}

// A role is a column that fills a field of a Row, and the flag that names it.
type role struct{ column, flag string }

func (o Options) roles() (source, seq, at role) {
	return role{o.Source, "--source"}, role{o.Seq, "--seq"}, role{o.Time, "--time"}
}

// names lists every column that the options mention.
func (o Options) names() []string {
	names := slices.Concat([]string{o.Source, o.Seq, o.Time}, o.Required, o.Keys, o.Fields, o.Numbers)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

type rowReader struct {
	table           table
	source, seq, at role
	times           timeColumn
	fitter
}

func (f *File) newRowReader(o Options) (*rowReader, error) {
	order, ok := dateOrders[o.DateOrder]
	if !ok {
		return nil, fmt.Errorf("--date-order is %q: use dmy or mdy", o.DateOrder)
	}
	if _, ok := decimalMarks[o.Decimal]; !ok {
		return nil, fmt.Errorf("--decimal is %q: use point or comma", o.Decimal)
	}
	t, err := f.table(o)
	if err != nil {
		return nil, err
	}
	r := &rowReader{table: t, times: timeColumn{file: f, options: o, order: order}, fitter: newFitter(o)}
	r.source, r.seq, r.at = o.roles()
	return r, nil
}

func (r *rowReader) read() (row Row, err error) {
	if row.Line, err = r.table.next(); err != nil {
		return row, err
	}
	fault := r.identify(&row)
	if fault != nil && r.Excused == nil {
		return row, atLine(row.Line, fault)
	}
	row.Excused = fault != nil
	if row.Payload, err = r.table.payload(); err == nil {
		err = r.fit(&row)
	}
	if err == nil && row.Excused && !r.Excused(&row) {
		err = fault
	}
	if err != nil {
		return row, atLine(row.Line, err)
	}
	return row, nil
}

func (r *rowReader) identify(row *Row) (err error) {
	row.Source, err = field(r.table, r.source, asText)
	if err == nil {
		row.Seq, err = field(r.table, r.seq, parseSeq)
	}
	if err == nil {
		row.Time, err = field(r.table, r.at, r.times.parse)
	}
	for i := 0; i < len(r.Required) && err == nil; i++ {
		_, err = field(r.table, role{r.Required[i], "fields.id in the config"}, asText)
	}
	return err
}

func asText(text string) (string, error) { return text, nil }

// field parses the current row's value for a role, if the role is wanted.
func field[T string | uint64 | time.Time](t table, c role, parse func(string) (T, error)) (value T, err error) {
	if c.column == "" {
		return value, nil
	}
	text, err := t.value(c.column)
	switch {
	case errors.Is(err, errNoColumn):
		return value, missingColumn(c, t.columns())
	case err == nil && text == "":
		err = errors.New("the value is empty")
	case err == nil:
		value, err = parse(text)
	}
	if err != nil {
		return value, inColumn(c.column, err)
	}
	return value, nil
}
