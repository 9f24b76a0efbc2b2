package protobuf

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Breaks returns why reader cannot read what writer wrote, one line for each cause, by the rules of Confluent's
// registry. Fields match by number, so one may be renamed, added or removed, and enums may change freely.
func Breaks(reader, writer *Schema) []string {
	c := comparison{done: map[[2]protoreflect.MessageDescriptor]bool{}}
	if r, w := reader.file.Package(), writer.file.Package(); r != w {
		c.add("package", "it is written as %q and read as %q", w, r)
	}
	for _, m := range writer.all {
		if d := reader.counterpart(m.descriptor); d != nil {
			c.message(d, m.descriptor)
		} else {
			c.add(localName(m.descriptor), "the reader has no such message")
		}
	}
	return c.breaks
}

type comparison struct {
	done   map[[2]protoreflect.MessageDescriptor]bool
	breaks []string
}

func (c *comparison) add(where, format string, args ...any) {
	c.breaks = append(c.breaks, where+": "+fmt.Sprintf(format, args...))
}

func (c *comparison) message(read, written protoreflect.MessageDescriptor) {
	pair := [2]protoreflect.MessageDescriptor{read, written}
	if c.done[pair] {
		return
	}
	c.done[pair] = true
	for r := range each(read.Fields()) {
		w := written.Fields().ByNumber(r.Number())
		if w != nil {
			c.field(r, w)
		}
		if isRequired(r) && w == nil {
			c.add(localName(r), "the reader requires it, and the writer has no field %d", r.Number())
		} else if isRequired(r) && !isRequired(w) {
			c.add(localName(r), "the reader requires it, and the writer may leave it out")
		}
	}
	for w := range each(written.Fields()) {
		r, oneof := read.Fields().ByNumber(w.Number()), oneofOf(w)
		switch {
		case r == nil && isRequired(w):
			c.add(localName(w), "the writer requires it, and the reader has no field %d", w.Number())
		case oneof != nil && read.Oneofs().ByName(oneof.Name()) != nil && (r == nil || oneofOf(r) == nil || oneofOf(r).Name() != oneof.Name()):
			c.add(localName(w), "the reader's oneof %s lacks it, and would seem unset", oneof.Name())
		}
	}
	for oneof := range each(read.Oneofs()) {
		c.oneof(oneof, written)
	}
}

func (c *comparison) field(r, w protoreflect.FieldDescriptor) {
	switch {
	case !c.sameType(r, w):
		c.add(localName(r), "field %d is written as %s and read as %s", r.Number(), typeName(w), typeName(r))
	case r.IsList() != w.IsList() && encodings[r.Kind()].wire != protowire.BytesType && r.Message() == nil:
		c.add(localName(r), "field %d is repeated in only one of them, and a list of numbers may be packed", r.Number())
	}
}

func (c *comparison) sameType(r, w protoreflect.FieldDescriptor) bool {
	switch {
	case r.IsMap() && w.IsMap():
		return c.sameType(r.MapKey(), w.MapKey()) && c.sameType(r.MapValue(), w.MapValue())
	case r.IsMap() != w.IsMap(), !sameEncoding(r, w):
		return false
	case r.Message() == nil:
		return true
	case localName(r.Message()) != localName(w.Message()):
		return false
	}
	c.message(r.Message(), w.Message())
	return true
}

// oneof finds fields that the writer may set together, and of which the reader would keep one.
func (c *comparison) oneof(oneof protoreflect.OneofDescriptor, written protoreflect.MessageDescriptor) {
	var names []string
	homes := map[protoreflect.Descriptor]bool{}
	for r := range each(oneof.Fields()) {
		if w := written.Fields().ByNumber(r.Number()); w != nil {
			var home protoreflect.Descriptor = w
			if oneofOf(w) != nil {
				home = oneofOf(w)
			}
			names, homes[home] = append(names, string(r.Name())), true
		}
	}
	if len(homes) > 1 {
		c.add(localName(oneof), "the oneof keeps one of %s, and the writer may set several", strings.Join(names, ", "))
	}
}

func isRequired(d protoreflect.FieldDescriptor) bool { return d.Cardinality() == protoreflect.Required }

// oneofOf passes over the oneof that the compiler makes for an optional field.
func oneofOf(d protoreflect.FieldDescriptor) protoreflect.OneofDescriptor {
	if oneof := d.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		return oneof
	}
	return nil
}
