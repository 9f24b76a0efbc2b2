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
	text    bytes.Buffer // compact and valid
	row     object
}

func (t *jsonTable) next() (int, error) {
	raw, line, err := t.objects.read()
	if err != nil {
		return 0, err
	}
	if !utf8.Valid(raw) {
		return 0, atLine(line, errNotUTF8)
	}
	t.text.Reset()
	if err = json.Compact(&t.text, raw); err == nil {
		err = t.row.reset(t.text.Bytes())
	}
	if err != nil {
		return 0, atLine(line, fmt.Errorf("the row is not valid JSON: %w", err))
	}
	return line, nil
}

func (t *jsonTable) value(column string) (string, error) {
	raw := t.row.find(strings.TrimSpace(column))
	if raw == nil {
		return "", errNoColumn
	}
	text, err := textOf(raw)
	return strings.TrimSpace(text), err
}

// textOf returns the text of a string, a number or a boolean, and "" for null.
func textOf(raw jx.Raw) (string, error) {
	switch raw.Type() {
	case jx.Null:
		return "", nil
	case jx.Number, jx.Bool:
		return string(raw), nil
	case jx.String:
		return jx.DecodeBytes(raw).Str()
	}
	return "", fmt.Errorf("%.60q is neither a string nor a number", []byte(raw))
}

func (t *jsonTable) columns() []string { return paths("", t.row.members) }

func paths(prefix string, members []member) (all []string) {
	for _, m := range members {
		path := fmt.Sprintf("%s%.60s", prefix, m.key)
		if inner := inside(m.value); prefix == "" && len(inner.members) > 0 {
			all = append(all, paths(path+".", inner.members)...)
		} else {
			all = append(all, path)
		}
	}
	return all
}

func (t *jsonTable) payload() ([]byte, error) { return bytes.Clone(t.text.Bytes()), nil }
