package decimal

import (
	"math"
	"math/bits"
)

// The operations of expressions. Each takes null as 0.

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	if d.wide != nil || d.units == math.MinInt64 {
		return fromWide(d.toWide().Neg())
	}
	return Decimal{units: -d.units, scale: d.scale, valid: true}
}

// Abs returns d without its sign.
func (d Decimal) Abs() Decimal { return d.Max(d.Neg()) }

// Mul returns d × e.
func (d Decimal) Mul(e Decimal) Decimal {
	if d.wide == nil && e.wide == nil && int(d.scale)+int(e.scale) <= maxDigits {
		if hi, lo := bits.Mul64(magnitude(d.units), magnitude(e.units)); hi == 0 && lo <= math.MaxInt64 {
			return Decimal{units: d.units * e.units, scale: d.scale + e.scale, valid: true}
		}
	}
	return fromWide(d.toWide().Mul(e.toWide()))
}

// Quo returns d / e, rounded half away from zero to 18 decimal places. It is null when e is 0.
func (d Decimal) Quo(e Decimal) Decimal {
	if e.isZero() {
		return Decimal{}
	}
	// A quotient that ends soon, as that of cents / 100 does, stays in an int64.
	a, b, ok := align(d, e)
	for scale := uint8(0); ok && scale <= quotientScale && a != math.MinInt64; scale++ {
		if a%b == 0 {
			return Decimal{units: a / b, scale: scale, valid: true}
		}
		a, ok = shift(a, 1)
	}
	return fromWide(d.toWide().DivRound(e.toWide(), quotientScale))
}

// Rem returns what is left of d after a whole number of e, with the sign of d. It is null when e is 0.
func (d Decimal) Rem(e Decimal) Decimal {
	if e.isZero() {
		return Decimal{}
	}
	if a, b, ok := align(d, e); ok {
		return Decimal{units: a % b, scale: max(d.scale, e.scale), valid: true}
	}
	_, rest := d.toWide().QuoRem(e.toWide(), 0)
	return fromWide(rest)
}

// Truncate returns d without its fraction.
func (d Decimal) Truncate() Decimal { return d.Sub(d.Rem(New(1))) }

// Round returns d rounded half away from zero to a number of decimal places, which may be negative.
func (d Decimal) Round(places int8) Decimal {
	if d.wide == nil && int(d.scale) <= int(places) {
		return d.OrZero()
	}
	return fromWide(d.toWide().Round(int32(places)))
}

// Int64 returns d if it is a whole number that fits.
func (d Decimal) Int64() (n int64, ok bool) {
	if a, one, ok := align(d, New(1)); ok {
		return a / one, a%one == 0
	}
	whole := d.toWide().BigInt()
	return whole.Int64(), whole.IsInt64() && d.toWide().IsInteger()
}

// Width is about the number of digits that d is held in, or 0 if it is held in an int64. Arithmetic costs in
// proportion.
func (d Decimal) Width() int {
	if d.wide == nil {
		return 0
	}
	digits, exponent := d.wide.NumDigits(), int(d.wide.Exponent())
	return max(digits, digits+exponent, -exponent)
}

func (d Decimal) isZero() bool { return d.Compare(Decimal{}) == 0 }

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }
