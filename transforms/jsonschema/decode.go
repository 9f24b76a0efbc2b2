package jsonschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// maxDepth is the deepest nesting of a payload. The validator's work grows with the square of it.
const maxDepth = 100

// refusal is why a value was not handed to the validator.
type refusal struct{ error }

// decode reads the value at a path into the types that the validator takes. Numbers stay text, which it reads
// exactly, so one with a huge exponent is refused here.
func decode(d *jx.Decoder, path []string) (value any, err error) {
	if path == nil {
		path = make([]string, 0, 8)
	}
	if len(path) > maxDepth {
		return nil, refusal{fmt.Errorf("%s nests deeper than %d", subject(path[:1]), maxDepth)}
	}
	switch d.Next() {
	case jx.String:
		value, err = d.Str()
	case jx.Bool:
		value, err = d.Bool()
	case jx.Number:
		text, _ := d.Raw() // Parse refuses what Raw does
		if _, err := decimal.Parse(text); err != nil {
			return nil, refusal{fmt.Errorf("%s is %w", subject(path), err)}
		}
		value = json.Number(text)
	case jx.Array:
		items := []any{}
		err = d.Arr(func(d *jx.Decoder) error {
			item, err := decode(d, append(path, strconv.Itoa(len(items))))
			items = append(items, item)
			return err
		})
		value = items
	case jx.Object:
		members := map[string]any{}
		value, err = members, d.Obj(func(d *jx.Decoder, key string) (err error) {
			members[key], err = decode(d, append(path, key))
			return err
		})
	default:
		err = d.Null()
	}
	if err != nil {
		return nil, cause(err)
	}
	return value, nil
}

// cause takes off what jx wraps an error in at each level of nesting.
func cause(err error) error {
	if r, ok := errors.AsType[refusal](err); ok {
		return r
	}
	return refusal{fmt.Errorf("not valid JSON: %w", err)}
}
