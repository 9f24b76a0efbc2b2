package decimal

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	wide "github.com/shopspring/decimal"
)

// The limits of Parse. They admit every float64, and keep 1e999999999 from becoming a gigabyte of digits.
const (
	MaxLength   = 400
	MaxExponent = 400
)

var (
	// ErrSyntax occurs when text is not a decimal number.
	ErrSyntax = errors.New("not a number")
	// ErrRange occurs when a number is over MaxLength or MaxExponent.
	ErrRange = fmt.Errorf("a number of over %d characters, or with an exponent beyond ±%d", MaxLength, MaxExponent)

	syntax = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
)

// Parse reads a number as JSON writes it. A plus sign, leading zeros and a bare point are allowed too.
func Parse(text []byte) (Decimal, error) {
	if d, ok := parseShort(text); ok {
		return d, nil
	}
	if len(text) > MaxLength {
		return Decimal{}, ErrRange
	}
	if !syntax.Match(text) {
		return Decimal{}, ErrSyntax
	}
	w, err := wide.NewFromString(string(text))
	if err != nil || w.Exponent() > MaxExponent || w.Exponent() < -MaxExponent {
		return Decimal{}, ErrRange
	}
	return fromWide(w), nil
}

func parseShort(text []byte) (Decimal, bool) {
	d := Decimal{valid: true}
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	digits, point := 0, false
	for _, c := range text {
		switch {
		case c == '.' && !point:
			point = true
		case c < '0' || c > '9' || digits == maxDigits:
			return d, false
		default:
			d.units = d.units*10 + int64(c-'0')
			digits++
			if point {
				d.scale++
			}
		}
	}
	if negative {
		d.units = -d.units
	}
	return d, digits > 0
}

// String writes d with no exponent and no trailing zeros, so equal numbers read the same. Null is empty.
func (d Decimal) String() string {
	if !d.valid {
		return ""
	}
	return d.toWide().String()
}

// MarshalJSON writes d as a string, which no JSON reader rounds, or as null.
func (d Decimal) MarshalJSON() ([]byte, error) {
	if !d.valid {
		return []byte("null"), nil
	}
	return []byte(`"` + d.String() + `"`), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Decimal) UnmarshalJSON(data []byte) (err error) {
	if *d = (Decimal{}); string(data) != "null" {
		*d, err = parsePlain(bytes.Trim(data, `"`))
	}
	return err
}

// parsePlain reads what String wrote. A sum may be longer than Parse allows, but it has no exponent, so a number
// in a damaged store cannot grow beyond its text.
func parsePlain(text []byte) (Decimal, error) {
	if d, ok := parseShort(text); ok {
		return d, nil
	}
	if bytes.ContainsAny(text, "eE") || !syntax.Match(text) {
		return Decimal{}, ErrSyntax
	}
	w, err := wide.NewFromString(string(text))
	return fromWide(w), err
}
