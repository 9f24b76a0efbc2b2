package payload

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"
)

// JSON reads named fields from JSON objects. A name with dots is a path, a literal key, or any mix of the two.
// A JSON is not safe for concurrent use.
type JSON struct {
	names   []string
	values  [][]byte
	decoder jx.Decoder
	// room is the capacity of the payload in hand, which places a part of it. starts holds each field's place, or -1.
	room   int
	starts []int
	shape  *shape
	misses int
}

// patience is how many payloads in a row must miss the known shape before another is learned.
const patience = 16

// NewJSON returns a reader of the named fields.
func NewJSON(names []string) *JSON {
	return &JSON{names: names, values: make([][]byte, len(names)), starts: make([]int, len(names))}
}

// Read checks that the whole payload is one JSON object, and returns the text of each field: a string without its
// quotes, any other value as written, and nil for a missing or null one. The result is valid until the next call.
func (j *JSON) Read(payload []byte) ([][]byte, error) {
	if clear(j.values); j.shape != nil && j.shape.read(payload, j.values) {
		j.misses = 0
		return j.values, nil
	}
	if err := j.parse(payload); err != nil {
		return nil, err
	}
	if j.misses++; j.misses%patience == 0 {
		j.shape = shapeOf(payload, j.starts)
	}
	return j.values, nil
}

func (j *JSON) parse(payload []byte) error {
	for i := range j.names {
		j.values[i], j.starts[i] = nil, -1
	}
	d := &j.decoder
	d.ResetBytes(payload)
	if j.room = cap(payload); d.Next() != jx.Object {
		return errors.New("not a JSON object")
	}
	if err := j.object(d, ""); err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	if err := d.Skip(); err != io.EOF { //nolint:errorlint // a wrapped EOF is a value that was cut short
		return errors.New("not valid JSON: text follows the object")
	}
	return nil
}

// object reads the fields whose names start with prefix from the object that d is at.
func (j *JSON) object(d *jx.Decoder, prefix string) error {
	return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		field, inner := j.match(prefix, key)
		if field < 0 && inner == "" {
			return d.Skip()
		}
		kind := d.Next()
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		if inner != "" && kind == jx.Object {
			err = j.object(jx.DecodeBytes(raw), inner)
		}
		if field >= 0 && err == nil {
			j.starts[field] = j.room - cap(raw)
			j.values[field], err = text(kind, raw)
		}
		return err
	})
}

// match returns the index of the field named prefix+key, or -1, and the prefix of any fields inside it.
func (j *JSON) match(prefix string, key []byte) (field int, inner string) {
	field, end := -1, len(prefix)+len(key)
	for i, name := range j.names {
		switch {
		case len(name) < end || len(name) > end && name[end] != '.':
		case name[len(prefix):end] != string(key) || name[:len(prefix)] != prefix:
		case len(name) == end:
			field = i
		default:
			inner = name[:end+1]
		}
	}
	return field, inner
}

func text(kind jx.Type, raw []byte) ([]byte, error) {
	switch {
	case kind == jx.Null:
		return nil, nil
	case kind != jx.String:
		return raw, nil
	case bytes.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1], nil
	default:
		return jx.DecodeBytes(raw).StrAppend([]byte{})
	}
}
