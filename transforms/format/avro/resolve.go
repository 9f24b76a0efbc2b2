package avro

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-faster/jx"
)

// A step reads one of the writer's types as one of the reader's.
type step struct {
	kind kind // the writer's, or none if the step only fails
	logical
	size     int
	err      error
	symbols  []*step // of an enum: each is its text, or fails
	text     []byte
	items    *step
	branches []*step
	members  []member // in the writer's order, among the defaults
	order    []int    // the members in the reader's order, if that differs
}

// A member is a field of either record.
type member struct {
	name string
	key  []byte // "name": or nil if the reader lacks the field
	step *step
	// fallback is read in place of the input, if the writer lacks the field.
	fallback  []byte
	isDefault bool
	place     int // among the reader's fields
}

// promotions lists what else each kind may be read as.
var promotions = map[kind][]kind{
	int32Kind:   {int64Kind, float32Kind, float64Kind},
	int64Kind:   {float32Kind, float64Kind},
	float32Kind: {float64Kind},
	stringKind:  {bytesKind},
	bytesKind:   {stringKind},
}

// Breaks says why reader cannot read all that writer can write, by the rules
// of Avro's specification: one line for each cause.
func Breaks(reader, writer *Schema) []string {
	r := resolver{steps: map[[2]*node]*step{}}
	r.resolve(writer.root, reader.root, "")
	return r.breaks
}

// A resolver compiles steps. What cannot be read becomes a step that fails, so
// that only the records that reach it are refused.
type resolver struct {
	steps  map[[2]*node]*step
	breaks []string
}

func (c *resolver) broken(path string, err error) *step {
	if path == "" {
		c.breaks = append(c.breaks, err.Error())
	} else {
		c.breaks = append(c.breaks, inField(path, err).Error())
	}
	return &step{err: err}
}

func (c *resolver) resolve(w, r *node, path string) *step {
	if w.kind != union {
		match := bestMatch(w, r)
		if match == nil {
			return c.broken(path, fmt.Errorf("%s cannot be read as %s", w, r))
		}
		r = match
	}
	if s := c.steps[[2]*node{w, r}]; s != nil {
		return s
	}
	s := &step{kind: w.kind, size: w.Size}
	c.steps[[2]*node{w, r}] = s
	// The writer knows its own unit and scale, but the reader says whether the field has any.
	if r.meaning != plain {
		s.logical = cmp.Or(w.logical, r.logical)
	}
	if w.meaning == scaled && r.meaning == scaled && (w.Scale != r.Scale || w.Precision != r.Precision) {
		c.broken(path, fmt.Errorf("%s cannot be read as %s", w, r)) // by other clients
	}
	switch w.kind {
	case stringKind, bytesKind:
		s.kind = r.kind
	case enum:
		c.resolveSymbols(s, w, r, path)
	case array, mapKind:
		s.items = c.resolve(w.items, r.items, path)
	case union:
		for _, branch := range w.branches {
			s.branches = append(s.branches, c.resolve(branch, r, path))
		}
	case record:
		c.resolveFields(s, w, r, path)
	}
	return s
}

// bestMatch returns r, or the branch of r, that reads w best, or nil.
func bestMatch(w, r *node) *node {
	choices := r.branches
	if r.kind != union {
		choices = []*node{r}
	}
	alike := func(r *node) bool { return r.kind == w.kind && (w.kind != fixed || r.Size == w.Size) }
	for _, matches := range []func(*node) bool{
		func(r *node) bool { return alike(r) && (!w.isNamed() || r.name == w.name) },
		func(r *node) bool {
			return alike(r) && slices.ContainsFunc(r.Aliases, func(a string) bool { return a == w.name || a == shortName(w.name) })
		},
		func(r *node) bool { return alike(r) && shortName(r.name) == shortName(w.name) },
		func(r *node) bool { return slices.Contains(promotions[w.kind], r.kind) },
	} {
		if i := slices.IndexFunc(choices, matches); i >= 0 {
			return choices[i]
		}
	}
	return nil
}

func (c *resolver) resolveSymbols(s *step, w, r *node, path string) {
	known := map[string]bool{}
	for _, symbol := range r.Symbols {
		known[symbol] = true
	}
	for _, symbol := range w.Symbols {
		switch {
		case known[symbol]:
			s.symbols = append(s.symbols, &step{text: quote(symbol)})
		case r.HasEnumDefault:
			s.symbols = append(s.symbols, &step{text: quote(r.EnumDefault)})
		default:
			s.symbols = append(s.symbols, c.broken(path, fmt.Errorf("the reader's %s has no symbol %.60q, and no default", r, symbol)))
		}
	}
}

func (c *resolver) resolveFields(s *step, w, r *node, path string) {
	written := make([]bool, len(r.fields))
	for _, f := range w.fields {
		m := member{name: f.name, place: -1}
		if place, ok := r.byName[f.name]; !ok {
			m.step = c.resolve(f.node, f.node, "")
		} else if to := r.fields[place]; written[place] {
			m.name, m.step = to.name, c.broken(dotted(path, to.name), errors.New("its name and aliases match two of the writer's fields"))
		} else {
			m, written[place] = newMember(to, place, c.resolve(f.node, to.node, dotted(path, to.name))), true
		}
		s.members = append(s.members, m)
	}
	for place, f := range r.fields {
		if !written[place] {
			next := slices.IndexFunc(s.members, func(m member) bool { return m.place > place })
			if next < 0 {
				next = len(s.members)
			}
			s.members = slices.Insert(s.members, next, c.defaultMember(f, place, dotted(path, f.name)))
		}
	}
	order := make([]int, len(r.fields))
	for i, m := range s.members {
		if m.key != nil {
			order[m.place] = i
		}
	}
	if !slices.IsSorted(order) {
		s.order = order
	}
}

func (c *resolver) defaultMember(f field, place int, path string) member {
	if f.fallback == nil {
		return newMember(f, place, c.broken(path, errors.New("the writer's schema lacks it, and it has no default")))
	}
	fallback, err := f.fallback()
	if err != nil {
		return newMember(f, place, c.broken(path, err))
	}
	m := newMember(f, place, c.resolve(f.node, f.node, path))
	m.fallback, m.isDefault = fallback, true
	return m
}

func newMember(f field, place int, s *step) member {
	return member{name: f.name, key: append(quote(f.name), ':'), step: s, place: place}
}

func quote(text string) []byte {
	var w jx.Writer
	w.Str(text)
	return w.Buf
}
