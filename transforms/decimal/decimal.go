// Package decimal is the exact arithmetic of measures.
//
// Numbers that fit 18 digits are added in an int64, with no allocation. The rest go to shopspring/decimal.
package decimal

import (
	"cmp"
	"math"
	"math/bits"

	wide "github.com/shopspring/decimal"
)

// Decimal is an exact number. The zero value is null, which Add, Min and Max pass over.
type Decimal struct {
	units int64 // the number is units / 10^scale, unless wide is set
	scale uint8
	valid bool
	wide  *wide.Decimal
}

const (
	maxDigits = 18 // any number of this many digits fits an int64
	// quotientScale is the number of decimal places that a quotient keeps.
	quotientScale = 18
)

// New returns the integer n.
func New(n int64) Decimal { return Decimal{units: n, valid: true} }

func fromWide(w wide.Decimal) Decimal { return Decimal{valid: true, wide: &w} }

func (d Decimal) toWide() wide.Decimal {
	if d.wide != nil {
		return *d.wide
	}
	return wide.New(d.units, -int32(d.scale))
}

// IsNull reports whether d holds no number.
func (d Decimal) IsNull() bool { return !d.valid }

// OrZero returns d, or 0 if d is null.
func (d Decimal) OrZero() Decimal { return d.Add(New(0)) }

// Add returns d + e.
func (d Decimal) Add(e Decimal) Decimal {
	if !d.valid {
		return e
	}
	if !e.valid {
		return d
	}
	if a, b, ok := align(d, e); ok {
		if sum := a + b; (sum > a) == (b > 0) {
			return Decimal{units: sum, scale: max(d.scale, e.scale), valid: true}
		}
	}
	return fromWide(d.toWide().Add(e.toWide()))
}

// Sub returns d - e, with null taken as 0.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Div returns d / n, rounded half away from zero to 18 decimal places. It is null when n is 0.
func (d Decimal) Div(n int64) Decimal { return d.Quo(New(n)) }

// Min returns the lower of d and e.
func (d Decimal) Min(e Decimal) Decimal {
	if !d.valid || e.valid && e.Compare(d) < 0 {
		return e
	}
	return d
}

// Max returns the higher of d and e.
func (d Decimal) Max(e Decimal) Decimal {
	if !d.valid || e.valid && e.Compare(d) > 0 {
		return e
	}
	return d
}

// Equal reports whether d and e are the same number, or both null.
func (d Decimal) Equal(e Decimal) bool { return d.valid == e.valid && d.Compare(e) == 0 }

// Float returns the nearest float64. It serves ratios, never totals.
func (d Decimal) Float() float64 { return d.toWide().InexactFloat64() }

// Compare orders d and e, with null taken as 0.
func (d Decimal) Compare(e Decimal) int {
	if a, b, ok := align(d, e); ok {
		return cmp.Compare(a, b)
	}
	return d.toWide().Cmp(e.toWide())
}

// align returns the units of d and e at the finer of their scales, if both fit an int64 there.
func align(d, e Decimal) (a, b int64, ok bool) {
	switch {
	case d.wide != nil || e.wide != nil:
		return 0, 0, false
	case d.scale < e.scale:
		a, ok = shift(d.units, e.scale-d.scale)
		return a, e.units, ok
	default:
		b, ok = shift(e.units, d.scale-e.scale)
		return d.units, b, ok
	}
}

// shift returns units * 10^places, if that fits.
func shift(units int64, places uint8) (int64, bool) {
	for range places {
		if hi, lo := bits.Mul64(magnitude(units), 10); hi != 0 || lo > math.MaxInt64 {
			return 0, false
		}
		units *= 10
	}
	return units, true
}
