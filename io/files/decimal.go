package files

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// A mark is what stands between a number's whole part and its fraction.
type mark string

const (
	noMark mark = ""
	point  mark = "point"
	comma  mark = "comma"
)

var decimalMarks = map[string]mark{"": noMark, "point": point, "comma": comma}

// spellings capture a number's sign, whole part, fraction and exponent.
var spellings = map[mark]*regexp.Regexp{
	point: spelling(`\.`, `,`),
	comma: spelling(`,`, `\.`),
}

func spelling(mark, group string) *regexp.Regexp {
	thousands := `[1-9]\d{0,2}(?:[` + group + `'’\p{Zs}]\d{3})+`
	lakhs := `[1-9]\d?(?:` + group + `\d\d)+` + group + `\d{3}`
	return regexp.MustCompile(`^([-+−]?)(\d*|` + thousands + `|` + lakhs + `)(?:` + mark + `(\d*))?([eE][-+]?\d+)?$`)
}

// maxSpelling spares the patterns a cell that is too long to be an amount.
const maxSpelling = 256

// read returns text as a JSON number, or "" if it is no number with this mark.
func (m mark) read(text string) string {
	if spell.IsNumber(text) && (m == point || !strings.Contains(text, ".")) {
		return text
	}
	if len(text) > maxSpelling {
		return ""
	}
	parts := spellings[m].FindStringSubmatch(signFirst(width.Fold.String(text)))
	if parts == nil || parts[2] == "" && parts[3] == "" {
		return ""
	}
	sign, whole, fraction, exponent := parts[1], parts[2], parts[3], parts[4]
	if sign = strings.TrimPrefix(sign, "+"); sign != "" {
		sign = "-"
	}
	if whole = strings.TrimLeft(strings.Map(onlyDigits, whole), "0"); whole == "" {
		whole = "0"
	}
	if fraction != "" {
		fraction = "." + fraction
	}
	return sign + whole + fraction + exponent
}

// signFirst respells the negatives of accounting, (12) and 12-, as -12.
func signFirst(text string) string {
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return "-" + text[1:len(text)-1]
	}
	if amount, ok := strings.CutSuffix(text, "-"); ok {
		return "-" + amount
	}
	return text
}

// markOf returns the mark that text proves by being a number with no other.
func markOf(text string) mark {
	switch asPoint, asComma := point.read(text), comma.read(text); {
	case asPoint != "" && asComma == "":
		return point
	case asPoint == "" && asComma != "":
		return comma
	}
	return noMark
}

func onlyDigits(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}
