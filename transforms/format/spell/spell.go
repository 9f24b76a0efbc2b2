// Package spell appends values as JSON, so that a value reads the same
// whichever binary format carried it.
package spell

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// ErrNotUTF8 occurs when a string holds bytes that JSON cannot.
var ErrNotUTF8 = errors.New("the text is not UTF-8")

// String appends text in quotes.
func String(dst, text []byte) ([]byte, error) {
	if isPlain(text) {
		return append(append(append(dst, '"'), text...), '"'), nil
	}
	if !utf8.Valid(text) {
		return dst, ErrNotUTF8
	}
	w := jx.GetWriter() // one of our own would escape to the heap
	own := w.Buf
	w.Buf = dst
	w.ByteStr(text)
	dst, w.Buf = w.Buf, own
	jx.PutWriter(w)
	return dst, nil
}

// isPlain reports whether text is ASCII that needs no escape. It tests eight
// bytes at a time, since strings are most of a record.
func isPlain(text []byte) bool {
	const ones = 0x0101010101010101
	var high uint64
	for ; len(text) >= 8; text = text[8:] {
		w := binary.LittleEndian.Uint64(text)
		high |= w | (w - ones*' ') | (w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones)
	}
	for _, c := range text {
		if c < ' ' || c == '"' || c == '\\' || c >= utf8.RuneSelf {
			return false
		}
	}
	return high&(ones*0x80) == 0
}

// Bytes appends b as a string of base64.
func Bytes(dst, b []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), b), '"')
}

// UUID appends id as a string of hex digits and dashes.
func UUID(dst []byte, id [16]byte) []byte {
	dst = hex.AppendEncode(append(dst, '"'), id[:4])
	for _, part := range [][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), part)
	}
	return append(dst, '"')
}

// Float appends the shortest number that reads back as f in that many bits.
// NaN and the infinities, which JSON lacks, are strings.
func Float(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case size == 0, size >= 1e-6 && size < 1e21:
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, bits)
}
