package expr

import (
	"errors"
	"fmt"
	"reflect"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// A value is a number, a list, an object, or CEL's null, bool, string, bytes, timestamp or duration.

// number stands in for CEL's int, uint and double.
type number struct{ decimal.Decimal }

func (n number) Type() ref.Type                            { return types.DoubleType }
func (n number) Value() any                                { return n.Decimal }
func (n number) Equal(v ref.Val) ref.Val                   { return types.Bool(n.is(v)) }
func (n number) ConvertToType(ref.Type) ref.Val            { return types.NoSuchOverloadErr() }
func (n number) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }

func (n number) is(v ref.Val) bool {
	d, err := toDecimal(v)
	return err == nil && d.Equal(n.Decimal)
}

// toDecimal returns the number that v is, or spells.
func toDecimal(v ref.Val) (decimal.Decimal, error) {
	switch v := v.(type) {
	case number:
		return v.Decimal, nil
	case types.String:
		if len(v) <= decimal.MaxLength {
			return decimal.Parse([]byte(v))
		}
	}
	return decimal.Decimal{}, decimal.ErrSyntax
}

type list struct {
	traits.Lister
	items []ref.Val
}

func newList(items []ref.Val) *list {
	return &list{types.NewRefValList(types.DefaultTypeAdapter, items), items}
}

// object is a map that keeps its keys in order, so that a loop over it always goes the same way.
type object struct {
	traits.Mapper
	keys   []ref.Val
	values map[ref.Val]ref.Val
}

func newObject() *object {
	values := map[ref.Val]ref.Val{}
	return &object{Mapper: types.NewRefValMap(types.DefaultTypeAdapter, values), values: values}
}

func (o *object) Size() ref.Val { return types.Int(len(o.keys)) }

func (o *object) set(key, value ref.Val) {
	if o.get(key) == nil {
		o.keys = append(o.keys, key)
	}
	o.values[hashable(key)] = value
}

// get returns the value of a key, or nil. A number is the same key as the string that spells it.
func (o *object) get(key ref.Val) ref.Val { return o.values[hashable(key)] }

func hashable(key ref.Val) ref.Val {
	switch key := key.(type) {
	case number:
		return types.String(key.String())
	case types.Bytes:
		return types.String(key)
	}
	return key
}

// decode reads the JSON value that d is at.
func decode(d *jx.Decoder) (ref.Val, error) {
	switch d.Next() {
	case jx.String:
		s, err := d.Str()
		return types.String(s), err
	case jx.Number:
		text, err := d.Raw()
		if n, err := decimal.Parse(text); err == nil {
			return number{n}, nil
		}
		return types.String(text), err // it is out of range, which matters only if it is computed with
	case jx.Bool:
		b, err := d.Bool()
		return types.Bool(b), err
	case jx.Array:
		var items []ref.Val
		err := d.Arr(func(d *jx.Decoder) error {
			item, err := decode(d)
			items = append(items, item)
			return err
		})
		return newList(items), err
	case jx.Object:
		o := newObject()
		return o, d.Obj(func(d *jx.Decoder, key string) error {
			value, err := decode(d)
			o.set(types.String(key), value)
			return err
		})
	default:
		return types.NullValue, d.Null()
	}
}

// describe writes v briefly, on one line.
func describe(v ref.Val) string {
	const most = 40
	switch v := v.(type) {
	case types.Null:
		return ErrMissing.Error()
	case types.String, types.Bytes:
		return fmt.Sprintf("%.*q", most, v.Value())
	case *list:
		return fmt.Sprintf("a list of %d", len(v.items))
	case *object:
		return "an object"
	}
	text := fmt.Sprint(v.Value())
	if len(text) > most {
		return text[:most] + "…"
	}
	return text
}
