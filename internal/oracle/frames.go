package oracle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/plumbline/plumbline/transforms/feed"
)

// header is the fixed part of a frame, as it lies on the wire.
type header struct {
	Magic         uint32
	Version       uint8
	Length        uint16
	Total, Source uint32
	Seq           uint64
	Time          int64
	Payload       uint32
}

// wire is a frame whose lengths and CRC hold.
type wire struct {
	header
	epoch          uint32
	algorithm      byte
	claim, payload []byte
}

// parse reads the frame at the start of b, or gives the reason why there is none.
func parse(b []byte) (w wire, reason string) {
	if _, err := binary.Decode(b, binary.BigEndian, &w.header); err != nil || len(b) < 39 || w.Magic != 0xCAFEBEEF || w.Version < 1 || w.Version > 2 {
		return w, "malformed"
	}
	if w.Total > 16<<20 {
		return w, "oversize"
	}
	length, total := int(w.Length), int(w.Total)
	legacy := w.Version == 1 && length == 27
	if legacy {
		length = 35
	}
	if total != length+int(w.Payload)+4 || total > len(b) || w.Version == 1 && length != 35 {
		return w, "malformed"
	}
	if w.Version == 2 {
		if length < 41 || b[39] > 2 || length < 41+int(b[40]) {
			return w, "malformed"
		}
		w.epoch, w.algorithm, w.claim = binary.BigEndian.Uint32(b[35:]), b[39], b[41:41+int(b[40])]
	}
	w.payload = b[length : total-4]
	crc := binary.BigEndian.Uint32(b[total-4:])
	if crc == crc32.ChecksumIEEE(b[:total-4]) || legacy && crc == crc32.ChecksumIEEE(slices.Concat(b[:23], b[27:total-4])) {
		return w, ""
	}
	return w, "crc"
}

// damaged returns the number of bytes before the next valid frame.
func damaged(b []byte) int {
	for n := 1; n < len(b); n++ {
		if b[n] != 0xCA {
			continue
		}
		if _, reason := parse(b[n:]); reason == "" {
			return n
		}
	}
	return len(b)
}

// check splits messages into frames, and gives a reason to each that fails a check.
func check(f feed.Feed, messages []Message) (frames []Frame) {
	eras := erasOf(f)
	for _, m := range messages {
		next := Frame{Position: Position{m.Partition, m.Offset, 0}, Arrived: m.Timestamp, Belongs: m.Timestamp}
		// An empty message is a dead letter, and a tombstone is nothing.
		for rest := m.Value; len(rest) > 0 || rest != nil && next.Index == 0; next.Index++ {
			frame := next
			if w, reason := parse(rest); reason == "" {
				frame.Bytes = rest[:w.Total]
				frame.Reason = frame.check(f.Checks, eras, w)
			} else {
				frame.Bytes, frame.Reason = rest[:damaged(rest)], reason
			}
			frames, rest = append(frames, frame), rest[len(frame.Bytes):]
		}
	}
	return frames
}

func (f *Frame) check(checks feed.Checks, eras eras, w wire) (reason string) {
	f.Identity, f.Time = Identity{w.Source, w.epoch, w.Seq}, w.Time
	future, tooOld := f.Time > f.Arrived+checks.MaxFuture.Milliseconds(), f.Time < int64(checks.MinTime)
	if !future && !tooOld {
		f.Belongs = f.Time
	}
	f.Window, f.definition = eras.window(f.Belongs)
	copy(f.Fingerprint[:], fingerprint(byte(f.definition.Fingerprint), w.payload))
	switch {
	case len(f.Bytes) > checks.MaxFrame:
		return "oversize"
	case w.algorithm != 0 && (len(w.claim) < 4 || !bytes.HasPrefix(fingerprint(w.algorithm, w.payload), w.claim)):
		return "fingerprint"
	case future:
		return "future"
	case tooOld:
		return "too_old"
	case !f.read(w.payload):
		return "payload"
	default:
		return ""
	}
}

func fingerprint(algorithm byte, payload []byte) []byte {
	if algorithm == 1 {
		sum := sha256.Sum256(payload)
		return sum[:]
	}
	h := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	h.Write(payload)
	return h.Sum(nil)
}
