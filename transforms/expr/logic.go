package expr

import (
	"slices"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// logic is || if decisive is true, and && if it is false. As in CEL, a side that decides excuses the other's error.
func logic(decisive bool, a, b *node) *node {
	return boolNode(func() (bool, error) {
		x, errA := a.truth()
		if errA == nil && x == decisive {
			return decisive, nil
		}
		y, errB := b.truth()
		if errB == nil && y == decisive {
			return decisive, nil
		}
		return !decisive, worse(errA, errB)
	})
}

func not(a *node) *node {
	return boolNode(func() (bool, error) {
		x, err := a.truth()
		return !x, err
	})
}

func choice(test, yes, no *node) *node {
	return &node{
		kinds:  yes.kinds | no.kinds,
		value:  func() (ref.Val, error) { return choose(test, yes.value, no.value) },
		number: func() (decimal.Decimal, error) { return choose(test, yes.number, no.number) },
	}
}

func choose[T any](test *node, yes, no func() (T, error)) (none T, err error) {
	switch ok, err := test.truth(); {
	case err != nil:
		return none, err
	case ok:
		return yes()
	default:
		return no()
	}
}

// both evaluates the two sides of an operator, and pays for a pass over the second.
func (p *program) both(a, b *node) (x, y ref.Val, err error) {
	x, errA := a.value()
	y, errB := b.value()
	if err := worse(errA, errB); err != nil {
		return nil, nil, err
	}
	return x, y, p.spend(weight(y))
}

func (p *program) equals(a, b *node) *node {
	return boolNode(func() (bool, error) {
		x, y, err := p.both(a, b)
		if err != nil {
			return false, err
		}
		return p.equal(x, y), p.spend(0)
	})
}

// equal gives up when the work runs out, which the caller then reports.
func (p *program) equal(x, y ref.Val) bool {
	if p.spend(stepWork+min(weight(x), weight(y))) != nil {
		return false
	}
	if n, ok := y.(number); ok {
		return n.is(x)
	}
	switch x := x.(type) {
	case *list:
		y, ok := y.(*list)
		return ok && slices.EqualFunc(x.items, y.items, p.equal)
	case *object:
		y, ok := y.(*object)
		return ok && len(x.keys) == len(y.keys) && !slices.ContainsFunc(x.keys, func(key ref.Val) bool {
			return y.get(key) == nil || !p.equal(x.get(key), y.get(key))
		})
	}
	return types.Equal(x, y) == types.True
}

func (p *program) in(item, whole *node) *node {
	return boolNode(func() (bool, error) {
		x, y, err := p.both(item, whole)
		if err != nil {
			return false, err
		}
		switch y := y.(type) {
		case *list:
			return slices.ContainsFunc(y.items, func(v ref.Val) bool { return p.equal(x, v) }), p.spend(0)
		case *object:
			return y.get(x) != nil, p.spend(weight(x))
		}
		return false, whole.refuse(y, "not a list")
	})
}

// order is <, <=, > or >=.
func (p *program) order(op *libraryFunction, a, b *node) *node {
	holds := map[string][3]bool{
		operators.Less: {true, false, false}, operators.LessEquals: {true, true, false},
		operators.Greater: {false, false, true}, operators.GreaterEquals: {false, true, true},
	}[op.name]
	compare := func(x, y decimal.Decimal) (bool, error) {
		return holds[x.Compare(y)+1], p.spend(int64(x.Width()+y.Width()) * stepWork)
	}
	if a.kinds == aNumber || b.kinds == aNumber {
		return boolNode(func() (bool, error) { return onNumbers(a, b, compare) })
	}
	return &node{kinds: aBool, value: op.unlessNumbers(a, b, func(x, y decimal.Decimal) (ref.Val, error) {
		ok, err := compare(x, y)
		return types.Bool(ok), err
	})}
}
