package jsonschema

import (
	"cmp"
	"maps"
	"slices"

	js "github.com/santhosh-tekuri/jsonschema/v6"
)

// maxUnknown is the most unknown fields that are told of one payload.
const maxUnknown = 100

// listing is what some schemas say may be in one value. Its parts are worked out when a payload first has them,
// since a schema may refer to itself.
type listing struct {
	schemas []*js.Schema
	// fields has an entry for each listed property, which is nil until it is needed.
	fields   map[string]*listing
	patterns []js.Regexp
	items    *listing
	// known holds the listing of each schema that stands alone, which ends the descent of one that refers to itself.
	known map[*js.Schema]*listing
}

func listingOf(s *js.Schema) *listing {
	return (&listing{known: map[*js.Schema]*listing{}}).of([]*js.Schema{s})
}

func (l *listing) of(schemas []*js.Schema) *listing {
	if len(schemas) == 1 && l.known[schemas[0]] != nil {
		return l.known[schemas[0]]
	}
	made := &listing{fields: map[string]*listing{}, known: l.known}
	if made.add(schemas...); len(schemas) == 1 {
		l.known[schemas[0]] = made
	}
	return made
}

// add takes in schemas, and those that apply to the same value through them.
func (l *listing) add(schemas ...*js.Schema) {
	for _, s := range schemas {
		if s == nil || slices.Contains(l.schemas, s) {
			continue
		}
		l.schemas = append(l.schemas, s)
		for name := range s.Properties {
			l.fields[name] = nil
		}
		l.patterns = slices.AppendSeq(l.patterns, maps.Keys(s.PatternProperties))
		l.add(slices.Concat([]*js.Schema{s.Ref, s.RecursiveRef, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)...)
		l.add(slices.Collect(maps.Values(s.DependentSchemas))...)
	}
}

func (l *listing) part(pick func(*js.Schema) *js.Schema) *listing {
	var parts []*js.Schema
	for _, s := range l.schemas {
		if part := pick(s); part != nil {
			parts = append(parts, part)
		}
	}
	return l.of(parts)
}

// unknown returns the dotted names of the fields in v that are not listed, where any are.
func (l *listing) unknown(v any) []string {
	names := l.collect(nil, make([]byte, 0, 64), v)
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxUnknown)]
}

func (l *listing) collect(names []string, prefix []byte, v any) []string {
	if len(l.schemas) == 0 {
		return names
	}
	switch v := v.(type) {
	case []any:
		if l.items == nil {
			l.items = l.part(func(s *js.Schema) *js.Schema {
				older, _ := s.Items.(*js.Schema)
				return cmp.Or(s.Items2020, older)
			})
		}
		for _, item := range v {
			names = l.items.collect(names, prefix, item)
		}
	case map[string]any:
		for key, value := range v {
			inner, listed := l.fields[key]
			if listed && inner == nil {
				inner = l.part(func(s *js.Schema) *js.Schema { return s.Properties[key] })
				l.fields[key] = inner
			}
			if listed {
				names = inner.collect(names, append(append(prefix, key...), '.'), value)
			} else if len(l.fields) > 0 && !slices.ContainsFunc(l.patterns, func(p js.Regexp) bool { return p.MatchString(key) }) {
				names = append(names, string(prefix)+key)
			}
		}
	}
	return names
}
