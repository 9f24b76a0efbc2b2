package jsonschema

import (
	"maps"
	"slices"
	"strings"

	js "github.com/santhosh-tekuri/jsonschema/v6"
)

func (p *prover) object(r *js.Schema, w values) []flaw {
	flaws := slices.Concat(
		lengthFlaws("Properties", r, w, func(s *js.Schema) (least, most *int) { return s.MinProperties, s.MaxProperties }),
		kept("propertyNames", r, w, func(s *js.Schema) *js.Schema { return s.PropertyNames }),
		kept("dependencies", r, w, func(s *js.Schema) map[string]any { return s.Dependencies }),
		kept("dependentRequired", r, w, func(s *js.Schema) map[string][]string { return s.DependentRequired }),
		kept("dependentSchemas", r, w, func(s *js.Schema) map[string]*js.Schema { return s.DependentSchemas }))
	if r.UnevaluatedProperties != nil {
		flaws = append(flaws, unproved("unevaluatedProperties")...)
	}
	for _, name := range r.Required {
		if !w.has(func(s *js.Schema) bool { return slices.Contains(s.Required, name) }) {
			flaws = append(flaws, flaw{"." + name, "the reader requires it, and the writer does not"})
		}
	}
	listed := map[string]*js.Schema{}
	for _, s := range append(slices.Clip(w.all), r) {
		maps.Copy(listed, s.Properties)
	}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		flaws = append(flaws, p.property(name, r, w)...)
	}
	for _, pattern := range patternsOf(r) {
		for _, part := range w.unlisted(pattern, nil) {
			flaws = append(flaws, p.inside("./"+pattern.String()+"/", r.PatternProperties[pattern], part)...)
		}
	}
	for _, part := range w.unlisted(nil, patternsOf(r)) {
		found := p.inside(".*", asSchema(r.AdditionalProperties), part)
		if found != nil && r.AdditionalProperties == false {
			found = flawf("the writer allows properties that it does not list, and the reader does not")
		}
		flaws = append(flaws, found...)
	}
	return flaws
}

func (p *prover) property(name string, r *js.Schema, w values) (flaws []flaw) {
	part := w.property(name)
	for _, s := range propertySchemas(r, name) {
		flaws = append(flaws, p.inside("."+name, s, part)...)
	}
	// This is the break that surprises: adding an optional property to an open object.
	if flaws != nil && len(part.all) == 0 {
		return []flaw{{"." + name, `only the reader lists it, so the writer may give it any value: it lacks "additionalProperties": false`}}
	}
	return flaws
}

// propertySchemas returns the schemas that s applies to a property.
func propertySchemas(s *js.Schema, name string) (schemas []*js.Schema) {
	if listed := s.Properties[name]; listed != nil {
		schemas = append(schemas, listed)
	}
	for _, pattern := range patternsOf(s) {
		if pattern.MatchString(name) {
			schemas = append(schemas, s.PatternProperties[pattern])
		}
	}
	if schemas == nil {
		return []*js.Schema{asSchema(s.AdditionalProperties)}
	}
	return schemas
}

func patternsOf(s *js.Schema) []js.Regexp {
	return slices.SortedFunc(maps.Keys(s.PatternProperties), func(a, b js.Regexp) int { return strings.Compare(a.String(), b.String()) })
}

// unlisted returns sets that together hold every value of a property that no schema lists, if its name matches one
// pattern, which may be nil, and none of the others.
func (v values) unlisted(matches js.Regexp, misses []js.Regexp) (parts []values) {
	common := anything
	var patterned *js.Schema
	for _, s := range v.all {
		if len(s.PatternProperties) == 0 {
			common = common.and(asSchema(s.AdditionalProperties))
		} else {
			patterned = s
		}
	}
	if patterned == nil {
		return []values{common}
	}
	for _, pattern := range patternsOf(patterned) {
		part := common.and(patterned.PatternProperties[pattern])
		if alike(pattern, matches) {
			return []values{part}
		}
		if !slices.ContainsFunc(misses, func(other js.Regexp) bool { return alike(pattern, other) }) {
			parts = append(parts, part)
		}
	}
	return append(parts, common.and(asSchema(patterned.AdditionalProperties)))
}
