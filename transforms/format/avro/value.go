package avro

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// A value is parsed JSON, with its keys in order and its numbers as written.
type value struct {
	kind  jx.Type
	key   string  // in the object that holds it
	text  string  // of a string, a number or a boolean
	items []value // of an array or an object
}

func parseJSON(json []byte) (value, error) {
	if !utf8.Valid(json) || !jx.Valid(json) {
		return value{}, errors.New("the record is not valid JSON")
	}
	return parseValue(jx.DecodeBytes(json), "", 1)
}

func parseValue(d *jx.Decoder, key string, depth int) (v value, err error) {
	v = value{kind: d.Next(), key: key}
	add := func(d *jx.Decoder, key string) error {
		item, err := parseValue(d, key, depth+1)
		v.items = append(v.items, item)
		return err
	}
	switch {
	case v.kind == jx.String:
		v.text, err = d.Str()
	case v.kind != jx.Object && v.kind != jx.Array:
		var raw jx.Raw
		raw, err = d.Raw()
		v.text = strings.TrimSpace(string(raw))
	case depth > maxDepth:
		err = errTooDeep
	case v.kind == jx.Object:
		err = d.Obj(add)
	default:
		err = d.Arr(func(d *jx.Decoder) error { return add(d, "") })
	}
	if errors.Is(err, errTooDeep) {
		err = errTooDeep // without the prefix that jx adds at each level
	}
	return v, err
}

// String shows the value in errors.
func (v value) String() string {
	switch v.kind {
	case jx.Object:
		return "an object"
	case jx.Array:
		return "an array"
	case jx.String:
		return fmt.Sprintf("%.60q", v.text)
	}
	return fmt.Sprintf("%.60s", v.text)
}
