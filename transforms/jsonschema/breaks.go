package jsonschema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	js "github.com/santhosh-tekuri/jsonschema/v6"
)

// The limits of a comparison: alternatives multiply, and a definition that is used twice breaks twice.
const (
	maxSteps  = 500_000
	maxBreaks = 100
)

// Breaks returns why reader may refuse a value that writer allows, one line for each cause. It is empty only if that
// is proved impossible: what cannot be decided is a break that says so.
func Breaks(reader, writer *Checker) []string {
	p := prover{results: map[string][]flaw{}, open: map[string]int{}}
	flaws := p.covers(reader.schema, anything.and(writer.schema))
	if p.steps > maxSteps {
		flaws = flawf("cannot prove compatibility: the schemas have too many alternatives")
	}
	var lines []string
	for _, f := range flaws {
		lines = append(lines, oneLine(cmp.Or(strings.TrimPrefix(f.path, "."), "the top level")+": "+f.text))
	}
	return lines
}

// flaw is a break at a path such as .items[].sku, from the value in hand.
type flaw struct{ path, text string }

func flawf(format string, args ...any) []flaw { return []flaw{{text: fmt.Sprintf(format, args...)}} }

func unproved(keyword string) []flaw {
	return flawf("cannot prove that what the writer allows meets the reader's %s", keyword)
}

type prover struct {
	results map[string][]flaw
	proved  []string       // the results with no flaw, in order
	open    map[string]int // the questions in hand, with the depth at which each was asked
	depth   int            // in the value
	steps   int            // a question costs the square of its schemas, since they hold each other
}

// covers returns why r may refuse one of the values w.
func (p *prover) covers(r *js.Schema, w values) []flaw {
	question := fmt.Sprintf("%p %s", r, w.key())
	if flaws, ok := p.results[question]; ok || r == nil || w.types == 0 {
		return flaws
	}
	// A recursive schema asks the same of a part of the value. Values are finite, so that may be assumed.
	depth, again := p.open[question]
	if again && depth < p.depth {
		return nil
	}
	if p.steps += 1 + len(w.all)*len(w.all); again || p.steps > maxSteps {
		return unproved("$ref")
	}
	p.open[question] = p.depth
	mark := len(p.proved)
	var flaws []flaw
	for _, f := range p.decide(r, w) {
		if len(flaws) < maxBreaks && !slices.Contains(flaws, f) {
			flaws = append(flaws, f)
		}
	}
	delete(p.open, question)
	if p.results[question] = flaws; flaws == nil {
		p.proved = append(p.proved, question)
		return nil
	}
	for _, assumed := range p.proved[mark:] { // these may rest on what has just failed
		delete(p.results, assumed)
	}
	p.proved = p.proved[:mark]
	return flaws
}

// inside is covers for a part of the value.
func (p *prover) inside(step string, r *js.Schema, w values) (flaws []flaw) {
	p.depth++
	for _, f := range p.covers(r, w) {
		flaws = append(flaws, flaw{step + f.path, f.text})
	}
	p.depth--
	return flaws
}

func (p *prover) decide(r *js.Schema, w values) (flaws []flaw) {
	if slices.ContainsFunc(w.all, func(s *js.Schema) bool { return alike(r, s) }) {
		return nil
	}
	if r.DynamicRef != nil || r.RecursiveRef != nil {
		return unproved("dynamic $ref")
	}
	if list, ok := w.list(); ok {
		return refused(r, list)
	}
	if branches := w.branches(); branches != nil {
		for _, branch := range branches {
			flaws = append(flaws, p.covers(r, branch)...)
		}
		return flaws
	}
	if r.Bool != nil && !*r.Bool {
		return flawf("the writer allows it, and the reader does not")
	}
	if allowed := typesOf(r); w.types&^allowed != 0 {
		flaws = flawf("the writer allows %s, and the reader only %s", w.types, allowed)
		w.types &= allowed
	}
	for _, part := range append([]*js.Schema{r.Ref}, r.AllOf...) {
		flaws = append(flaws, p.covers(part, w)...)
	}
	for _, one := range w.byType() {
		if list, ok := one.list(); ok && flaws == nil {
			flaws = refused(r, list)
		} else if !ok {
			flaws = slices.Concat(flaws, p.keywords(r, one), p.logic(r, one))
		}
	}
	return flaws
}

func refused(r *js.Schema, list []any) (flaws []flaw) {
	for _, v := range list {
		if r.Validate(v) != nil {
			text, _ := json.Marshal(v)
			flaws = append(flaws, flawf("the writer allows %.60s, and the reader does not", text)...)
		}
	}
	return flaws
}

// logic checks the keywords that combine schemas, for values of one type.
func (p *prover) logic(r *js.Schema, w values) (flaws []flaw) {
	if r.AnyOf != nil {
		flaws = p.choice("anyOf", r.AnyOf, w)
	}
	if r.OneOf != nil && !w.has(func(s *js.Schema) bool { return alike(r.OneOf, s.OneOf) }) {
		flaws = append(flaws, p.choice("oneOf", r.OneOf, w)...)
	}
	if r.Not != nil && !w.excludes(r.Not) && !w.has(func(s *js.Schema) bool { return s.Not != nil && p.covers(s.Not, anything.and(r.Not)) == nil }) {
		flaws = append(flaws, unproved("not")...)
	}
	if r.If == nil {
		return flaws
	}
	then, otherwise := w.and(r.If), w
	for _, s := range w.all {
		if !onlyRef(s) && alike(r.If, s.If) {
			then, otherwise = then.and(s.Then), otherwise.and(s.Else)
		}
	}
	if !w.excludes(r.If) && p.covers(r.Then, then) != nil || p.covers(r.Else, otherwise) != nil {
		flaws = append(flaws, unproved("if")...)
	}
	return flaws
}

// choice checks an anyOf or a oneOf.
func (p *prover) choice(keyword string, branches []*js.Schema, w values) []flaw {
	branches = slices.DeleteFunc(slices.Clone(branches), w.excludes)
	switch {
	case len(branches) == 0:
		return flawf("the writer allows %s that fits no branch of the reader's %s", w.types, keyword)
	case len(branches) == 1:
		return p.covers(branches[0], w)
	case keyword == "anyOf" && slices.ContainsFunc(branches, func(b *js.Schema) bool { return p.covers(b, w) == nil }):
		return nil
	default:
		return unproved(keyword)
	}
}
