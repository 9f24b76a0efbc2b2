package files

import (
	"fmt"
	"io"
	"iter"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/format/avro"
)

// avroRows yields the records of an Avro container.
func (f *File) avroRows(yield func([]byte, error) bool) {
	raw, err := f.Raw()
	if err != nil {
		yield(nil, err)
		return
	}
	for record, err := range new(avro.Containers).Records(raw) {
		if !yield(record.JSON, err) {
			return
		}
	}
}

// A binaryTable reads the rows that a binary format yields as JSON. A row's line is its number.
type binaryTable struct {
	jsonTable
	pull func() ([]byte, error, bool)
	line int
}

func (f *File) newBinaryTable(rows iter.Seq2[[]byte, error]) *binaryTable {
	pull, stop := iter.Pull2(rows)
	f.stops = append(f.stops, stop)
	return &binaryTable{pull: pull}
}

func (t *binaryTable) next() (int, error) {
	row, err, ok := t.pull()
	t.line++
	switch {
	case !ok:
		return 0, io.EOF
	case err != nil:
	case len(row) > maxRow:
		err = errLargeRow
	case jx.Raw(row).Type() != jx.Object:
		err = fmt.Errorf("a row must be a record, not %.40s", row)
	default:
		t.text.Reset()
		t.text.Write(row)
		err = t.row.reset(t.text.Bytes())
	}
	if err != nil {
		return 0, fmt.Errorf("row %d: %w", t.line, err)
	}
	return t.line, nil
}
