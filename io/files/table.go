package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A table is one pass over the rows of a file.
type table interface {
	// next moves to the next row and returns its line, or io.EOF.
	next() (line int, err error)
	// value returns the row's text in a column, "" for null, or errNoColumn.
	value(column string) (string, error)
	// columns returns the names that value would find.
	columns() []string
	// payload returns the row as a new JSON object.
	payload() ([]byte, error)
}

var (
	errNoColumn = errors.New("no such column")
	errNotUTF8  = errors.New("the text is not UTF-8: save the file as UTF-8")
)

// jsonStart looks past comments and code fences, so that they are refused as
// JSON and not misread as CSV, and leaves a header like [Time],[Value] to CSV.
var jsonStart = regexp.MustCompile(`\A(\s*(//|/\*|#|` + "```" + `).*\n)*\s*(\{|\[\s*([-\d{"\[\]]|\z))`)

// foreign names, by their first bytes, the formats often mistaken for rows.
var foreign = map[string]string{
	"PK\x03\x04":       "a zip archive or an Excel workbook",
	"\xD0\xCF\x11\xE0": "an Excel workbook",
	"ARROW1\x00":       "Arrow",
	"SQLite format 3":  "a SQLite database",
	"<?xml":            "XML",
}

func (f *File) table(o Options) (table, error) {
	if f.binaryRows != nil {
		return f.newBinaryTable(f.binaryRows), nil
	}
	raw, err := f.Raw()
	if err != nil {
		return nil, err
	}
	text := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), formatSearch)
	head, err := peek(text, formatSearch)
	if err != nil {
		return nil, err
	}
	for magic, format := range foreign {
		if bytes.HasPrefix(head, []byte(magic)) {
			return nil, fmt.Errorf("the file is %s: export it as CSV or JSON", format)
		}
	}
	if jsonStart.Match(head) {
		return &jsonTable{objects: objects{r: text, line: 1}}, nil
	}
	if bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		text = bufio.NewReaderSize(macLines{text}, formatSearch)
	}
	return f.newCSVTable(text, o)
}

// values yields one column, for a survey. It stops quietly at a fault, which
// the pass that asked for the survey reports when it gets there.
func (f *File) values(o Options, column string) iter.Seq[string] {
	return func(yield func(string) bool) {
		t, err := f.table(o)
		for err == nil {
			if _, err = t.next(); err != nil {
				return
			}
			if text, err := t.value(column); err == nil && !yield(text) {
				return
			}
		}
	}
}

// macLines turns the line ends of Excel's "CSV (Macintosh)" into ones that
// encoding/csv knows.
type macLines struct{ r io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

func missingColumn(c role, found []string) error {
	list := fmt.Sprintf("%.60q", found[:min(len(found), listedColumns)])
	if len(found) > listedColumns {
		list += fmt.Sprintf(" and %d more", len(found)-listedColumns)
	}
	return fmt.Errorf("no column %q among %s: name one with %s", c.column, list, c.flag)
}

func inColumn(column string, err error) error { return fmt.Errorf("column %.60q: %w", column, err) }

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }
