package expr

import (
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// call compiles an operator, a function or a macro.
func (c *compiler) call(e ast.Expr) (*node, error) {
	call := e.AsCall()
	name, member, parts := call.FunctionName(), call.IsMemberFunction(), call.Args()
	if member {
		if isLoop(name) {
			return c.loop(e)
		}
		if full := strings.Join(pathOf(call.Target()), ".") + "." + name; c.env.HasFunction(full) {
			name, member = full, false // as in strings.quote(s)
		} else {
			parts = append([]ast.Expr{call.Target()}, parts...)
		}
	}
	args, err := c.compileAll(parts)
	if err != nil {
		return nil, err
	}
	f := c.function(name, member)
	if f == nil {
		return nil, c.errorf(e, "there is no function %s", name)
	}
	result := f.result(len(args), func(i int) kinds {
		if f.loose {
			return args[i].loosely()
		}
		return args[i].kinds
	})
	if result == 0 {
		labels := make([]string, len(args))
		for i, arg := range args {
			labels[i] = arg.label
		}
		return nil, c.errorf(e, "%s cannot take (%s)", spelling(name), strings.Join(labels, ", "))
	}
	n, err := f.build(args, result)
	if err != nil {
		return nil, c.errorf(e, "%v", err)
	}
	return n, nil
}

// spelling returns a function's name as it is written: "+" for "_+_".
func spelling(name string) string { return strings.Trim(strings.ReplaceAll(name, "_", ""), "@") }

type function struct {
	signatures
	// loose takes a string that spells a number for one.
	loose bool
	build func(args []*node, result kinds) (*node, error)
}

// function returns the function of a name, or nil. Whatever handles numbers or nulls is ours, and the rest is CEL's.
func (c *compiler) function(name string, member bool) *function {
	theirs := c.library(name, member)
	var declared signatures
	if theirs != nil {
		declared = theirs.signatures
	}
	ours := func(s signatures, build func(args []*node) *node) *function {
		return &function{s, true, func(args []*node, _ kinds) (*node, error) { return build(args), nil }}
	}
	takes := func(result kinds, params ...kinds) signatures { return signatures{{params, result}} }
	switch name {
	case operators.LogicalAnd, operators.LogicalOr:
		return ours(declared, func(a []*node) *node { return logic(name == operators.LogicalOr, a[0], a[1]) })
	case operators.LogicalNot:
		return ours(declared, func(a []*node) *node { return not(a[0]) })
	case operators.Conditional:
		return ours(declared, func(a []*node) *node { return choice(a[0], a[1], a[2]) })
	case operators.Equals:
		return ours(declared, func(a []*node) *node { return c.equals(a[0], a[1]) })
	case operators.NotEquals:
		return ours(declared, func(a []*node) *node { return not(c.equals(a[0], a[1])) })
	case operators.In:
		return ours(declared, func(a []*node) *node { return c.in(a[0], a[1]) })
	case operators.Index:
		return ours(declared, func(a []*node) *node { return c.index(a[0], a[1]) })
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		return ours(declared, func(a []*node) *node { return c.order(theirs, a[0], a[1]) })
	case operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo:
		return &function{declared, true, func(a []*node, result kinds) (*node, error) { return c.arithmetic(theirs, a, result), nil }}
	case operators.Negate, "abs":
		return ours(takes(aNumber, aNumber), func(a []*node) *node { return c.unary(name, a[0]) })
	case "int", "uint", "double":
		return ours(declared, func(a []*node) *node { return c.conversion(name, a[0]) })
	case "round":
		return ours(append(takes(aNumber, aNumber), takes(aNumber, aNumber, aNumber)...), c.round)
	case "sum":
		return ours(takes(aNumber, aList), func(a []*node) *node { return c.sum(a[0]) })
	case "has":
		return ours(takes(aBool, anything), func(a []*node) *node { return not(c.equals(a[0], constant(types.NullValue))) })
	case "dyn":
		return ours(declared, func(a []*node) *node { return a[0] })
	case "matches":
		return &function{declared, false, c.matches}
	case "type", "format": // both would bring floats back
		return nil
	}
	if theirs == nil || theirs.binding == nil || strings.HasPrefix(name, "_") { // those are for CEL's own use
		return nil
	}
	return &function{declared, false, func(a []*node, result kinds) (*node, error) { return theirs.node(a, result) }}
}
