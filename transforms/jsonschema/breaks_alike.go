package jsonschema

import (
	"fmt"
	"reflect"
	"slices"

	js "github.com/santhosh-tekuri/jsonschema/v6"
)

// alike reports whether two schemas, or two values of a keyword, are the same but for their annotations.
func alike[T any](a, b T) bool {
	return likeness{}.alike(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem())
}

// likeness holds the pairs of schemas that have been met, which ends the recursion.
type likeness map[[2]*js.Schema]bool

var annotations = []string{"Location", "ID", "Anchor", "Title", "Description", "Default", "Comment", "ReadOnly", "WriteOnly", "Examples", "Deprecated"}

func (l likeness) alike(a, b reflect.Value) bool {
	if a.IsZero() || b.IsZero() {
		return a.IsZero() == b.IsZero()
	}
	if a.Kind() == reflect.Interface {
		return l.alike(a.Elem(), b.Elem())
	}
	if a.Type() != b.Type() {
		return false
	}
	switch x := a.Interface().(type) {
	case *js.Schema:
		return l.schemas(x, b.Interface().(*js.Schema))
	case js.Regexp:
		return x.String() == b.Interface().(js.Regexp).String()
	case *js.Format:
		return x.Name == b.Interface().(*js.Format).Name
	}
	switch a.Kind() {
	case reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			if !l.alike(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return a.Len() == b.Len()
	case reflect.Map:
		others := map[string]reflect.Value{} // a key is a name or a pattern
		for key, value := range b.Seq2() {
			others[fmt.Sprint(key)] = value
		}
		for key, value := range a.Seq2() {
			if other, ok := others[fmt.Sprint(key)]; !ok || !l.alike(value, other) {
				return false
			}
		}
		return a.Len() == b.Len()
	default:
		return reflect.DeepEqual(a.Interface(), b.Interface())
	}
}

func (l likeness) schemas(a, b *js.Schema) bool {
	if l[[2]*js.Schema{a, b}] {
		return true
	}
	l[[2]*js.Schema{a, b}] = true
	for field, value := range reflect.ValueOf(a).Elem().Fields() {
		if field.IsExported() && !slices.Contains(annotations, field.Name) && !l.alike(value, reflect.ValueOf(b).Elem().FieldByIndex(field.Index)) {
			return false
		}
	}
	return a.DynamicRef == nil && a.RecursiveRef == nil // where those lead depends on the schemas around them
}
