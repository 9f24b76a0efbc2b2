package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format/spell"
)

// maxCells bounds a row, whose empty cells take far more room as JSON.
const maxCells = 10_000

// csvReader reads a payload of one row, or of a header and one row. It splits cells itself, since encoding/csv
// allocates for each payload and does not tell which cells were quoted.
type csvReader struct {
	separator []byte
	columns   layout
	// header is the last header line seen, and headed its layout.
	header  []byte
	headed  layout
	cells   []cell
	unknown []string
}

// layout is the names of a row's cells.
type layout struct {
	names, unknown []string
	keys           [][]byte // per name, the JSON that comes before its value
}

type cell struct {
	text   []byte // within any quotes, and with its own still doubled
	quoted bool
}

func (c cell) unquoted() []byte {
	if c.quoted && bytes.IndexByte(c.text, '"') >= 0 {
		return bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`))
	}
	return c.text
}

func newCSVReader(f feed.Format) (*csvReader, error) {
	separator := cmp.Or(f.Separator, ",")
	if utf8.RuneCountInString(separator) != 1 || strings.ContainsAny(separator, "\"\r\n") {
		return nil, fmt.Errorf("separator must be one character, and no quote or line end, not %q", separator)
	}
	return &csvReader{separator: []byte(separator), columns: layoutOf(f.Columns)}, nil
}

func layoutOf(names []string) layout {
	l := layout{names: names}
	for i, name := range names {
		var key jx.Writer
		if i > 0 {
			key.Comma()
		}
		key.FieldStart(name)
		l.keys = append(l.keys, key.Buf)
	}
	return l
}

func (r *csvReader) Read(dst, payload []byte) (json []byte, unknown []string, err error) {
	if payload = bytes.TrimRight(bytes.TrimPrefix(payload, byteOrderMark), "\r\n"); len(payload) == 0 {
		return nil, nil, errors.New("there is no row")
	}
	if !utf8.Valid(payload) {
		return nil, nil, errors.New("not UTF-8 text")
	}
	l := &r.columns
	rest, err := r.split(payload)
	switch {
	case err != nil:
	case len(rest) > 0:
		r.learn(payload[:len(payload)-len(rest)])
		l = &r.headed
		if rest, err = r.split(rest); len(rest) > 0 {
			err = errors.New("there is more than a header and one row")
		}
	case len(l.names) == 0:
		err = errors.New("the row has no header, and the feed no `columns`")
	}
	if err != nil {
		return nil, nil, err
	}
	if len(r.cells) < len(l.names) {
		return nil, nil, fmt.Errorf("the row ends before column %.40q, with %q as `separator`", l.names[len(r.cells)], r.separator)
	}
	dst = append(dst, '{')
	for i, key := range l.keys {
		dst = append(dst, key...)
		switch c := r.cells[i]; {
		case len(c.text) == 0:
			dst = append(dst, "null"...)
		case !c.quoted && isLiteral(c.text):
			dst = append(dst, c.text...)
		default:
			dst, _ = spell.String(dst, c.unquoted()) // it is UTF-8
		}
	}
	r.unknown = append(r.unknown[:0], l.unknown...)
	for i := len(l.names); i < len(r.cells); i++ {
		r.unknown = append(r.unknown, extraColumn(i))
	}
	return append(dst, '}'), r.unknown, nil
}

// split reads the cells of one row, and returns what follows its line end.
func (r *csvReader) split(text []byte) (rest []byte, err error) {
	for r.cells = r.cells[:0]; len(r.cells) < maxCells; text = text[len(r.separator):] {
		c, end := cell{quoted: len(text) > 0 && text[0] == '"'}, 0
		if c.quoted {
			for end < len(text) && text[end] == '"' { // a doubled quote closes and opens again
				n := bytes.IndexByte(text[end+1:], '"')
				if n < 0 {
					return nil, fmt.Errorf("cell %d has no closing quote", len(r.cells)+1)
				}
				end += n + 2
			}
			c.text, text = text[1:end-1], text[end:]
		} else {
			for first := r.separator[0]; end < len(text); end++ {
				if b := text[end]; b == '\n' || b == first && bytes.HasPrefix(text[end:], r.separator) {
					break
				}
			}
			if end < len(text) && end > 0 && text[end] == '\n' && text[end-1] == '\r' {
				end--
			}
			c.text, text = text[:end], text[end:]
		}
		if r.cells = append(r.cells, c); len(text) == 0 {
			return nil, nil
		}
		if !bytes.HasPrefix(text, r.separator) {
			if rest = bytes.TrimLeft(text, "\r\n"); len(rest) == len(text) {
				return nil, fmt.Errorf("text follows the closing quote of cell %d", len(r.cells))
			}
			return rest, nil
		}
	}
	return nil, fmt.Errorf("the row has over %d cells", maxCells)
}

// learn takes the cells in hand as a header. A name that is one of the feed's columns in another letter case is that column.
func (r *csvReader) learn(line []byte) {
	if bytes.Equal(line, r.header) {
		return
	}
	var names, unknown []string
	for _, c := range r.cells {
		name := strings.TrimSpace(string(c.unquoted()))
		if at := columnOf(r.columns.names, name); at >= 0 {
			name = r.columns.names[at]
		} else if len(r.columns.names) > 0 {
			unknown = append(unknown, name)
		}
		names = append(names, name)
	}
	r.header, r.headed = append(r.header[:0], line...), layoutOf(names)
	r.headed.unknown = unknown
}
