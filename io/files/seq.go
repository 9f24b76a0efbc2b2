package files

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// seqSpelling keeps the exponent small, so that expanding it is cheap.
var seqSpelling = regexp.MustCompile(`^\+?\d{1,30}([.,]\d{0,30})?([eE][+-]?\d{1,2})?$`)

// maybeThousands matches 12.000, which is twelve or twelve thousand.
var maybeThousands = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

// spreadsheetDigits is the most that a spreadsheet shows before it rounds a
// number to a form like 1.23457E+11.
const spreadsheetDigits = 11

// parseSeq reads an unsigned integer, which may be written 12.0 or 1.2e1.
func parseSeq(text string) (uint64, error) {
	if seq, err := strconv.ParseUint(text, 10, 64); err == nil {
		return seq, nil
	}
	if maybeThousands.MatchString(text) {
		return 0, fmt.Errorf("%q may have a thousands separator: export the column as plain digits", text)
	}
	if seqSpelling.MatchString(text) {
		d, err := decimal.NewFromString(strings.Replace(text, ",", ".", 1))
		if n := d.BigInt(); err == nil && d.IsInteger() && n.IsUint64() {
			if d.Exponent() > 0 && len(n.String()) > spreadsheetDigits {
				return 0, fmt.Errorf("%q may be rounded: export the column with all its digits", text)
			}
			return n.Uint64(), nil
		}
	}
	return 0, fmt.Errorf("%.60q is not a whole number from 0 to 2^64-1", text)
}
