package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

var errCut = errors.New("the record ends too soon: it is cut short, or was written with another schema")

// An input yields Avro's primitives. It keeps its first error, and then yields zeros.
type input struct {
	rest []byte
	err  error
}

func (in *input) fail(err error) {
	if in.rest = nil; in.err == nil {
		in.err = err
	}
}

func (in *input) long() int64 {
	n, size := binary.Varint(in.rest)
	switch {
	case size == 0:
		in.fail(errCut)
	case size < 0:
		in.fail(errors.New("a number is over 64 bits"))
	default:
		in.rest = in.rest[size:]
	}
	return n
}

func (in *input) int() int64 {
	n := in.long()
	if n != int64(int32(n)) {
		in.fail(fmt.Errorf("%d is too large for an int", n))
	}
	return n
}

func (in *input) boolean() bool {
	b := in.take(1)
	if b != nil && b[0] > 1 {
		in.fail(fmt.Errorf("the byte %d is not a boolean", b[0]))
	}
	return b != nil && b[0] == 1
}

func (in *input) take(n int64) (b []byte) {
	if n < 0 || n > int64(len(in.rest)) {
		in.fail(errCut)
		return nil
	}
	b, in.rest = in.rest[:n], in.rest[n:]
	return b
}

func (in *input) bytes() []byte { return in.take(in.long()) }

// count reads how many items the next block of an array or a map holds.
func (in *input) count() uint64 {
	n := in.long()
	if n < 0 {
		in.long() // the block's size in bytes
		return uint64(-n)
	}
	return uint64(n)
}

func (l *logical) appendNumber(dst []byte, n int64) []byte {
	switch l.meaning {
	case date:
		return spell.Date(dst, n)
	case clock:
		return spell.Clock(dst, n, l.unit)
	case timestamp:
		return spell.Timestamp(dst, n, l.unit)
	case localTimestamp:
		return spell.LocalTimestamp(dst, n, l.unit)
	}
	return strconv.AppendInt(dst, n, 10)
}

func (l *logical) appendBytes(dst, b []byte) ([]byte, error) {
	switch l.meaning {
	case scaled:
		return spell.Decimal(dst, b, int64(l.scale))
	case bigDecimal:
		in := input{rest: b}
		unscaled, scale := in.bytes(), in.int()
		if in.err != nil || len(in.rest) > 0 {
			return dst, errors.New("the bytes are not a big-decimal")
		}
		return spell.Decimal(dst, unscaled, scale)
	case uuid:
		return spell.UUID(dst, [16]byte(b)), nil
	case duration:
		for i, key := range []string{`{"months":`, `,"days":`, `,"milliseconds":`} {
			dst = strconv.AppendUint(append(dst, key...), uint64(binary.LittleEndian.Uint32(b[4*i:])), 10)
		}
		return append(dst, '}'), nil
	}
	return spell.Bytes(dst, b), nil
}
