package files

import (
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// A layout says where a CSV's header starts, and what parts its cells.
type layout struct {
	separator rune
	offset    int
}

var sepLine = regexp.MustCompile(`\A"?(?i:sep)=([^"\r\n])"?[,;\t]*\r?\n`)

// findLayout tries each separator on the start of a file, and keeps the one
// that gives the best header. names are the columns that the header should have.
func findLayout(head []byte, names []string) layout {
	separators, start := ",;\t|", 0
	if match := sepLine.FindSubmatch(head); match != nil {
		separators, start = string(match[1]), len(match[0])
	}
	var best layout
	var bestScore []int
	for _, separator := range separators {
		header, score := findHeader(sample(head[start:], separator, names))
		if bestScore == nil || slices.Compare(score, bestScore) > 0 {
			best, bestScore = layout{separator, start + header.offset}, score
		}
	}
	return best
}

// A shape is what a row shows of being a header.
type shape struct {
	offset  int
	cells   int
	filled  int  // cells that are not empty
	reach   int  // cells up to the last filled one
	named   int  // wanted names among the cells
	numeric bool // some cell is a number
}

func sample(head []byte, separator rune, names []string) []shape {
	r := newCSVReader(bytes.NewReader(head), separator)
	r.LazyQuotes = true // a title is prose
	var rows []shape
	for len(rows) < headerSearch {
		row := shape{offset: int(r.InputOffset())}
		cells, err := r.Read()
		if err != nil {
			break
		}
		row.cells = len(cells)
		for i, cell := range cells {
			if cell = strings.TrimSpace(cell); cell != "" {
				row.filled++
				row.reach = i + 1
				row.numeric = row.numeric || spell.IsNumber(cell)
			}
		}
		for _, name := range names {
			if indexOfName(cells, name) >= 0 {
				row.named++
			}
		}
		if row.filled > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// findHeader picks the row with the most wanted names, or else the first that
// fills over half of the table's width. A higher score is a likelier separator.
func findHeader(rows []shape) (header shape, score []int) {
	if len(rows) == 0 {
		return shape{}, []int{}
	}
	width := usualReach(rows)
	header = rows[max(0, slices.IndexFunc(rows, func(r shape) bool { return 2*r.filled > width }))]
	for _, row := range rows {
		// A tie goes to the wider row, since a note like "Time,noon" has a name too.
		better := row.named > header.named || row.named > 0 && row.named == header.named && row.filled > header.filled
		if better && !row.numeric {
			header = row
		}
	}
	alike, worded := 0, 1
	for _, row := range rows {
		if row.cells == header.cells {
			alike++
		}
	}
	if header.numeric && header.offset > rows[0].offset {
		worded = 0
	}
	return header, []int{header.named, worded, min(header.cells, 2), alike, header.cells}
}

func usualReach(rows []shape) int {
	counts, usual := map[int]int{}, 0
	for _, row := range rows {
		if counts[row.reach]++; counts[row.reach] >= counts[usual] {
			usual = row.reach
		}
	}
	return usual
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t' && separator != ' ' // it would swallow empty cells
	return reader
}

func indexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return sameName(other, name) })
}
