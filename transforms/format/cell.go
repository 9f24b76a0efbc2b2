package format

import (
	"strconv"
	"sync"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// isLiteral reports whether a CSV cell is true, false or a number, as JSON spells them. So 007 stays a string.
func isLiteral(text []byte) bool {
	return string(text) == "true" || string(text) == "false" || spell.IsNumber(text)
}

var extraColumns = sync.OnceValue(func() []string {
	names := make([]string, maxCells)
	for i := range names {
		names[i] = "column " + strconv.Itoa(i+1)
	}
	return names
})

// extraColumn names a cell that has no column, as an unknown field.
func extraColumn(index int) string { return extraColumns()[index] }
