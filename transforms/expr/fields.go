package expr

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/plumbline/plumbline/transforms/feed"
)

// pathOf returns the names in a.b["c"], or nil if e is anything else.
func pathOf(e ast.Expr) []string {
	var from ast.Expr
	var last string
	switch {
	case e.Kind() == ast.IdentKind:
		return []string{e.AsIdent()}
	case e.Kind() == ast.SelectKind:
		from, last = e.AsSelect().Operand(), e.AsSelect().FieldName()
	case e.Kind() == ast.CallKind && e.AsCall().FunctionName() == operators.Index:
		key, _ := e.AsCall().Args()[1].AsLiteral().(types.String)
		from, last = e.AsCall().Args()[0], string(key)
	}
	if last != "" {
		if path := pathOf(from); path != nil {
			return append(path, last)
		}
	}
	return nil
}

// placeOf returns the part of the record that e names, if it does.
func (c *compiler) placeOf(e ast.Expr) (place, bool) {
	path := pathOf(e)
	switch {
	case path == nil || c.variable(path[0]) != nil:
		return place{}, false
	case path[0] == "record":
		return place{name: strings.Join(path[1:], ".")}, true
	default:
		name := strings.Join(path, ".")
		return place{name, name == allHeaders || !feed.InPayload(name)}, true
	}
}

func (c *compiler) field(at place) *node {
	i := slices.IndexFunc(c.fields, func(f *field) bool { return f.place == at })
	if i < 0 {
		i, c.fields = len(c.fields), append(c.fields, &field{place: at})
	}
	f := c.fields[i]
	return &node{kinds: anyJSON, label: at.label(), value: func() (ref.Val, error) { return f.value(c.record) }}
}

// index is from[key]. What is not there is null, as a missing field is.
func (c *compiler) index(from, key *node) *node {
	return &node{kinds: anything, value: func() (ref.Val, error) {
		whole, k, err := c.both(from, key)
		if err != nil {
			return nil, err
		}
		switch whole := whole.(type) {
		case *object:
			if v := whole.get(k); v != nil {
				return v, nil
			}
		case *list:
			d, err := toDecimal(k)
			if i, ok := d.Int64(); err == nil && ok && i >= 0 && i < int64(len(whole.items)) {
				return whole.items[i], nil
			}
		}
		return types.NullValue, nil
	}}
}
