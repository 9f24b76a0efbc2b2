package expr

import (
	"errors"
	"fmt"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// node is a compiled part of an expression.
type node struct {
	kinds kinds
	value func() (ref.Val, error)
	// number gives the value where only a number will do. Unless a node sets it, it converts the value.
	number func() (decimal.Decimal, error)
	// constant is the value of a literal.
	constant ref.Val
	// label is what an error calls the node, and missing is the error for when it is null.
	label   string
	missing error
}

func constant(v ref.Val) *node {
	return &node{kinds: kindOf(v), constant: v, value: func() (ref.Val, error) { return v, nil }}
}

func numberNode(compute func() (decimal.Decimal, error)) *node {
	return &node{kinds: aNumber, number: compute, value: func() (ref.Val, error) {
		d, err := compute()
		return number{d}, err
	}}
}

func boolNode(decide func() (bool, error)) *node {
	return &node{kinds: aBool, value: func() (ref.Val, error) {
		b, err := decide()
		return types.Bool(b), err
	}}
}

// numeric reports whether n can be a number, or spell one.
func (n *node) numeric() bool {
	if n.constant != nil {
		_, err := toDecimal(n.constant)
		return err == nil
	}
	return n.kinds&(aNumber|aString) != 0
}

// loosely returns the kinds that n can serve as in arithmetic.
func (n *node) loosely() kinds {
	if n.numeric() {
		return n.kinds | aNumber
	}
	return n.kinds
}

// asNumber converts what evaluating n gave.
func (n *node) asNumber(v ref.Val, err error) (decimal.Decimal, error) {
	if err != nil {
		return decimal.Decimal{}, err
	}
	d, err := toDecimal(v)
	if err != nil {
		return d, n.refuse(v, err.Error())
	}
	return d, nil
}

func (n *node) truth() (bool, error) {
	v, err := n.value()
	b, ok := v.(types.Bool)
	if err == nil && !ok {
		err = n.refuse(v, "not true or false")
	}
	return bool(b) && err == nil, err
}

// refuse returns the error for a value of n that will not do.
func (n *node) refuse(v ref.Val, why string) error {
	if v == types.NullValue {
		return n.missing
	}
	return fmt.Errorf("%s is %s: %s", n.label, describe(v), why)
}

// worse returns the first error, but a missing field only if nothing else is wrong: that one is often excused.
func worse(first, second error) error {
	if first == nil || second != nil && errors.Is(first, ErrMissing) && !errors.Is(second, ErrMissing) {
		return second
	}
	return first
}

// evaluate fills values with those of nodes.
func evaluate(nodes []*node, values []ref.Val) (failed error) {
	for i, n := range nodes {
		var err error
		values[i], err = n.value()
		failed = worse(failed, err)
	}
	return failed
}
