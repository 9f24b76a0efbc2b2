package expr

import (
	"fmt"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// variable is the x of items.all(x, x > 0).
type variable struct {
	name  string
	value ref.Val
}

// variable returns the innermost one of a name, or nil.
func (c *compiler) variable(name string) *variable {
	for _, v := range slices.Backward(c.scope) {
		if v.name == name {
			return v
		}
	}
	return nil
}

func isLoop(name string) bool {
	return slices.Contains([]string{operators.All, operators.Exists, operators.ExistsOne, operators.Filter, operators.Map}, name)
}

// loop is one of CEL's macros, which go over the items of a list or the keys of an object.
type loop struct {
	*program
	variable
	name string
	over *node
	// test picks items, and result says what map makes of them. Either may be nil.
	test, result *node
	work         int64 // of each step
}

func (c *compiler) loop(e ast.Expr) (n *node, err error) {
	call := e.AsCall()
	l, args := &loop{program: c.program, name: call.FunctionName()}, call.Args()
	if len(args) != 2 && (len(args) != 3 || l.name != operators.Map) || args[0].Kind() != ast.IdentKind {
		return nil, c.errorf(e, "%s takes a name and an expression, as in items.%[1]s(x, x > 0)", l.name)
	}
	if l.over, err = c.compile(call.Target()); err != nil {
		return nil, err
	}
	l.variable.name = args[0].AsIdent()
	c.scope = append(c.scope, &l.variable)
	before := c.nodes
	body, err := c.compileAll(args[1:])
	if err != nil {
		return nil, err
	}
	c.scope, l.work = c.scope[:len(c.scope)-1], (c.nodes-before)*stepWork
	if l.name == operators.Map {
		l.result, body = body[len(body)-1], body[:len(body)-1]
	}
	if len(body) > 0 {
		l.test = body[0]
	}
	switch {
	case l.over.kinds&(aList|anObject) == 0:
		return nil, c.errorf(e, "%s is never a list", l.over.label)
	case l.test != nil && l.test.kinds&aBool == 0:
		return nil, c.errorf(e, "%s is never true or false", l.test.label)
	case l.name == operators.Map || l.name == operators.Filter:
		return &node{kinds: aList, value: l.run}, nil
	default:
		return &node{kinds: aBool, value: l.run}, nil
	}
}

func (l *loop) run() (ref.Val, error) {
	items, failed := l.items()
	quantifier, decisive := l.name == operators.All || l.name == operators.Exists, l.name == operators.Exists
	var kept []ref.Val
	for i, item := range items {
		if err := l.spend(l.work); err != nil {
			return nil, fmt.Errorf("in %s: %w", l.over.label, err)
		}
		picked, made, err := l.step(item)
		switch {
		case err != nil:
			l.program.work += errorWork
			if worse(failed, err) != failed { //nolint:errorlint // asks which of the two it is
				failed = fmt.Errorf("in %s[%d]: %w", l.over.label, i, err)
			}
		case quantifier && picked == decisive:
			return types.Bool(decisive), nil
		case !quantifier && picked:
			kept = append(kept, made)
		}
	}
	switch {
	case quantifier:
		return types.Bool(!decisive), failed
	case l.name == operators.ExistsOne:
		return types.Bool(len(kept) == 1), failed
	default:
		return newList(kept), failed
	}
}

func (l *loop) items() ([]ref.Val, error) {
	v, err := l.over.value()
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case *list:
		return v.items, nil
	case *object:
		return v.keys, nil
	}
	return nil, l.over.refuse(v, "not a list")
}

func (l *loop) step(item ref.Val) (picked bool, made ref.Val, err error) {
	if l.value, picked = item, true; l.test != nil {
		picked, err = l.test.truth()
	}
	if picked && l.result != nil {
		item, err = l.result.value()
	}
	return picked, item, err
}
