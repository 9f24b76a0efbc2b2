package frame

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// Algorithm is a way to fingerprint a payload.
type Algorithm uint8

// These values are part of the format.
const (
	None Algorithm = iota
	SHA256
	CRC32C
)

// shortestClaim is the fewest leading bytes of a fingerprint that a sender may give.
const shortestClaim = 4

var (
	algorithmNames = [...]string{None: "none", SHA256: "sha256", CRC32C: "crc32c"}
	castagnoli     = crc32.MakeTable(crc32.Castagnoli)
)

func (a Algorithm) String() string { return algorithmNames[a] }

// MarshalText implements encoding.TextMarshaler.
func (a Algorithm) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads the name of an algorithm that a feed can use.
func (a *Algorithm) UnmarshalText(text []byte) error {
	for _, known := range []Algorithm{SHA256, CRC32C} {
		if string(text) == known.String() {
			*a = known
			return nil
		}
	}
	return fmt.Errorf("%q is not sha256 or crc32c", text)
}

// Append adds the fingerprint of payload to buf.
func (a Algorithm) Append(buf, payload []byte) []byte {
	if a == CRC32C {
		return binary.BigEndian.AppendUint32(buf, crc32.Checksum(payload, castagnoli))
	}
	sum := sha256.Sum256(payload)
	return append(buf, sum[:]...)
}

// Short returns the first 8 bytes of a fingerprint as a number. A CRC-32C is padded with zeros on the right.
func Short(fingerprint []byte) uint64 {
	var head [8]byte
	copy(head[:], fingerprint)
	return binary.BigEndian.Uint64(head[:])
}

// Short returns the short fingerprint of payload.
func (a Algorithm) Short(payload []byte) uint64 {
	var buf [sha256.Size]byte
	return Short(a.Append(buf[:0], payload))
}

// Intact reports whether the payload is the one that the sender fingerprinted, if it did.
func (f *Frame) Intact() bool {
	if f.Algorithm == None {
		return true
	}
	_, intact := f.Fingerprint(f.Algorithm)
	return intact
}

// Fingerprint returns the short fingerprint of the payload under a, and whether the payload is the one that the
// sender fingerprinted. A frame that carries no fingerprint is intact.
func (f *Frame) Fingerprint(a Algorithm) (short uint64, intact bool) {
	var buf [sha256.Size]byte
	sum := a.Append(buf[:0], f.Payload)
	short = Short(sum)
	if f.Algorithm == None {
		return short, true
	}
	if f.Algorithm != a {
		sum = f.Algorithm.Append(buf[:0], f.Payload)
	}
	return short, len(f.Claim) >= shortestClaim && bytes.HasPrefix(sum, f.Claim)
}
