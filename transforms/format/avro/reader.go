package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// A Reader turns the records of one schema into JSON. It is not safe for concurrent use.
type Reader struct {
	root    *step
	unknown []string

	input
	out   []byte
	limit int   // of len(out). What is written and dropped lowers it
	ends  []int // of the members of the records that are being put in order
}

// NewReader reads what writer wrote into the fields of reader, or into its own
// if reader is nil. Where the two disagree, Append fails for the records that
// are affected. A promoted number keeps the value that was written.
func NewReader(writer, reader *Schema) *Reader {
	c := resolver{steps: map[[2]*node]*step{}}
	if reader == nil {
		return &Reader{root: c.resolve(writer.root, writer.root, "")}
	}
	root := c.resolve(writer.root, reader.root, "")
	var found search
	found.visit(root, "")
	return &Reader{root: root, unknown: found.names}
}

// Unknown returns the dotted names of the writer's fields that the reader
// lacks. They are the same for each record, and must not be changed.
func (r *Reader) Unknown() []string { return r.unknown }

// Append appends the JSON of one record to dst. On an error it appends nothing.
func (r *Reader) Append(dst, record []byte) ([]byte, error) {
	out, rest, err := r.next(dst, record)
	if err == nil && len(rest) > 0 {
		return dst, fmt.Errorf("%d of %d bytes are left after the record: was it written with another schema?", len(rest), len(record))
	}
	return out, err
}

// next reads the record at the start of src.
func (r *Reader) next(dst, src []byte) (out, rest []byte, err error) {
	r.input, r.out, r.limit, r.ends = input{rest: src}, dst, len(dst)+recordAllowance(len(src)), r.ends[:0]
	if r.value(r.root, 0); r.err != nil {
		return dst, nil, r.err
	}
	return r.out, r.rest, nil
}

func (r *Reader) value(s *step, depth int) {
	switch s.kind {
	case null:
		r.out = append(r.out, "null"...)
	case boolean:
		r.out = strconv.AppendBool(r.out, r.boolean())
	case int32Kind:
		r.out = s.appendNumber(r.out, r.int())
	case int64Kind:
		r.out = s.appendNumber(r.out, r.long())
	case float32Kind:
		if b := r.take(4); b != nil {
			r.out = spell.Float(r.out, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))), 32)
		}
	case float64Kind:
		if b := r.take(8); b != nil {
			r.out = spell.Float(r.out, math.Float64frombits(binary.LittleEndian.Uint64(b)), 64)
		}
	case stringKind:
		r.wrote(spell.String(r.out, r.bytes()))
	case bytesKind:
		r.wrote(s.appendBytes(r.out, r.bytes()))
	case fixed:
		if b := r.take(int64(s.size)); r.err == nil {
			r.wrote(s.appendBytes(r.out, b))
		}
	case enum:
		r.choose(s.symbols, "symbol", depth)
	case union:
		r.choose(s.branches, "branch", depth)
	case array:
		r.items(s, depth+1, '[', ']')
	case mapKind:
		r.items(s, depth+1, '{', '}')
	case record:
		r.record(s, depth+1)
	default:
		r.wrote(append(r.out, s.text...), s.err)
	}
}

func (r *Reader) wrote(out []byte, err error) {
	if r.out = out; err != nil {
		r.fail(err)
	}
}

func (r *Reader) choose(steps []*step, what string, depth int) {
	if i := r.long(); i < 0 || i >= int64(len(steps)) {
		r.fail(fmt.Errorf("the schema has no %s number %d", what, i))
	} else if r.err == nil {
		r.value(steps[i], depth)
	}
}

// within reports whether all is well so far, and within the limits.
func (r *Reader) within(depth int) bool {
	if depth > maxDepth {
		r.fail(errTooDeep)
	} else if len(r.out) > r.limit {
		r.fail(errTooLarge)
	}
	return r.err == nil
}

func (r *Reader) items(s *step, depth int, opener, closer byte) {
	r.out = append(r.out, opener)
	for left := r.count(); r.within(depth) && left > 0; {
		if s.kind == mapKind {
			r.wrote(spell.String(r.out, r.bytes()))
			r.out = append(r.out, ':')
		}
		r.value(s.items, depth)
		r.out = append(r.out, ',')
		if left--; left == 0 {
			left = r.count()
		}
	}
	r.close(closer)
}

func (r *Reader) record(s *step, depth int) {
	if !r.within(depth) {
		return
	}
	r.out = append(r.out, '{')
	first := len(r.ends)
	if s.order != nil {
		r.ends = append(r.ends, len(r.out))
	}
	for i := range s.members {
		m := &s.members[i]
		if r.member(m, depth); !r.within(depth) {
			if !errors.Is(r.err, errTooDeep) { // whose path would be 128 names
				r.err = inField(m.name, r.err)
			}
			return
		}
		if s.order != nil {
			r.ends = append(r.ends, len(r.out))
		}
	}
	if s.order != nil {
		r.reorder(s.order, r.ends[first:])
		r.ends = r.ends[:first]
	}
	r.close('}')
}

func (r *Reader) member(m *member, depth int) {
	start, rest := len(r.out), r.rest
	if m.isDefault {
		r.rest = m.fallback
	}
	r.out = append(r.out, m.key...)
	r.value(m.step, depth)
	r.out = append(r.out, ',')
	if m.isDefault {
		r.rest = rest
	} else if m.key == nil {
		r.out, r.limit = r.out[:start], r.limit-(len(r.out)-start)
	}
}

// reorder rewrites the members that lie between bounds.
func (r *Reader) reorder(order, bounds []int) {
	end := len(r.out)
	for _, i := range order {
		r.out = append(r.out, r.out[bounds[i]:bounds[i+1]]...)
	}
	r.out = append(r.out[:bounds[0]], r.out[end:]...)
}

// close ends an array or an object, in place of the comma after its last value.
func (r *Reader) close(closer byte) {
	if last := len(r.out) - 1; r.out[last] == ',' {
		r.out = r.out[:last]
	}
	r.out = append(r.out, closer)
}
