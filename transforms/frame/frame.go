// Package frame reads and writes frames. All integers are big-endian.
//
//	0       4     5        7       11       15    23     31         35
//	| magic | ver | header | total | source | seq | time | payload  | version 2 | payload | CRC |
//	|       |     | length | length|        |     |      | length   | fields    |         |     |
//
// The version 2 fields are the epoch (4 bytes), a fingerprint algorithm (1), the fingerprint's length (1) and the
// sender's fingerprint. Header bytes after those are skipped. The CRC-32 (IEEE) covers every byte before it.
//
// Older senders declare a header length of 27 for the 35 bytes of version 1, and some of those leave bytes
// 23 to 26 out of the CRC. Both are accepted.
package frame

import (
	"encoding/binary"
	"hash/crc32"
)

// These are part of the format.
const (
	magic = "\xCA\xFE\xBE\xEF"

	atVersion       = 4
	atHeaderLength  = 5
	atTotalLength   = 7
	atSource        = 11
	atSeq           = 15
	atTime          = 23
	atPayloadLength = 31
	atEpoch         = 35
	atAlgorithm     = 39
	atClaimLength   = 40

	headerV1     = 35
	headerV2     = 41 // without the sender's fingerprint
	headerLegacy = 27
	crcLength    = 4
)

// MaxSize is the most that a feed's max_frame can be.
const MaxSize = 16 << 20

// HasMagic reports whether b starts as a frame does.
func HasMagic(b []byte) bool { return len(b) >= len(magic) && string(b[:len(magic)]) == magic }

// Frame is one event. The slices of a decoded frame point into the bytes that it was read from.
type Frame struct {
	Source    uint32
	Epoch     uint32
	Seq       uint64
	Time      int64 // Unix milliseconds
	Algorithm Algorithm
	Claim     []byte // the sender's fingerprint of the payload
	Payload   []byte
}

// Append adds f to buf: as version 2 if it has an epoch or a fingerprint, else as version 1.
func (f *Frame) Append(buf []byte) []byte {
	start := len(buf)
	version, header := byte(1), headerV1
	if f.Epoch != 0 || f.Algorithm != None {
		version, header = 2, headerV2+len(f.Claim)
	}
	be := binary.BigEndian
	buf = append(append(buf, magic...), version)
	buf = be.AppendUint16(buf, uint16(header))
	buf = be.AppendUint32(buf, uint32(header+len(f.Payload)+crcLength))
	buf = be.AppendUint32(buf, f.Source)
	buf = be.AppendUint64(buf, f.Seq)
	buf = be.AppendUint64(buf, uint64(f.Time))
	buf = be.AppendUint32(buf, uint32(len(f.Payload)))
	if version == 2 {
		buf = be.AppendUint32(buf, f.Epoch)
		buf = append(append(buf, byte(f.Algorithm), byte(len(f.Claim))), f.Claim...)
	}
	buf = append(buf, f.Payload...)
	return be.AppendUint32(buf, crc32.ChecksumIEEE(buf[start:]))
}
