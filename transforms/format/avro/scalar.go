package avro

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	measure "github.com/plumbline/plumbline/transforms/decimal"
)

// Each of these stands between a value and the name of its type.
var (
	errMismatch = errors.New("is not a valid")
	errRounded  = errors.New("would be rounded as")
	errRange    = errors.New("is out of the range of")
)

// scalar appends the text of a string, a number or a boolean as an n.
func (w *Writer) scalar(dst []byte, n *node, text string) ([]byte, error) {
	if n.kind == stringKind {
		return appendSized(dst, text), nil
	}
	text = strings.TrimSpace(text)
	switch n.kind {
	case boolean:
		if b, err := strconv.ParseBool(text); err == nil && b {
			return append(dst, 1), nil
		} else if err == nil {
			return append(dst, 0), nil
		}
	case enum:
		if i := slices.Index(n.Symbols, text); i >= 0 {
			return binary.AppendVarint(dst, int64(i)), nil
		}
	case int32Kind, int64Kind:
		i, err := w.integer(n, text)
		if err == nil && n.kind == int32Kind && i != int64(int32(i)) {
			err = errRange
		}
		return binary.AppendVarint(dst, i), err
	case float32Kind:
		f, err := parseFloat(text, 32)
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f))), err
	case float64Kind:
		f, err := parseFloat(text, 64)
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f)), err
	case bytesKind:
		b, err := parseBytes(n, text)
		return appendSized(dst, b), err
	case fixed:
		b, err := parseBytes(n, text)
		if err == nil && len(b) != n.Size {
			err = errMismatch
		}
		return append(dst, b...), err
	}
	return nil, errMismatch
}

// parseNumber reads a number within the limits of a measure.
func parseNumber(text string) (decimal.Decimal, error) {
	d, err := measure.Parse([]byte(text))
	if errors.Is(err, measure.ErrRange) {
		return decimal.Zero, errRange
	} else if err != nil {
		return decimal.Zero, errMismatch
	}
	return decimal.NewFromString(d.String())
}

func parseInteger(text string) (int64, error) {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return i, nil
	}
	d, err := parseNumber(text)
	if err != nil {
		return 0, err
	}
	return exactInteger(d)
}

func exactInteger(d decimal.Decimal) (int64, error) {
	if !d.IsInteger() {
		return 0, errRounded
	}
	if !d.BigInt().IsInt64() {
		return 0, errRange
	}
	return d.IntPart(), nil
}

// parseFloat takes a number if the float keeps each of its digits.
func parseFloat(text string, bits int) (float64, error) {
	f, err := strconv.ParseFloat(text, bits)
	if err == nil && (math.IsNaN(f) || math.IsInf(f, 0) || strconv.FormatFloat(f, 'f', -1, bits) == text) {
		return f, nil
	}
	d, err := parseNumber(text)
	if err != nil {
		return 0, err
	}
	if math.IsInf(f, 0) {
		return 0, errRange
	}
	digits := len(strings.Trim(d.Coefficient().String(), "-0"))
	for _, precision := range []int{-1, digits - 1} {
		if decimal.RequireFromString(strconv.FormatFloat(f, 'e', precision, bits)).Equal(d) {
			return f, nil
		}
	}
	return 0, errRounded
}

func parseBytes(n *node, text string) (b []byte, err error) {
	switch n.meaning {
	case scaled, bigDecimal:
		return parseDecimal(n, text)
	case uuid:
		b, err = hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	default:
		if b, err = base64.StdEncoding.DecodeString(text); err != nil {
			return nil, errors.New("must be base64 to be")
		}
	}
	if err != nil {
		return nil, errMismatch
	}
	return b, nil
}

func parseDecimal(n *node, text string) ([]byte, error) {
	d, err := parseNumber(text)
	switch {
	case err != nil:
		return nil, err
	case n.meaning == bigDecimal:
		return binary.AppendVarint(appendSized(nil, twosComplement(d.Coefficient(), 0)), int64(-d.Exponent())), nil
	case n.Scale > measure.MaxExponent, n.Size > measure.MaxLength:
		return nil, errRange
	}
	if d = d.Shift(int32(n.Scale)); !d.IsInteger() {
		return nil, errRounded
	}
	if len(d.Abs().BigInt().String()) > min(n.Precision, measure.MaxLength) { // or it could not be read
		return nil, errRange
	}
	return twosComplement(d.BigInt(), n.Size), nil
}

// twosComplement returns i big-endian, in size bytes or as many as it needs.
func twosComplement(i *big.Int, size int) []byte {
	negative := i.Sign() < 0
	if negative {
		i = new(big.Int).Not(i)
	}
	b := i.FillBytes(make([]byte, max(size, i.BitLen()/8+1)))
	if negative {
		for j := range b {
			b[j] = ^b[j]
		}
	}
	return b
}

func appendDuration(dst []byte, v value) ([]byte, error) {
	var b [12]byte
	for _, item := range v.items {
		part := slices.Index([]string{"months", "days", "milliseconds"}, item.key)
		n, err := strconv.ParseUint(item.text, 10, 32)
		if part < 0 || err != nil {
			return nil, fmt.Errorf("a duration has whole months, days and milliseconds, not %.60q: %s", item.key, item)
		}
		binary.LittleEndian.PutUint32(b[4*part:], uint32(n))
	}
	return append(dst, b[:]...), nil
}
