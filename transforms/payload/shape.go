package payload

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// shape is the text of a valid payload around its scalars. A feed's senders mostly write the same keys in the same
// order, and to compare those with the last time is several times cheaper than to parse them. A payload that differs,
// or that has an escape or an exponent, goes to the parser.
type shape struct {
	slots []slot
	tail  string
}

// slot is a scalar, and the text before it.
type slot struct {
	before string
	field  int // the index of the field that it is, or -1
}

// shapeOf returns the shape of a valid payload whose fields start at the given offsets, or -1 for a missing one. It
// returns nil unless every scalar is plain, and every field is a scalar.
func shapeOf(payload []byte, starts []int) *shape {
	s, from, unplaced := new(shape), 0, slices.Clone(starts)
	for at := 0; at < len(payload); {
		if bytes.IndexByte([]byte("{}[],: \t\r\n"), payload[at]) >= 0 {
			at++
			continue
		}
		n := plainScalar(payload[at:])
		if n == 0 {
			return nil
		}
		if isKey := bytes.HasPrefix(bytes.TrimLeft(payload[at+n:], " \t\r\n"), []byte(":")); !isKey {
			field := slices.Index(starts, at)
			if field >= 0 {
				unplaced[field] = -1
			}
			s.slots, from = append(s.slots, slot{string(payload[from:at]), field}), at+n
		}
		at += n
	}
	if slices.ContainsFunc(unplaced, func(start int) bool { return start >= 0 }) {
		return nil
	}
	s.tail = string(payload[from:])
	return s
}

// read reports whether a payload has the shape, and so is valid. It then has set values as JSON.Read does.
func (s *shape) read(payload []byte, values [][]byte) bool {
	for i := range s.slots {
		slot := &s.slots[i]
		if len(payload) <= len(slot.before) || string(payload[:len(slot.before)]) != slot.before {
			return false
		}
		payload = payload[len(slot.before):]
		switch n := plainScalar(payload); {
		case n == 0:
			return false
		case slot.field < 0 || payload[0] == 'n':
			payload = payload[n:]
		case payload[0] == '"':
			values[slot.field], payload = payload[1:n-1], payload[n:]
		default:
			values[slot.field], payload = payload[:n], payload[n:]
		}
	}
	return string(payload) == s.tail
}

// plainScalar returns the length of the scalar that starts b, or 0 if that is not one in its plainest spelling.
func plainScalar(b []byte) int {
	var word string
	switch b[0] {
	case '"':
		return plainString(b)
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'n':
		word = "null"
	default:
		return plainNumber(b)
	}
	if len(b) < len(word) || string(b[:len(word)]) != word {
		return 0
	}
	return len(word)
}

func plainString(b []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 1
	for ; i+8 <= len(b); i += 8 { // eight bytes at once, up to a word that has a quote, a backslash or a control byte
		w := binary.LittleEndian.Uint64(b[i:])
		if (((w^'"'*ones)-ones)|((w^'\\'*ones)-ones)|(w-' '*ones))&^w&highs != 0 {
			break
		}
	}
	for ; i < len(b) && b[i] >= ' ' && b[i] != '\\'; i++ {
		if b[i] == '"' {
			return i + 1
		}
	}
	return 0
}

func plainNumber(b []byte) int {
	start := 0
	if b[0] == '-' {
		start++
	}
	end := skipDigits(b, start)
	if end == start || b[start] == '0' && end > start+1 {
		return 0
	}
	if end < len(b) && b[end] == '.' {
		if start, end = end+1, skipDigits(b, end+1); end == start {
			return 0
		}
	}
	if end < len(b) && b[end]|' ' == 'e' {
		return 0
	}
	return end
}

func skipDigits(b []byte, i int) int {
	for i < len(b) && b[i]-'0' <= 9 {
		i++
	}
	return i
}
