package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// A csvTable reads delimited text that has a header.
type csvTable struct {
	records *records
	header  []string
	index   map[string]int // by the names in Options
	fields  []csvField
	cells   []string
	out     jx.Writer
}

// A csvField is how one column goes into the payload.
type csvField struct {
	key     []byte        // quoted, with its colon
	numbers *numberColumn // nil unless the column is measured
}

func (f *File) newCSVTable(text *bufio.Reader, o Options) (table, error) {
	head, err := peek(text, formatSearch)
	if err != nil {
		return nil, err
	}
	l := findLayout(head, o.names())
	t := &csvTable{records: newRecords(text, l.separator, bytes.Count(head[:l.offset], []byte("\n")))}
	if _, err := text.Discard(l.offset); err != nil {
		return nil, err
	}
	cells, err := t.records.read()
	if err != nil {
		return nil, err
	}
	if err := t.setHeader(cells, o); err != nil {
		return nil, atLine(t.records.line, err)
	}
	named := slices.Concat(o.Fields, o.Numbers)
	for _, name := range t.header {
		if i := indexOfName(named, name); i >= 0 {
			name = named[i]
		}
		var key jx.Writer
		key.FieldStart(name)
		field := csvField{key: key.Buf}
		if i := indexOfName(o.Numbers, name); i >= 0 {
			field.numbers = &numberColumn{file: f, options: o, name: o.Numbers[i], separator: l.separator, mark: decimalMarks[o.Decimal]}
		}
		t.fields = append(t.fields, field)
	}
	return t, nil
}

func (t *csvTable) setHeader(cells []string, o Options) error {
	t.header = slices.Clone(trimEmpty(cells))
	seen := map[string]int{}
	for i, name := range t.header {
		if strings.Contains(name, "\x00") {
			return errNotUTF8 // UTF-16 with no byte-order mark, or not text at all
		}
		if name == "" {
			name = fmt.Sprintf("column_%d", i+1)
			t.header[i] = name
		}
		folded := strings.ToLower(name)
		if first, ok := seen[folded]; ok {
			return fmt.Errorf("columns %d and %d are both named %.60q: rename one", first+1, i+1, name)
		}
		seen[folded] = i
	}
	t.index = map[string]int{}
	for _, name := range o.names() {
		if i := indexOfName(t.header, name); i >= 0 {
			t.index[name] = i
		}
	}
	source, seq, at := o.roles()
	for _, c := range []role{source, seq, at} {
		if _, ok := t.index[c.column]; !ok && c.column != "" {
			return missingColumn(c, t.header)
		}
	}
	if len(t.index) == 0 && slices.ContainsFunc(t.header, spell.IsNumber) {
		return errors.New("the header holds numbers, so it looks like data: add a row of column names")
	}
	return nil
}

func (t *csvTable) next() (int, error) {
	for {
		cells, err := t.records.read()
		if err != nil {
			return 0, err
		}
		line, want := t.records.line, len(t.header)
		if len(cells) < want || len(trimEmpty(cells)) > want {
			return 0, atLine(line, fmt.Errorf("the header has %d cells, but the row that starts %.60q has %d", want, cells[0], len(cells)))
		}
		// Files joined end to end repeat their header. In a lone column it may be a value.
		if t.cells = cells[:want]; want == 1 || !slices.Equal(t.cells, t.header) {
			return line, nil
		}
	}
}

func (t *csvTable) value(column string) (string, error) {
	i, ok := t.index[column]
	if !ok {
		return "", errNoColumn
	}
	return t.cells[i], nil
}

func (t *csvTable) columns() []string { return t.header }

func (t *csvTable) payload() ([]byte, error) {
	t.out.Reset()
	t.out.ObjStart()
	for i, field := range t.fields {
		if i > 0 {
			t.out.Comma()
		}
		t.out.Raw(field.key)
		if err := field.write(&t.out, t.cells[i]); err != nil {
			return nil, inColumn(t.header[i], err)
		}
	}
	t.out.ObjEnd()
	if len(t.out.Buf) > maxRow {
		return nil, errLargeRow
	}
	return bytes.Clone(t.out.Buf), nil
}

func (f csvField) write(out *jx.Writer, cell string) (err error) {
	var literal string
	switch {
	case cell == "":
		literal = "null"
	case f.numbers != nil:
		literal, err = f.numbers.json(cell)
	case spell.IsNumber(cell):
		literal = cell
	}
	if literal == "" {
		out.Str(cell)
	} else {
		out.RawStr(literal)
	}
	return err
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
