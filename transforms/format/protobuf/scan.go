package protobuf

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// span is one value on the wire, as offsets into the whole message. Next is the index of the same field's next span,
// or 0. A list is a chain of spans, and so is a message, since one that occurs twice is the merger of both.
type span struct{ start, end, next uint32 }

// slot holds the chain of the field that was last written to it.
type slot struct {
	field       *field
	first, last uint32
}

var errWire = errors.New("not Protobuf, or cut short")

var wireNames = map[protowire.Type]string{
	protowire.VarintType: "a varint", protowire.Fixed32Type: "4 bytes", protowire.Fixed64Type: "8 bytes",
	protowire.BytesType: "bytes with a length", protowire.StartGroupType: "a group",
}

// scan finds the fields of the message whose chain starts at first, and pushes a slot for each of them. Fields may
// come in any order, so none can be written out before all are found.
func (r *Reader) scan(p *plan, first uint32) ([]slot, error) {
	base := len(r.slots)
	r.slots = append(r.slots, make([]slot, len(p.fields))...)
	slots := r.slots[base:]
	for i := first; i != 0; i = r.spans[i].next {
		data := r.data[:r.spans[i].end]
		for at := int(r.spans[i].start); at < len(data); {
			number, wire, n := protowire.ConsumeTag(data[at:])
			if n < 0 || number > protowire.MaxValidNumber {
				return nil, errWire
			}
			at += n
			value, n := consume(number, wire, data[at:])
			if n < 0 {
				return nil, errWire
			}
			start := cap(data) - cap(value)
			at += n
			f := p.field(number)
			switch {
			case f == nil:
				r.noteUnknown(p, number)
			case f.changed != nil:
				return nil, r.fail(f, f.changed)
			case wire == f.wire, wire == protowire.BytesType && f.list && f.message == nil:
				r.keep(&slots[f.slot], f, span{start: uint32(start), end: uint32(start + len(value))})
			default: // Other readers call the field unknown, and so would total its default in place of its value.
				return nil, r.fail(f, fmt.Errorf("written as %s, which is no %s", wireNames[wire], f.kind))
			}
		}
	}
	return slots, nil
}

// consume returns the value that data starts with, without its length or its end tag, and how many bytes it takes.
func consume(number protowire.Number, wire protowire.Type, data []byte) (value []byte, n int) {
	switch wire {
	case protowire.BytesType:
		return protowire.ConsumeBytes(data)
	case protowire.StartGroupType:
		return protowire.ConsumeGroup(number, data)
	default:
		n = protowire.ConsumeFieldValue(number, wire, data)
		return data[:max(n, 0)], n
	}
}

func (r *Reader) keep(s *slot, f *field, value span) {
	i := uint32(len(r.spans))
	switch {
	case s.field != f:
		*s = slot{f, i, i}
	case f.list || f.message != nil:
		r.spans[s.last].next, s.last = i, i
	default:
		r.spans[s.last] = value
		return
	}
	r.spans = append(r.spans, value)
}

func (r *Reader) bytes(i uint32) []byte { return r.data[r.spans[i].start:r.spans[i].end] }

// The most unknown fields that are named for one message, and the most names that are kept for the next.
const (
	maxUnknown = 64
	maxNames   = 1024
)

func (r *Reader) noteUnknown(p *plan, number protowire.Number) {
	if len(r.unknown) == maxUnknown {
		return
	}
	path := r.path
	if p.written != nil && p.written.Fields().ByNumber(number) != nil {
		path = append(path, p.written.Fields().ByNumber(number).Name()...)
	} else {
		path = strconv.AppendInt(append(path, '#'), int64(number), 10)
	}
	r.path = path[:len(r.path)]
	name, ok := r.names[string(path)]
	if !ok {
		if len(r.names) == maxNames {
			clear(r.names)
		}
		name = string(path)
		r.names[name] = name
	}
	if !slices.Contains(r.unknown, name) {
		r.unknown = append(r.unknown, name)
	}
}
