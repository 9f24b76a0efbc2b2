package protobuf

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-faster/jx"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// fieldNamed finds a field by its name, by its name in Protobuf's own JSON, or by either in another letter case.
func fieldNamed(d protoreflect.MessageDescriptor, key string) (found protoreflect.FieldDescriptor) {
	if f := cmp.Or(d.Fields().ByName(protoreflect.Name(key)), d.Fields().ByJSONName(key)); f != nil {
		return f
	}
	for f := range each(d.Fields()) {
		if strings.EqualFold(key, string(f.Name())) || strings.EqualFold(key, f.JSONName()) {
			if found != nil {
				return nil
			}
			found = f
		}
	}
	return found
}

// isUnset reports whether a value is null, or an empty cell for a field that cannot hold an empty string.
func isUnset(f protoreflect.FieldDescriptor, value jx.Raw) bool {
	if string(value) != `""` {
		return value.Type() == jx.Null
	}
	if m := f.Message(); m != nil && !f.IsList() && formOf(m) == formValue {
		return false
	} else if m != nil && !f.IsList() && formOf(m) == formBare {
		f = m.Fields().Get(0)
	}
	return f.IsList() || encodings[f.Kind()].family != protoreflect.BytesKind
}

// unquoted returns the object or the list that a string spells, as in a cell of a CSV file. Any other value stays.
func unquoted(raw jx.Raw) jx.Raw {
	text, err := jx.DecodeBytes(raw).StrBytes()
	if inner := jx.Raw(bytes.TrimSpace(text)); err == nil && (inner.Type() == jx.Object || inner.Type() == jx.Array) && jx.Valid(inner) {
		return inner
	}
	return raw
}

// nest turns flat keys such as customer.id into objects. One whose cells are all empty is left out.
func nest(d protoreflect.MessageDescriptor, raw jx.Raw) jx.Raw {
	type group struct {
		jx.Encoder
		filled bool
	}
	var (
		outer  jx.Encoder
		groups = map[protoreflect.FieldDescriptor]*group{}
	)
	outer.ObjStart()
	err := jx.DecodeBytes(raw).Obj(func(in *jx.Decoder, key string) error {
		value, err := next(in)
		target := &outer
		if head, rest, flat := strings.Cut(key, "."); flat {
			if f := fieldNamed(d, head); f != nil && f.Message() != nil && !f.IsList() {
				if groups[f] == nil {
					groups[f] = &group{}
					groups[f].ObjStart()
				}
				g := groups[f]
				target, key, g.filled = &g.Encoder, rest, g.filled || value.Type() != jx.Null && string(value) != `""`
			}
		}
		target.FieldStart(key)
		target.Raw(value)
		return err
	})
	if err != nil || len(groups) == 0 {
		return raw
	}
	for f := range each(d.Fields()) {
		if g := groups[f]; g != nil && g.filled {
			g.ObjEnd()
			outer.FieldStart(string(f.Name()))
			outer.Raw(g.Bytes())
		}
	}
	outer.ObjEnd()
	return outer.Bytes()
}
