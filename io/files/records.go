package files

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// records reads the rows of a CSV that are not blank, as trimmed cells.
type records struct {
	csv     *csv.Reader
	guard   *guard
	skipped int // lines above the header, which csv never saw
	line    int // of the last row read
}

func newRecords(r io.Reader, separator rune, skipped int) *records {
	g := &guard{r: r, separator: []byte(string(separator))}
	return &records{csv: newCSVReader(bufio.NewReaderSize(g, bufferSize), separator), guard: g, skipped: skipped, line: skipped}
}

// read returns cells that are valid until the next call, or io.EOF.
func (r *records) read() ([]string, error) {
	for {
		r.guard.limit, r.guard.separators = r.csv.InputOffset()+maxRow+int64(len("\r\n")), 0
		cells, err := r.csv.Read()
		if err != nil {
			return nil, r.explain(cells, err)
		}
		r.locate()
		blank := true
		for i, cell := range cells {
			if !utf8.ValidString(cell) {
				return nil, atLine(r.line, errNotUTF8)
			}
			cells[i] = strings.TrimSpace(cell)
			blank = blank && cells[i] == ""
		}
		if !blank {
			return cells, nil
		}
	}
}

func (r *records) locate() {
	line, _ := r.csv.FieldPos(0)
	r.line = r.skipped + line
}

func (r *records) explain(partial []string, err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is input that was cut short
		return err
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return atLine(r.skipped+syntax.StartLine, fmt.Errorf("%w: put the cell in quotes, and double each quote inside it", syntax.Err))
	}
	if len(partial) == 0 {
		return atLine(r.line+1, err)
	}
	r.locate()
	return atLine(r.line, err)
}

// A guard stops encoding/csv, which would buffer a row of any size.
type guard struct {
	r             io.Reader
	separator     []byte
	offset, limit int64
	separators    int
}

func (g *guard) Read(p []byte) (int, error) {
	if g.offset >= g.limit {
		return 0, errTooLong
	}
	if g.separators > maxSeparators {
		return 0, errTooWide
	}
	n, err := g.r.Read(p[:min(int64(len(p)), g.limit-g.offset)])
	g.offset += int64(n)
	g.separators += bytes.Count(p[:n], g.separator)
	return n, err
}
