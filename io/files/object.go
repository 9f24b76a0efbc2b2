package files

import (
	"slices"

	"github.com/go-faster/jx"
)

// An object is a compact JSON object that can be searched and edited. A name
// with dots is a literal key, or else a nested path.
type object struct {
	text    []byte
	members []member
	keys    []byte // backs the members' keys
	changed bool
}

// A member is a key of an object, unescaped, and its value as JSON.
type member struct {
	key   []byte
	value jx.Raw
}

func (o *object) reset(text []byte) error {
	*o = object{text: text, members: o.members[:0], keys: o.keys[:0]}
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(text)
	return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		o.keys = append(o.keys, key...)
		value, err := d.Raw()
		o.members = append(o.members, member{o.keys[len(o.keys)-len(key):], value})
		return err
	})
}

// inside returns value as an object, which is empty if it is none.
func inside(value jx.Raw) (o object) {
	if value.Type() == jx.Object {
		_ = o.reset(value) // the whole row has been checked
	}
	return o
}

// index prefers an exact key to one in another case. It takes the last of
// repeated keys, as most JSON parsers do.
func (o *object) index(key string) int {
	for i := len(o.members) - 1; i >= 0; i-- {
		if string(o.members[i].key) == key {
			return i
		}
	}
	for i := len(o.members) - 1; i >= 0; i-- {
		if sameName(string(o.members[i].key), key) {
			return i
		}
	}
	return -1
}

// find returns the value that a name has, or nil.
func (o *object) find(name string) jx.Raw {
	if i := o.index(name); i >= 0 {
		return o.members[i].value
	}
	for dot := range len(name) {
		if inner, _ := o.under(name, dot); len(inner.members) > 0 {
			if value := inner.find(name[dot+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}

// under returns the object that a name's path enters at a dot, and its index.
func (o *object) under(name string, dot int) (object, int) {
	if name[dot] == '.' {
		if i := o.index(name[:dot]); i >= 0 {
			return inside(o.members[i].value), i
		}
	}
	return object{}, -1
}

// replace spells the keys that lead to a name as the name does, and gives it a
// value, unless that is nil. It reports whether the name was found.
func (o *object) replace(name string, value jx.Raw) bool {
	if i := o.index(name); i >= 0 {
		o.set(i, name, value)
		return true
	}
	for dot := range len(name) {
		if inner, i := o.under(name, dot); len(inner.members) > 0 && inner.replace(name[dot+1:], value) {
			o.set(i, name[:dot], inner.bytes())
			return true
		}
	}
	return false
}

func (o *object) set(i int, key string, value jx.Raw) {
	m := &o.members[i]
	if string(m.key) != key {
		m.key, o.changed = []byte(key), true
	}
	if value != nil && !slices.Equal(m.value, value) {
		m.value, o.changed = value, true
	}
}

func (o *object) add(key string, value jx.Raw) {
	o.members, o.changed = append(o.members, member{[]byte(key), value}), true
}

func (o *object) remove(i int) { o.members, o.changed = slices.Delete(o.members, i, i+1), true }

// bytes returns the object, as it was written unless it has been changed.
func (o *object) bytes() []byte {
	if !o.changed {
		return o.text
	}
	w := jx.Writer{Buf: make([]byte, 0, len(o.text)+32)}
	w.ObjStart()
	for i, m := range o.members {
		if i > 0 {
			w.Comma()
		}
		w.FieldStart(string(m.key))
		w.Raw(m.value)
	}
	w.ObjEnd()
	return w.Buf
}
