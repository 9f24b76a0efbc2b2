package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// libraryFunction is one of CEL's functions. It gets and gives whole numbers only.
type libraryFunction struct {
	*program
	signatures
	name    string
	binding *functions.Overload
}

// library returns CEL's function of a name, or nil.
func (c *compiler) library(name string, member bool) *libraryFunction {
	if !c.env.HasFunction(name) {
		return nil
	}
	declared := c.env.Functions()[name]
	bindings, _ := declared.Bindings() // they were checked when the environment was made
	f := &libraryFunction{program: c.program, signatures: signaturesOf(declared, member), name: name}
	if i := slices.IndexFunc(bindings, func(o *functions.Overload) bool { return o.Operator == name }); i >= 0 {
		f.binding = bindings[i]
	}
	return f
}

// node compiles a call. One on literals, such as duration("1h"), is made now, so that a bad one fails at the start.
func (f *libraryFunction) node(args []*node, result kinds) (*node, error) {
	values := make([]ref.Val, len(args))
	n := &node{kinds: result, value: func() (ref.Val, error) {
		if err := evaluate(args, values); err != nil {
			return nil, err
		}
		return f.apply(args, values)
	}}
	if slices.ContainsFunc(args, func(a *node) bool { return a.constant == nil }) {
		return n, nil
	}
	v, err := n.value()
	if err != nil {
		return nil, err
	}
	return constant(v), nil
}

func (f *libraryFunction) apply(args []*node, values []ref.Val) (ref.Val, error) {
	if i := slices.Index(values, ref.Val(types.NullValue)); i >= 0 {
		return nil, args[i].missing
	}
	if f.result(len(values), func(i int) kinds { return kindOf(values[i]) }) == 0 {
		return nil, f.failure(args, values, "cannot take that")
	}
	if err := f.spend(f.cost(values)); err != nil {
		return nil, err
	}
	switch first := values[0].(type) {
	case number:
		if f.name == "string" {
			return types.String(first.String()), nil
		}
	case *list:
		if f.name == operators.Add {
			return newList(slices.Concat(first.items, values[1].(*list).items)), nil
		}
	}
	for i, v := range values {
		if n, ok := v.(number); ok {
			whole, ok := n.Int64()
			if !ok {
				return nil, args[i].refuse(v, "not a whole number of 64 bits")
			}
			values[i] = types.Int(whole)
		}
	}
	switch v := f.invoke(values).(type) {
	case *types.Err:
		return nil, f.failure(args, values, fmt.Sprintf("fails with %.80q", v.Error()))
	case types.Int:
		return number{decimal.New(int64(v))}, nil
	case traits.Lister:
		var items []ref.Val
		for it := v.Iterator(); it.HasNext() == types.True; {
			items = append(items, it.Next())
		}
		return newList(items), nil
	default:
		return v, nil
	}
}

func (f *libraryFunction) invoke(values []ref.Val) ref.Val {
	switch b := f.binding; {
	case len(values) == 1 && b.Unary != nil:
		return b.Unary(values[0])
	case len(values) == 2 && b.Binary != nil:
		return b.Binary(values[0], values[1])
	default:
		return b.Function(values...)
	}
}

// cost is at least the size of what a call makes, so that it is refused before the memory is taken.
func (f *libraryFunction) cost(values []ref.Val) (work int64) {
	for _, v := range values {
		work += weight(v)
	}
	matches := func() int64 {
		return int64(strings.Count(string(values[0].(types.String)), string(values[1].(types.String))))
	}
	switch f.name {
	case "replace":
		work += matches() * weight(values[2])
	case "split":
		work += matches() * stepWork
	case "indexOf", "lastIndexOf": // they try each place in turn
		work += weight(values[0]) * weight(values[1]) / stepWork
	case "join":
		for _, item := range values[0].(*list).items {
			if work += weight(item); len(values) > 1 {
				work += weight(values[1])
			}
		}
	}
	return work
}

func (f *libraryFunction) failure(args []*node, values []ref.Val, why string) error {
	var shown []string
	for i, a := range args {
		if a.constant == nil {
			shown = append(shown, a.label+" is "+describe(values[i]))
		}
	}
	if why = spelling(f.name) + " " + why; shown == nil {
		return errors.New(why)
	}
	return fmt.Errorf("%s: %s", strings.Join(shown, ", "), why)
}

// matches takes its pattern only as a literal, which is compiled once and which no record can make costly.
func (p *program) matches(args []*node, _ kinds) (*node, error) {
	text, ok := args[1].constant.(types.String)
	if !ok {
		return nil, errors.New("the pattern of matches must be a literal")
	}
	pattern, err := regexp.Compile(string(text))
	return boolNode(func() (bool, error) {
		v, err := args[0].value()
		if err != nil {
			return false, err
		}
		s, ok := v.(types.String)
		if !ok {
			return false, args[0].refuse(v, "not a string")
		}
		if err := p.spend(weight(s) * stepWork); err != nil {
			return false, err
		}
		return pattern.MatchString(string(s)), nil
	}), err
}
