package cli

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/decimal"
)

type format string

const (
	formatText format = "text"
	formatJSON format = "json"
	formatCSV  format = "csv"
)

// tableRows is how many rows of a text table are aligned at once, so that a long listing streams.
const tableRows = 1000

// errEnough ends a listing that has reached its limit.
var errEnough = errors.New("the limit is reached")

// row is one result. Its JSON form is its fields, and its CSV form has the same columns.
type row interface {
	// cells returns its text form.
	cells() []cell
}

type cell struct{ name, text string }

// listing prints rows in the chosen format.
type listing[R row] struct {
	*app
	limit, rows uint
	table       *tabwriter.Writer
	header      []string
	csv         *csv.Writer
}

// list prints the rows that body adds. A limit of 0 is none. If there is no row, the text form says so with none.
func list[R row](a *app, limit uint, none string, body func(*listing[R]) error) error {
	l := &listing[R]{app: a, limit: limit, table: newTable(a), csv: csv.NewWriter(a.out)}
	err := body(l)
	if errors.Is(err, errEnough) {
		err = nil
	}
	if err == nil && l.rows == 0 && a.Format == formatText {
		a.printf("%s\n", none)
	}
	if err == nil && l.rows == 0 && a.Format == formatCSV {
		names, _ := csvFields(*new(R))
		err = l.csv.Write(names)
	}
	l.csv.Flush()
	return errors.Join(err, l.table.Flush())
}

func newTable(a *app) *tabwriter.Writer { return tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0) }

func (l *listing[R]) add(r R) (err error) {
	switch l.rows++; l.Format {
	case formatJSON:
		encoder := json.NewEncoder(l.out)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(r)
	case formatCSV:
		names, values := csvFields(r)
		if l.rows == 1 {
			err = l.csv.Write(names)
		}
		err = errors.Join(err, l.csv.Write(values))
	default:
		err = l.addText(r.cells())
	}
	if err == nil && l.rows == l.limit {
		return errEnough
	}
	return err
}

// addText starts a new table whenever the columns change, as they do between feeds.
func (l *listing[R]) addText(cells []cell) error {
	var names, texts []string
	for _, c := range cells {
		names, texts = append(names, printable(c.name)), append(texts, printable(c.text))
	}
	lines := strings.Join(texts, "\t") + "\n"
	if changed := !slices.Equal(names, l.header); changed || l.rows%tableRows == 0 {
		lines = strings.Join(names, "\t") + "\n" + lines
		if l.header != nil {
			lines = "\n" + lines
		}
		if l.header = names; l.table.Flush() != nil {
			return l.out.Flush()
		}
	}
	_, err := l.table.Write([]byte(lines))
	return err
}

// csvFields returns the fields of a row's JSON form. An object or a list stays JSON, in one cell.
func csvFields[R row](r R) (names, values []string) {
	text, _ := json.Marshal(r) // rows hold only what marshals
	_ = jx.DecodeBytes(text).Obj(func(d *jx.Decoder, name string) (err error) {
		var value string
		if kind := d.Next(); kind == jx.String {
			value, err = d.Str()
		} else if raw, rawErr := d.Raw(); kind != jx.Null {
			value, err = raw.String(), rawErr
		}
		names, values = append(names, name), append(values, inert(value))
		return err
	})
	return names, values
}

// inert keeps a spreadsheet from running text as a formula.
func inert(value string) string {
	if _, err := decimal.Parse([]byte(value)); err != nil && value != "" && strings.ContainsRune("=+-@\t\r", rune(value[0])) {
		return "'" + value
	}
	return value
}

// printable keeps a terminal from acting on text.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	return strconv.QuoteToGraphic(text)
}
