package spell

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// maxUnscaled is how many bytes decimal.MaxLength digits take.
const maxUnscaled = 167

// ErrDecimal occurs when a decimal is too large to write out.
var ErrDecimal = fmt.Errorf("a decimal of over %d digits, or with a scale beyond ±%d", decimal.MaxLength, decimal.MaxExponent)

// Decimal appends unscaled × 10^-scale exactly, with no exponent and no zeros
// at the end of its fraction. Unscaled is big-endian two's complement.
func Decimal(dst, unscaled []byte, scale int64) ([]byte, error) {
	for len(unscaled) > 8 && int8(unscaled[0]) == int8(unscaled[1])>>7 {
		unscaled = unscaled[1:] // it only repeats the sign
	}
	if len(unscaled) > maxUnscaled || scale > decimal.MaxExponent || scale < -decimal.MaxExponent {
		return dst, ErrDecimal
	}
	start := len(dst)
	dst = appendInteger(dst, unscaled)
	switch dst[start] {
	case '0':
		return dst, nil
	case '-':
		start++
	}
	for ; scale < 0; scale++ {
		dst = append(dst, '0')
	}
	for ; scale > 0 && dst[len(dst)-1] == '0'; scale-- {
		dst = dst[:len(dst)-1]
	}
	if scale == 0 {
		return dst, nil
	}
	for len(dst)-start <= int(scale) {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-int(scale), '.'), nil
}

func appendInteger(dst, b []byte) []byte {
	negative := len(b) > 0 && b[0] >= 0x80
	if len(b) > 8 {
		n := new(big.Int).SetBytes(b)
		if negative {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return n.Append(dst, 10)
	}
	var n int64
	if negative {
		n = -1
	}
	for _, c := range b {
		n = n<<8 | int64(c)
	}
	return strconv.AppendInt(dst, n, 10)
}
