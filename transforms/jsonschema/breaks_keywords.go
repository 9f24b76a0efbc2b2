package jsonschema

import (
	"fmt"
	"math/big"
	"slices"

	js "github.com/santhosh-tekuri/jsonschema/v6"
)

// keywords checks what r asks of values of one type, which are too many to list.
func (p *prover) keywords(r *js.Schema, w values) []flaw {
	if r.Enum != nil || r.Const != nil {
		return flawf("the reader allows only the values that it lists, and the writer lists none")
	}
	switch w.types {
	case integers, fractions:
		return numberFlaws(r, w)
	case texts:
		return slices.Concat(
			lengthFlaws("Length", r, w, func(s *js.Schema) (least, most *int) { return s.MinLength, s.MaxLength }),
			kept("pattern", r, w, func(s *js.Schema) js.Regexp { return s.Pattern }),
			kept("format", r, w, func(s *js.Schema) *js.Format { return s.Format }))
	case arrays:
		return p.array(r, w)
	default:
		return p.object(r, w)
	}
}

// kept passes a keyword that the reader lacks, or that the writer has too.
func kept[T any](keyword string, r *js.Schema, w values, get func(*js.Schema) T) []flaw {
	if alike(get(r), get(&js.Schema{})) || w.has(func(s *js.Schema) bool { return alike(get(r), get(s)) }) {
		return nil
	}
	return unproved(keyword)
}

func lengthFlaws(noun string, r *js.Schema, w values, get func(*js.Schema) (least, most *int)) (flaws []flaw) {
	least, most := get(r)
	if least != nil && *least > 0 && !w.has(func(s *js.Schema) bool { n, _ := get(s); return n != nil && *n >= *least }) {
		flaws = flawf("the reader's min%s is %d, and the writer allows less", noun, *least)
	}
	if most != nil && !w.has(func(s *js.Schema) bool { _, n := get(s); return n != nil && *n <= *most }) {
		flaws = append(flaws, flawf("the reader's max%s is %d, and the writer allows more", noun, *most)...)
	}
	return flaws
}

// bound is a limit on a number. Its sign is 1 for an upper one, and -1 for a lower one.
type bound struct {
	keyword string
	at      *big.Rat
	sign    int
	open    bool
}

func boundsOf(s *js.Schema) []bound {
	return slices.DeleteFunc([]bound{
		{"minimum", s.Minimum, -1, false}, {"exclusiveMinimum", s.ExclusiveMinimum, -1, true},
		{"maximum", s.Maximum, 1, false}, {"exclusiveMaximum", s.ExclusiveMaximum, 1, true},
	}, func(b bound) bool { return b.at == nil })
}

// whole returns the last integer within the bound.
func (b bound) whole() bound {
	n := new(big.Int).Div(b.at.Num(), b.at.Denom()) // rounds down
	if b.at.IsInt() && b.open || !b.at.IsInt() && b.sign < 0 {
		n.Sub(n, big.NewInt(int64(b.sign)))
	}
	return bound{b.keyword, new(big.Rat).SetInt(n), b.sign, false}
}

func (b bound) within(outer bound) bool {
	beyond := b.at.Cmp(outer.at) * b.sign
	return b.sign == outer.sign && (beyond < 0 || beyond == 0 && (b.open || !outer.open))
}

func numberFlaws(r *js.Schema, w values) (flaws []flaw) {
	for _, outer := range boundsOf(r) {
		within := func(b bound) bool { return b.within(outer) || w.types == integers && b.whole().within(outer) }
		if !w.has(func(s *js.Schema) bool { return slices.ContainsFunc(boundsOf(s), within) }) {
			flaws = append(flaws, flawf("the reader's %s is %s, and the writer allows numbers beyond it", outer.keyword, exact(outer.at))...)
		}
	}
	if r.MultipleOf == nil {
		return flaws
	}
	divides := func(n *big.Rat) bool { return n != nil && new(big.Rat).Quo(n, r.MultipleOf).IsInt() }
	if w.types == integers && divides(big.NewRat(1, 1)) || w.has(func(s *js.Schema) bool { return divides(s.MultipleOf) }) {
		return flaws
	}
	return append(flaws, flawf("the reader's multipleOf is %s, and the writer allows other numbers", exact(r.MultipleOf))...)
}

func (p *prover) array(r *js.Schema, w values) []flaw {
	flaws := slices.Concat(
		lengthFlaws("Items", r, w, func(s *js.Schema) (least, most *int) { return s.MinItems, s.MaxItems }),
		kept("uniqueItems", r, w, func(s *js.Schema) bool { return s.UniqueItems }),
		kept("contains", r, w, func(s *js.Schema) []any { return []any{s.Contains, s.MinContains, s.MaxContains} }))
	if r.UnevaluatedItems != nil {
		flaws = append(flaws, unproved("unevaluatedItems")...)
	}
	longest := 0
	for _, s := range append(slices.Clip(w.all), r) {
		first, _ := itemSchemas(s)
		longest = max(longest, len(first))
	}
	for i := 0; i <= longest && !w.has(func(s *js.Schema) bool { return s.MaxItems != nil && *s.MaxItems <= i }); i++ {
		item, step := anything, "[]"
		for _, s := range w.all {
			item = item.and(itemSchema(s, i))
		}
		if i < longest {
			step = fmt.Sprintf("[%d]", i)
		}
		if flaws = append(flaws, p.inside(step, itemSchema(r, i), item)...); item.types == 0 {
			break // no array is longer
		}
	}
	return flaws
}

// itemSchemas returns the schemas of an array's first items and of the rest, in the words of any draft.
func itemSchemas(s *js.Schema) (first []*js.Schema, rest *js.Schema) {
	switch items := s.Items.(type) {
	case []*js.Schema:
		return items, asSchema(s.AdditionalItems)
	case *js.Schema:
		return nil, items
	default:
		return s.PrefixItems, s.Items2020
	}
}

func itemSchema(s *js.Schema, i int) *js.Schema {
	first, rest := itemSchemas(s)
	if i < len(first) {
		return first[i]
	}
	return rest
}

var nothing = &js.Schema{Bool: new(false)}

// asSchema reads a keyword that may be a schema, a boolean or absent.
func asSchema(keyword any) *js.Schema {
	if keyword == false {
		return nothing
	}
	s, _ := keyword.(*js.Schema)
	return s
}
