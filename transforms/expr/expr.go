// Package expr evaluates CEL expressions on records: the rules and filter of a feed, and its computed measures.
//
// The syntax, the values and the library of functions are cel-go's. The evaluation is not, since CEL has three kinds
// of number that do not mix, one of them a float, and fails on a missing field. Here there is one kind, an exact
// decimal, and a missing field is null.
//
// Nothing in this package is safe for concurrent use.
package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// ErrMissing is wrapped by the error of a condition that a missing or null field kept from being decided.
var ErrMissing = errors.New("missing or null")

// Condition is an expression that is true or false of a record.
type Condition struct{ *program }

// NewCondition compiles a condition.
func NewCondition(text string) (*Condition, error) {
	p, err := compile(text)
	if err != nil {
		return nil, err
	}
	if p.root.kinds&aBool == 0 {
		return nil, fmt.Errorf("%s is never true or false", p.root.label)
	}
	return &Condition{p}, nil
}

// Check reports whether c holds for r.
func (c *Condition) Check(r *Record) (ok bool, err error) {
	c.start(r)
	return c.root.truth()
}

// Show gives the fields of c with their values in r, as in `amount is -5, coupon is missing or null`.
func (c *Condition) Show(r *Record) string {
	c.start(r)
	shown := make([]string, len(c.fields))
	for i, f := range c.fields {
		if v, err := f.value(r); err != nil {
			shown[i] = err.Error()
		} else {
			shown[i] = f.label() + " is " + describe(v)
		}
	}
	return strings.Join(shown, ", ")
}

// Number is an expression that computes a measured value.
type Number struct{ *program }

var (
	// unit is the end of a column's name, as in "Speed (km/h)".
	unit = regexp.MustCompile(`([\pL\pN.]) +(\([^\s()*]*\)|\[[^\s\[\]*]*\])$`)
	// operator is what no name is taken to have.
	operator = regexp.MustCompile(`[*+/<>="\[]|&&|\|\||\s[-%?]\s|\s-$|\w\(|^\(|^record\.`)
	// plainName would compile, to a field or a constant, but is a name.
	plainName = regexp.MustCompile(`^([\w.]*|\d[\d.-]*|kafka\.headers\.[\w.-]+)$`)
)

// NewNumber compiles a number. It returns nil, and no error, if text can only be the name of a field.
func NewNumber(text string) (*Number, error) {
	if plainName.MatchString(text) && !strings.HasPrefix(text, "record.") {
		return nil, nil
	}
	p, err := compile(text)
	if err == nil && !p.root.numeric() {
		err = fmt.Errorf("%s is never a number", p.root.label)
	}
	switch {
	case err == nil:
		return &Number{p}, nil
	case operator.MatchString(unit.ReplaceAllString(text, "$1")):
		return nil, fmt.Errorf("%w; for a field of that name, write record[%.60q]", err, text)
	default:
		return nil, nil
	}
}

// Eval computes n for r. The result is null if a field that it needs is missing or null.
func (n *Number) Eval(r *Record) (decimal.Decimal, error) {
	n.start(r)
	d, err := n.root.number()
	if errors.Is(err, ErrMissing) {
		return decimal.Decimal{}, nil
	}
	return d, err
}
