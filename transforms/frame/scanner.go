package frame

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// Damage says why bytes are not a frame. Its zero value means that they are one.
type Damage uint8

// The kinds of damage.
const (
	BadMagic Damage = iota + 1
	Swapped
	PlainJSON
	BadVersion
	BadLengths
	BadAlgorithm
	Truncated
	TooLong
	BadCRC
)

func (d Damage) String() string {
	return [...]string{
		BadMagic:     "no magic number",
		Swapped:      "the magic number is reversed: the sender has swapped the byte order, and frames are big-endian",
		PlainJSON:    "no magic number: this looks like plain JSON, not a frame; a feed of such messages takes `framing: none`",
		BadVersion:   "the version is not 1 or 2",
		BadLengths:   "the header, payload and total lengths disagree",
		BadAlgorithm: "the fingerprint algorithm is unknown",
		Truncated:    "the frame is cut short",
		TooLong:      "the declared length is over the 16MiB limit",
		BadCRC:       "the CRC does not match the bytes",
	}[d]
}

// resyncEffort bounds the bytes that a Scanner checksums in vain, as a multiple of its input. Without it, a
// message made of plausible headers would take time quadratic in its length.
const resyncEffort = 16

// Scanner walks the frames of a message, and finds the next valid frame after damage.
type Scanner struct {
	// Bytes is what the last Scan passed: one frame, or everything up to the next valid one.
	Bytes []byte
	// Damage is zero if Bytes is a frame, which is then in Frame.
	Damage Damage
	Frame  Frame

	rest   []byte
	effort int
}

// Reset starts s on a new message.
func (s *Scanner) Reset(message []byte) {
	s.rest, s.effort = message, resyncEffort*len(message)
}

// Scan moves to the next frame or stretch of damage, and reports whether there was one.
func (s *Scanner) Scan() bool {
	if len(s.rest) == 0 {
		return false
	}
	var n int
	if n, s.Damage = s.parse(s.rest); s.Damage != 0 {
		n = s.resync()
	}
	s.Bytes, s.rest = s.rest[:n], s.rest[n:]
	return true
}

// resync returns the distance to the next valid frame, or to the end.
func (s *Scanner) resync() int {
	for at := 1; s.effort > 0; at++ {
		skip := bytes.Index(s.rest[at:], []byte(magic))
		if skip < 0 {
			break
		}
		at += skip
		if _, damage := s.parse(s.rest[at:]); damage == 0 {
			return at
		}
	}
	return len(s.rest)
}

// parse reads the frame at the start of b into s.Frame, and returns its length.
func (s *Scanner) parse(b []byte) (int, Damage) {
	header, total, damage := measure(b)
	if damage != 0 {
		return 0, damage
	}
	be := binary.BigEndian
	body, crc := b[:total-crcLength], be.Uint32(b[total-crcLength:])
	if crc32.ChecksumIEEE(body) != crc && !matchesLegacyCRC(body, crc) {
		s.effort -= total
		return 0, BadCRC
	}
	s.Frame = Frame{
		Source:  be.Uint32(b[atSource:]),
		Seq:     be.Uint64(b[atSeq:]),
		Time:    int64(be.Uint64(b[atTime:])),
		Payload: body[header:],
	}
	if b[atVersion] == 2 {
		s.Frame.Epoch = be.Uint32(b[atEpoch:])
		s.Frame.Algorithm = Algorithm(b[atAlgorithm])
		s.Frame.Claim = b[headerV2 : headerV2+int(b[atClaimLength])]
	}
	return total, 0
}

// measure checks the header at the start of b, and returns its length and the frame's.
func measure(b []byte) (header, total int, damage Damage) {
	if !HasMagic(b) {
		return 0, 0, guess(b)
	}
	if len(b) < headerV1+crcLength {
		return 0, 0, Truncated
	}
	be := binary.BigEndian
	version, header := b[atVersion], int(be.Uint16(b[atHeaderLength:]))
	if version == 1 && header == headerLegacy {
		header = headerV1
	}
	declared := int64(be.Uint32(b[atTotalLength:]))
	switch {
	case version != 1 && version != 2:
		damage = BadVersion
	case declared > MaxSize:
		damage = TooLong
	case version == 1 && header != headerV1, version == 2 && header < headerV2,
		declared != int64(header)+int64(be.Uint32(b[atPayloadLength:]))+crcLength:
		damage = BadLengths
	case declared > int64(len(b)):
		damage = Truncated
	case version == 2 && header < headerV2+int(b[atClaimLength]):
		damage = BadLengths
	case version == 2 && Algorithm(b[atAlgorithm]) > CRC32C:
		damage = BadAlgorithm
	}
	return header, int(declared), damage
}

func matchesLegacyCRC(body []byte, crc uint32) bool {
	return binary.BigEndian.Uint16(body[atHeaderLength:]) == headerLegacy &&
		crc32.Update(crc32.ChecksumIEEE(body[:atTime]), crc32.IEEETable, body[headerLegacy:]) == crc
}

// guess names the two usual mistakes behind a missing magic number.
func guess(b []byte) Damage {
	switch text := bytes.TrimLeft(b[:min(len(b), 64)], " \t\r\n"); {
	case bytes.HasPrefix(b, []byte("\xEF\xBE\xFE\xCA")):
		return Swapped
	case len(text) > 0 && (text[0] == '{' || text[0] == '['):
		return PlainJSON
	default:
		return BadMagic
	}
}
