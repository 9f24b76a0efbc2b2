package format

import (
	"strconv"
	"sync"
)

// isLiteral reports whether a CSV cell is true, false or a number, as JSON spells them. So 007 stays a string.
func isLiteral(text []byte) bool {
	if string(text) == "true" || string(text) == "false" {
		return true
	}
	at := 0
	skip := func(a, b byte) bool {
		found := at < len(text) && (text[at] == a || text[at] == b)
		if found {
			at++
		}
		return found
	}
	digits := func() bool {
		from := at
		for at < len(text) && text[at]-'0' <= 9 {
			at++
		}
		return at > from
	}
	if skip('-', '-'); !skip('0', '0') && !digits() || skip('.', '.') && !digits() {
		return false
	}
	if skip('e', 'E') {
		if skip('+', '-'); !digits() {
			return false
		}
	}
	return at == len(text)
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
