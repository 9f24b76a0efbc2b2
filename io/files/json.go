package files

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// A jsonTable reads JSON Lines, arrays of objects and concatenated objects.
type jsonTable struct {
	objects objects
	object  bytes.Buffer // compact and valid
	members []member
	keys    []byte // backs the members' keys
}

// A member is a key of an object, unescaped, and its value as JSON.
type member struct {
	key   []byte
	value jx.Raw
}

func (t *jsonTable) next() (int, error) {
	raw, line, err := t.objects.read()
	if err != nil {
		return 0, err
	}
	if !utf8.Valid(raw) {
		return 0, atLine(line, errNotUTF8)
	}
	t.object.Reset()
	if err = json.Compact(&t.object, raw); err == nil {
		t.keys = t.keys[:0]
		t.members, err = t.split(t.members[:0], t.object.Bytes())
	}
	if err != nil {
		return 0, atLine(line, fmt.Errorf("the row is not valid JSON: %w", err))
	}
	return line, nil
}

// split appends an object's members.
func (t *jsonTable) split(members []member, object []byte) ([]member, error) {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(object)
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		t.keys = append(t.keys, key...)
		value, err := d.Raw()
		members = append(members, member{t.keys[len(t.keys)-len(key):], value})
		return err
	})
	return members, err
}

func (t *jsonTable) value(column string) (string, error) {
	raw := t.find(t.members, strings.TrimSpace(column))
	if raw == nil {
		return "", errNoColumn
	}
	switch raw.Type() {
	case jx.Null:
		return "", nil
	case jx.Number:
		return string(raw), nil
	case jx.String:
		text, err := jx.DecodeBytes(raw).Str()
		return strings.TrimSpace(text), err
	}
	return "", fmt.Errorf("%.60q is neither a string nor a number", []byte(raw))
}

// find prefers an exact key, then one in another case, then a nested path.
func (t *jsonTable) find(members []member, name string) jx.Raw {
	if value := lookup(members, name); value != nil || len(members) == 0 {
		return value
	}
	for i := range len(name) {
		if name[i] != '.' {
			continue
		}
		if value := t.find(t.inside(lookup(members, name[:i])), name[i+1:]); value != nil {
			return value
		}
	}
	return nil
}

// inside returns the members of value, if it is an object.
func (t *jsonTable) inside(value jx.Raw) []member {
	if value.Type() != jx.Object {
		return nil
	}
	members, _ := t.split(nil, value) // next checked the whole row
	return members
}

// lookup takes the last of repeated keys, as most JSON parsers do.
func lookup(members []member, name string) (value jx.Raw) {
	for _, m := range members {
		if string(m.key) == name {
			value = m.value
		}
	}
	if value != nil {
		return value
	}
	for _, m := range members {
		if sameName(string(m.key), name) {
			value = m.value
		}
	}
	return value
}

func (t *jsonTable) columns() []string { return t.paths("", t.members) }

func (t *jsonTable) paths(prefix string, members []member) []string {
	var paths []string
	for _, m := range members {
		path := fmt.Sprintf("%s%.60s", prefix, m.key)
		if inner := t.inside(m.value); prefix == "" && len(inner) > 0 {
			paths = append(paths, t.paths(path+".", inner)...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

func (t *jsonTable) payload() ([]byte, error) { return bytes.Clone(t.object.Bytes()), nil }
