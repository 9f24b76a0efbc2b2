package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/feed"
)

// row is a JSON object as CSV. A nested object's fields have dotted names, and an array is a cell of JSON.
type row struct {
	separator []byte
	names     []string
	// fixed is whether names are the feed's columns, and not a header to write.
	fixed bool
	cells [][]byte
}

// maxNesting bounds the objects within objects that are flattened. Deeper ones are cells of JSON.
const maxNesting = 32

func csvEncoder(f feed.Format) (encoder, error) {
	reader, err := newCSVReader(f)
	if err != nil {
		return nil, err
	}
	return func(dst, json []byte) ([]byte, error) {
		r := row{separator: reader.separator, names: f.Columns, fixed: len(f.Columns) > 0, cells: make([][]byte, len(f.Columns))}
		if err := r.flatten(json, "", 0); err != nil {
			return nil, err
		}
		if len(r.cells) == 0 {
			return nil, errors.New("there is no field to write")
		}
		if !r.fixed {
			header := make([][]byte, len(r.names))
			for i, name := range r.names {
				header[i] = r.quote([]byte(name))
			}
			dst = append(r.join(dst, header), '\n')
		}
		return r.join(dst, r.cells), nil
	}, nil
}

func (r *row) flatten(object []byte, prefix string, depth int) error {
	return jx.DecodeBytes(object).Obj(func(d *jx.Decoder, key string) error {
		name, kind := prefix+key, d.Next()
		value, err := d.Raw()
		if err != nil {
			return err
		}
		at := -1
		if r.fixed {
			at = columnOf(r.names, name)
		}
		switch {
		case at < 0 && kind == jx.Object && depth < maxNesting:
			return r.flatten(value, name+".", depth+1)
		case at < 0 && r.fixed && kind == jx.Null:
			return nil
		case at < 0 && r.fixed:
			return fmt.Errorf("field %.80s is not one of the feed's `columns`", name)
		case at < 0 && len(r.cells) == maxCells:
			return fmt.Errorf("there are over %d fields", maxCells)
		case at < 0:
			at, r.names, r.cells = len(r.cells), append(r.names, name), append(r.cells, nil)
		}
		if r.cells[at] = scalar(value); kind != jx.Number && kind != jx.Bool || bytes.Contains(value, r.separator) {
			r.cells[at] = r.quote(r.cells[at])
		}
		return nil
	})
}

// columnOf returns the index of the column that has a name, or else has it in another letter case, or -1.
func columnOf(columns []string, name string) int {
	if at := slices.Index(columns, name); at >= 0 {
		return at
	}
	return slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
}

// quote makes text a cell that is read as that string.
func (r *row) quote(text []byte) []byte {
	if !isLiteral(text) && !bytes.ContainsAny(text, "\"\r\n\uFEFF") && !bytes.Contains(text, r.separator) {
		return text
	}
	return slices.Concat([]byte(`"`), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`)), []byte(`"`))
}

func (r *row) join(dst []byte, cells [][]byte) []byte {
	if len(cells) == 1 && len(cells[0]) == 0 { // an empty line is no row
		return append(dst, `""`...)
	}
	return append(dst, bytes.Join(cells, r.separator)...)
}
