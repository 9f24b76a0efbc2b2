package expr

import (
	"fmt"
	"math"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/plumbline/plumbline/transforms/decimal"
)

var (
	binaries = map[string]func(a, b decimal.Decimal) decimal.Decimal{
		operators.Add: decimal.Decimal.Add, operators.Subtract: decimal.Decimal.Sub, operators.Multiply: decimal.Decimal.Mul,
		operators.Divide: decimal.Decimal.Quo, operators.Modulo: decimal.Decimal.Rem,
	}
	unaries = map[string]func(decimal.Decimal) decimal.Decimal{
		operators.Negate: decimal.Decimal.Neg, "abs": decimal.Decimal.Abs,
		"int": decimal.Decimal.Truncate, "uint": decimal.Decimal.Truncate, "double": decimal.Decimal.OrZero,
	}
)

// onNumbers applies f to two nodes that must be numbers.
func onNumbers[T any](a, b *node, f func(x, y decimal.Decimal) (T, error)) (none T, err error) {
	x, errA := a.number()
	y, errB := b.number()
	if err := worse(errA, errB); err != nil {
		return none, err
	}
	return f(x, y)
}

// unlessNumbers evaluates an operator by f if it has numbers to do with, and otherwise as CEL does.
func (op *libraryFunction) unlessNumbers(a, b *node, f func(x, y decimal.Decimal) (ref.Val, error)) func() (ref.Val, error) {
	args := []*node{a, b}
	return func() (ref.Val, error) {
		v, w, err := op.both(a, b)
		if err != nil {
			return nil, err
		}
		x, errX := toDecimal(v)
		y, errY := toDecimal(w)
		switch {
		case errX == nil && errY == nil:
			return f(x, y)
		case kindOf(v) == aNumber:
			return nil, b.refuse(w, errY.Error())
		case kindOf(w) == aNumber:
			return nil, a.refuse(v, errX.Error())
		}
		return op.apply(args, []ref.Val{v, w})
	}
}

func (p *program) arithmetic(op *libraryFunction, args []*node, result kinds) *node {
	var n *node
	a, b, binary := args[0], args[1], binaries[op.name]
	compute := func(x, y decimal.Decimal) (decimal.Decimal, error) {
		d := binary(x, y)
		if d.IsNull() {
			return d, b.refuse(number{y}, "division by zero")
		}
		return p.bound(n, d, x, y)
	}
	// Where a number is wanted, + never joins strings: "1" + "e9" is no billion.
	n = numberNode(func() (decimal.Decimal, error) { return onNumbers(a, b, compute) })
	if result != aNumber {
		n.kinds = result
		n.value = op.unlessNumbers(a, b, func(x, y decimal.Decimal) (ref.Val, error) {
			d, err := compute(x, y)
			return number{d}, err
		})
	}
	return n
}

func (p *program) unary(name string, a *node) *node {
	f := unaries[name]
	return numberNode(func() (decimal.Decimal, error) {
		x, err := a.number()
		if err != nil {
			return x, err
		}
		if name == "uint" && x.Compare(decimal.New(0)) < 0 {
			return x, a.refuse(number{x}, "negative")
		}
		return f(x), p.spend(int64(x.Width()) * stepWork)
	})
}

// conversion is int, uint or double. A timestamp becomes its Unix seconds.
func (p *program) conversion(name string, a *node) *node {
	if a.numeric() {
		return p.unary(name, a)
	}
	seconds := *a
	seconds.number = func() (decimal.Decimal, error) {
		v, err := a.value()
		if t, ok := v.(types.Timestamp); ok && err == nil {
			return decimal.New(t.Unix()), nil
		}
		return a.asNumber(v, err)
	}
	return p.unary(name, &seconds)
}

func (p *program) round(args []*node) (n *node) {
	places := numberNode(func() (decimal.Decimal, error) { return decimal.New(0), nil })
	if len(args) > 1 {
		places = args[1]
	}
	compute := func(x, y decimal.Decimal) (decimal.Decimal, error) {
		to, ok := y.Int64()
		if !ok || to < math.MinInt8 || to > math.MaxInt8 {
			return x, places.refuse(number{y}, "not a number of places")
		}
		return p.bound(n, x.Round(int8(to)), x, y)
	}
	return numberNode(func() (decimal.Decimal, error) { return onNumbers(args[0], places, compute) })
}

// sum passes over nulls, as a measure does.
func (p *program) sum(a *node) (n *node) {
	return numberNode(func() (decimal.Decimal, error) {
		total := decimal.New(0)
		v, err := a.value()
		if err != nil {
			return total, err
		}
		whole, ok := v.(*list)
		if !ok {
			return total, a.refuse(v, "not a list")
		}
		for _, item := range whole.items {
			d, err := toDecimal(item)
			if err != nil && item != types.NullValue {
				return total, fmt.Errorf("%s holds %s: %w", a.label, describe(item), err)
			}
			if total, err = p.bound(n, total.Add(d), total, d); err != nil {
				return total, err
			}
		}
		return total, p.spend(weight(whole))
	})
}
