package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
)

// MaxUnpacked is the most bytes that an envelope's payload may unpack to.
const MaxUnpacked = 16 << 20

// The compressions of an envelope's payload.
const (
	Gzip   = "gzip"
	Snappy = "snappy"
)

var (
	gzipMagic   = []byte{0x1f, 0x8b, 8}
	framedMagic = []byte("\xff\x06\x00\x00sNaPpY")
	xerialMagic = []byte("\x82SNAPPY\x00")

	errTooLarge = fmt.Errorf("it unpacks to over %d MiB", MaxUnpacked>>20)
)

// snappyGain is more than snappy can expand by: 64 bytes from 3.
const snappyGain = 22

// compressionOf returns the compression that data's first bytes tell of. A snappy block has no such mark.
func compressionOf(data []byte) string {
	switch {
	case bytes.HasPrefix(data, gzipMagic):
		return Gzip
	case bytes.HasPrefix(data, framedMagic), bytes.HasPrefix(data, xerialMagic):
		return Snappy
	default:
		return ""
	}
}

// unpacker decompresses into a buffer of its own, which is valid until the next call.
type unpacker struct {
	in     bytes.Reader
	gzip   gzip.Reader
	framed *snappy.Reader
	limit  io.LimitedReader
	out    bytes.Buffer
	block  []byte
}

func (u *unpacker) unpack(compression string, data []byte) (out []byte, err error) {
	switch u.in.Reset(data); {
	case compression == Gzip:
		if err := u.gzip.Reset(&u.in); err != nil {
			return nil, err
		}
		return u.drain(&u.gzip)
	case bytes.HasPrefix(data, framedMagic):
		if u.framed == nil {
			u.framed = snappy.NewReader(nil)
		}
		u.framed.Reset(&u.in)
		return u.drain(u.framed)
	case bytes.HasPrefix(data, xerialMagic):
		room := min(len(data)*snappyGain, MaxUnpacked)
		u.block = slices.Grow(u.block[:0], room)
		if out, err = xerial.DecodeCapped(u.block[:0:room], data); errors.Is(err, xerial.ErrDstTooSmall) {
			err = errTooLarge
		}
		return out, err
	}
	switch n, err := s2.DecodedLen(data); {
	case err != nil || n > len(data)*snappyGain:
		return nil, snappy.ErrCorrupt
	case n > MaxUnpacked:
		return nil, errTooLarge
	default:
		u.block = slices.Grow(u.block[:0], n)
		return snappy.DecodeStrict(u.block[:n], data)
	}
}

func (u *unpacker) drain(from io.Reader) ([]byte, error) {
	u.out.Reset()
	u.limit = io.LimitedReader{R: from, N: MaxUnpacked + 1}
	if _, err := u.out.ReadFrom(&u.limit); err != nil {
		return nil, err
	}
	if u.limit.N == 0 {
		return nil, errTooLarge
	}
	return u.out.Bytes(), nil
}
