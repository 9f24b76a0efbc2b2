package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	js "github.com/santhosh-tekuri/jsonschema/v6"
)

// typeSet is a set of JSON's types. Integers and other numbers are apart, so that no two types overlap.
type typeSet uint8

const (
	nulls typeSet = 1 << iota
	booleans
	integers
	fractions
	texts
	arrays
	objects
	allTypes = 1<<iota - 1
)

var typeSets = map[string]typeSet{
	"null": nulls, "boolean": booleans, "integer": integers, "number": integers | fractions, "string": texts, "array": arrays, "object": objects,
}

func typesOf(s *js.Schema) (set typeSet) {
	switch {
	case s.Bool != nil && !*s.Bool:
		return 0
	case s.Types == nil:
		return allTypes
	}
	for _, name := range s.Types.ToStrings() {
		set |= typeSets[name]
	}
	return set
}

func (t typeSet) String() string {
	if t == allTypes {
		return "any value"
	}
	if t&fractions != 0 {
		t &^= integers
	}
	var names []string
	for i, name := range []string{"null", "a boolean", "an integer", "a number", "a string", "an array", "an object"} {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// values stands for the values of some types that meet all of some schemas. A proof may ignore any of those schemas'
// keywords, since that only makes the set larger.
type values struct {
	types typeSet
	all   []*js.Schema
	split int // how many of their anyOfs and oneOfs have had a branch chosen
}

var anything = values{types: allTypes}

func (v values) key() string {
	key := fmt.Append(nil, uint8(v.types), v.split)
	for _, s := range v.all {
		key = fmt.Appendf(key, " %p", s)
	}
	return string(key)
}

// and narrows the values to those that meet the schemas too. A nil schema allows anything.
func (v values) and(schemas ...*js.Schema) values {
	for _, s := range schemas {
		if s == nil || slices.Contains(v.all, s) {
			continue
		}
		v.types, v.all = v.types&typesOf(s), append(slices.Clip(v.all), s)
		v = v.and(s.Ref).and(s.AllOf...)
	}
	return v
}

// has reports whether one of the schemas passes a test.
func (v values) has(test func(*js.Schema) bool) bool {
	return slices.ContainsFunc(v.all, func(s *js.Schema) bool { return !onlyRef(s) && test(s) })
}

// onlyRef reports whether s has a $ref in a draft that ignores what stands beside one.
func onlyRef(s *js.Schema) bool { return s.Ref != nil && s.DraftVersion < 2019 }

func (v values) byType() (parts []values) {
	for t := nulls; t <= objects; t <<= 1 {
		if v.types&t != 0 {
			parts = append(parts, values{t, v.all, v.split})
		}
	}
	return parts
}

// branches splits the values by the next anyOf or oneOf, if there is one.
func (v values) branches() (parts []values) {
	var choices [][]*js.Schema
	for _, s := range v.all {
		choices = append(choices, s.AnyOf, s.OneOf)
	}
	if choices = slices.DeleteFunc(choices, func(c []*js.Schema) bool { return c == nil }); v.split == len(choices) {
		return nil
	}
	for _, branch := range choices[v.split] {
		parts = append(parts, values{v.types, v.all, v.split + 1}.and(branch))
	}
	return parts
}

// list returns the values, if they are few enough to have names.
func (v values) list() (list []any, ok bool) {
	if ok = v.types&^(nulls|booleans) == 0; ok {
		list = []any{nil, false, true}
	}
	for _, s := range v.all {
		if s.Const != nil {
			list, ok = []any{*s.Const}, true
		} else if s.Enum != nil {
			list, ok = slices.Clone(s.Enum.Values), true
		}
	}
	var types js.Types
	for name, set := range typeSets {
		if v.types&set != 0 {
			types.Add(name)
		}
	}
	v.all = append(slices.Clip(v.all), &js.Schema{Types: &types})
	return slices.DeleteFunc(list, func(value any) bool {
		return v.types == 0 || v.has(func(s *js.Schema) bool { return s.Validate(value) != nil })
	}), ok
}

// excludes reports whether none of the values meets s: by their types, or by a required property that tells them apart.
func (v values) excludes(s *js.Schema) bool {
	both := v.and(s)
	return both.isEmpty() || both.types == objects && both.has(func(s *js.Schema) bool {
		return slices.ContainsFunc(s.Required, func(name string) bool { return both.property(name).isEmpty() })
	})
}

func (v values) isEmpty() bool {
	list, ok := v.list()
	return ok && len(list) == 0
}

func (v values) property(name string) values {
	part := anything
	for _, s := range v.all {
		part = part.and(propertySchemas(s, name)...)
	}
	return part
}
