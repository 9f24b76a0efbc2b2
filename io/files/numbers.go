package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

var missingValues = []string{"NA", "N/A", "NULL", "NaN", "#N/A", "None", `\N`}

// A numberColumn reads a measured CSV column, and holds all its numbers to one
// decimal mark.
type numberColumn struct {
	file      *File
	options   Options
	name      string
	separator rune
	mark      mark
}

// json returns a cell as a JSON number or null, or "" if it is neither.
func (c *numberColumn) json(text string) (string, error) {
	if c.mark == noMark {
		if c.mark = markOf(text); c.mark == noMark {
			return c.unproved(text)
		}
	}
	if number := c.mark.read(text); number != "" {
		return number, nil
	}
	if other := markOf(text); other != noMark {
		return "", fmt.Errorf("%.60q implies a decimal %s, but the column has a decimal %s: correct the value, or --decimal", text, other, c.mark)
	}
	return nullIfMissing(text), nil
}

// unproved reads a cell that says nothing of the mark, while none is known.
func (c *numberColumn) unproved(text string) (string, error) {
	asPoint, asComma := point.read(text), comma.read(text)
	if asPoint == "" {
		return nullIfMissing(text), nil
	}
	if asPoint == asComma {
		return asPoint, nil
	}
	if c.mark = c.survey(); c.mark != noMark {
		return c.mark.read(text), nil
	}
	// Where the comma is the decimal mark, cells are parted by something else.
	if c.separator == ',' && spell.IsNumber(text) {
		return text, nil
	}
	return "", fmt.Errorf("%.60q is %s or %s: use --decimal point or comma", text, asPoint, asComma)
}

// survey returns the first mark that a value in the column proves.
func (c *numberColumn) survey() mark {
	m, done := c.file.marks[c.name]
	if done {
		return m
	}
	for text := range c.file.values(c.options, c.name) {
		if m = markOf(text); m != noMark {
			break
		}
	}
	c.file.marks[c.name] = m
	return m
}

func nullIfMissing(text string) string {
	if slices.ContainsFunc(missingValues, func(v string) bool { return strings.EqualFold(v, text) }) {
		return "null"
	}
	return ""
}
