package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-faster/jx"
)

// A Writer turns JSON into the records of one schema. The same JSON gives the
// same bytes. It is not safe for concurrent use.
//
// It takes what a Reader writes, and what a CSV file makes of that: a number
// for a string, a string for a number or a boolean, an empty string for null,
// a key in another case, "customer.id" for a nested field, and a time as
// package instant reads it. A missing field takes its default, or else null.
// It refuses a key that the schema lacks, and a value that it would have to round.
type Writer struct {
	root *node
	zone *time.Location
	work int // what is left to spend on this record, failed branches included
}

// NewWriter returns a Writer that reads times with no offset in zone, or in UTC if it is nil.
func NewWriter(s *Schema, zone *time.Location) *Writer {
	if zone == nil {
		zone = time.UTC
	}
	return &Writer{root: s.root, zone: zone}
}

// Append appends the binary form of json to dst. On an error it appends nothing.
func (w *Writer) Append(dst, json []byte) ([]byte, error) {
	v, err := parseJSON(json)
	if err != nil {
		return dst, err
	}
	w.work = recordAllowance(len(json))
	out, err := w.value(dst, w.root, v)
	if err != nil {
		return dst, err
	}
	return out, nil
}

func (w *Writer) value(dst []byte, n *node, v value) (_ []byte, err error) {
	if w.work -= 16 + len(v.text)/16; w.work < 0 {
		return nil, errTooLarge
	}
	switch {
	case n.kind == union:
		return w.union(dst, n, v)
	case n.kind == record && v.kind == jx.Object:
		return w.record(dst, n, v)
	case n.meaning == duration && v.kind == jx.Object:
		return appendDuration(dst, v)
	case n.kind == array && v.kind == jx.Array, n.kind == mapKind && v.kind == jx.Object:
		if len(v.items) > 0 {
			dst = binary.AppendVarint(dst, int64(len(v.items)))
		}
		for _, item := range v.items {
			if n.kind == mapKind {
				dst = appendSized(dst, item.key)
			}
			if dst, err = w.value(dst, n.items, item); err != nil {
				return nil, err
			}
		}
		return append(dst, 0), nil
	case n.kind == null && (v.kind == jx.Null || v.kind == jx.String && v.text == ""):
		return dst, nil
	case v.kind == jx.Null, v.kind == jx.Object, v.kind == jx.Array:
		err = errMismatch
	default:
		dst, err = w.scalar(dst, n, v.text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w %s", v, err, n)
	}
	return dst, nil
}

func (w *Writer) record(dst []byte, n *node, v value) (_ []byte, err error) {
	values := make([]value, len(n.fields))
	for _, item := range v.items {
		i := n.fieldOf(item.key)
		if outer, inner, ok := strings.Cut(item.key, "."); i < 0 && ok && strings.Count(inner, ".") < maxDepth {
			if i = n.fieldOf(outer); i >= 0 && (values[i].kind == jx.Invalid || values[i].kind == jx.Object) {
				item.key = inner
				values[i] = value{kind: jx.Object, key: outer, items: append(values[i].items, item)}
				continue
			}
		}
		switch {
		case i < 0:
			return nil, inField(item.key, errors.New("the schema has no such field"))
		case values[i].kind != jx.Invalid && values[i].key != item.key:
			return nil, inField(n.fields[i].name, fmt.Errorf("both %.60q and %.60q name it", values[i].key, item.key))
		}
		values[i] = item
	}
	for i, f := range n.fields {
		if dst, err = w.field(dst, f, values[i]); err != nil {
			return nil, inField(f.name, err)
		}
	}
	return dst, nil
}

// fieldOf returns the index of the field that key names, or -1.
func (n *node) fieldOf(key string) int {
	if i, ok := n.byName[key]; ok {
		return i
	}
	return slices.IndexFunc(n.fields, func(f field) bool { return strings.EqualFold(f.name, key) })
}

func (w *Writer) field(dst []byte, f field, v value) ([]byte, error) {
	switch {
	case v.kind != jx.Invalid:
		return w.value(dst, f.node, v)
	case f.fallback != nil:
		fallback, err := f.fallback()
		w.work -= 1 + len(fallback)
		return append(dst, fallback...), err
	case f.node.kind == null, slices.ContainsFunc(f.node.branches, func(n *node) bool { return n.kind == null }):
		return w.value(dst, f.node, value{kind: jx.Null})
	}
	return nil, errors.New("it is missing, and has no default")
}

// union takes the first branch that holds v, trying first those that a Reader
// spells as v is spelled, and last Avro's own JSON, {"branch": value}.
func (w *Writer) union(dst []byte, n *node, v value) ([]byte, error) {
	var first error
	for _, alike := range []bool{true, false} {
		for i, branch := range n.branches {
			if (branch.spelling() == v.kind) != alike {
				continue
			}
			out, err := w.value(binary.AppendVarint(dst, int64(i)), branch, v)
			if err == nil || w.work < 0 {
				return out, err
			}
			if first == nil && (alike || branch.kind != null && len(n.branches) == 2) {
				first = err
			}
		}
	}
	if v.kind == jx.Object && len(v.items) == 1 {
		if i := slices.IndexFunc(n.branches, func(b *node) bool { return b.name == v.items[0].key }); i >= 0 {
			return w.value(binary.AppendVarint(dst, int64(i)), n.branches[i], v.items[0])
		}
	}
	if first == nil {
		first = fmt.Errorf("%s %w %s", v, errMismatch, n)
	}
	return nil, first
}

// spelling returns the type of JSON that a Reader makes of n.
func (n *node) spelling() jx.Type {
	switch {
	case n.kind == null:
		return jx.Null
	case n.kind == boolean:
		return jx.Bool
	case n.kind == array:
		return jx.Array
	case n.kind == record, n.kind == mapKind, n.meaning == duration:
		return jx.Object
	case n.meaning == scaled, n.meaning == bigDecimal, n.meaning == plain && n.kind >= int32Kind && n.kind <= float64Kind:
		return jx.Number
	}
	return jx.String
}

func appendSized[T string | []byte](dst []byte, b T) []byte {
	return append(binary.AppendVarint(dst, int64(len(b))), b...)
}
