package protobuf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Write appends the binary form of a JSON object to dst. It takes what a Reader writes, and what a CSV file gives: a
// number for a string, a string that spells a number, and an empty string for an unset field. A time with no offset is
// in zone, or in UTC if zone is nil. A value that its field cannot hold, or that has no field, is an error.
func (m *Message) Write(dst, json []byte, zone *time.Location) ([]byte, error) {
	if err := jx.DecodeBytes(json).Validate(); err != nil {
		return dst, fmt.Errorf("not valid JSON: %w", err)
	}
	w, message, raw := writer{zone: zone}, dynamicpb.NewMessage(m.descriptor), jx.Raw(bytes.TrimSpace(json))
	fill := w.object
	if m.Name() == structName {
		fill = w.message
	}
	if err := fill(message, raw); err != nil {
		if len(w.path) > 0 {
			err = fmt.Errorf("%s: %w", clip(strings.Join(w.path, ".")), err)
		}
		return dst, err
	}
	// Deterministic, so that a record that is sent twice is a duplicate and no conflict.
	return proto.MarshalOptions{Deterministic: true}.MarshalAppend(dst, message)
}

// writer fills one message from JSON that is known to be valid. An error leaves the path at the field that failed.
type writer struct {
	zone  *time.Location
	path  []string
	depth int
}

func (w *writer) at(name string, body func() error) error {
	w.path = append(w.path, name)
	if err := body(); err != nil {
		return err
	}
	w.path = w.path[:len(w.path)-1]
	return nil
}

// members calls body for each member of an object, with its key in the path.
func (w *writer) members(raw jx.Raw, body func(key string, value jx.Raw) error) error {
	if raw.Type() != jx.Object {
		return mismatch(raw, "an object")
	}
	var failure error // kept apart, since jx would add its own words
	err := jx.DecodeBytes(raw).Obj(func(d *jx.Decoder, key string) error {
		value, err := next(d)
		if err != nil {
			return err
		}
		failure = w.at(key, func() error { return body(key, value) })
		return failure
	})
	return cmp.Or(failure, err)
}

func next(d *jx.Decoder) (jx.Raw, error) {
	raw, err := d.Raw()
	return bytes.TrimSpace(raw), err
}

var errTwice = errors.New("given twice")

func (w *writer) object(m protoreflect.Message, raw jx.Raw) error {
	d := m.Descriptor()
	given, blank := map[protoreflect.FieldDescriptor]bool{}, map[protoreflect.FieldDescriptor]bool{}
	err := w.members(nest(d, raw), func(key string, value jx.Raw) error {
		f := fieldNamed(d, key)
		switch {
		case f == nil:
			return fmt.Errorf("%s has no such field", d.FullName())
		case given[f]:
			return errTwice
		}
		if given[f] = true; isUnset(f, value) {
			return nil
		}
		if oneof := f.ContainingOneof(); oneof != nil && m.WhichOneof(oneof) != nil {
			// A row has a cell for each member of a oneof, and the empty ones give way.
			if string(value) == `""` {
				return nil
			}
			if other := m.WhichOneof(oneof); !blank[other] {
				return fmt.Errorf("%s is set too, and the oneof %s holds only one", other.Name(), oneof.Name())
			}
		}
		blank[f] = string(value) == `""`
		return w.field(m, f, value)
	})
	for n := range each(d.RequiredNumbers()) {
		if f := d.Fields().ByNumber(n); err == nil && !m.Has(f) {
			err = w.at(string(f.Name()), func() error { return errRequired })
		}
	}
	return err
}

func (w *writer) field(m protoreflect.Message, f protoreflect.FieldDescriptor, raw jx.Raw) error {
	switch {
	case f.IsMap():
		return w.dictionary(m.Mutable(f).Map(), f, unquoted(raw))
	case f.IsList():
		return w.list(m.Mutable(f).List(), f, unquoted(raw))
	}
	v, err := w.value(f, raw)
	if err == nil {
		m.Set(f, v)
	}
	return err
}

func (w *writer) list(list protoreflect.List, f protoreflect.FieldDescriptor, raw jx.Raw) error {
	if raw.Type() != jx.Array {
		return mismatch(raw, "a list")
	}
	var failure error
	err := jx.DecodeBytes(raw).Arr(func(d *jx.Decoder) error {
		element, err := next(d)
		if err != nil {
			return err
		}
		var v protoreflect.Value
		if v, failure = w.value(f, element); failure == nil {
			list.Append(v)
		}
		return failure
	})
	return cmp.Or(failure, err)
}

func (w *writer) dictionary(m protoreflect.Map, f protoreflect.FieldDescriptor, raw jx.Raw) error {
	return w.members(raw, func(text string, value jx.Raw) error {
		key, err := parseScalar(f.MapKey(), text)
		if err != nil {
			return err
		}
		if m.Has(key.MapKey()) {
			return errTwice
		}
		v, err := w.value(f.MapValue(), value)
		if err == nil {
			m.Set(key.MapKey(), v)
		}
		return err
	})
}
