package payload

import (
	"errors"
	"fmt"

	"github.com/plumbline/plumbline/transforms/expr"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/jsonschema"
)

// checks is a feed's filter, JSON Schema and rules, compiled. The first two may be nil.
type checks struct {
	where  *expr.Condition
	schema *jsonschema.Checker
	rules  []rule
}

type rule struct {
	name string
	*expr.Condition
}

func newChecks(where string, c feed.Checks) (all checks, err error) {
	if where != "" {
		if all.where, err = expr.NewCondition(where); err != nil {
			return all, fmt.Errorf("where: %w", err)
		}
	}
	if c.JSONSchema != nil {
		if all.schema, err = jsonschema.New(*c.JSONSchema); err != nil {
			return all, fmt.Errorf("json_schema: %w", err)
		}
	}
	for _, r := range c.Rules {
		condition, err := expr.NewCondition(r.Condition)
		if err != nil {
			return all, fmt.Errorf("rule %s: %w", r.Name, err)
		}
		all.rules = append(all.rules, rule{r.Name, condition})
	}
	return all, nil
}

func (c *checks) conditions() (all []*expr.Condition) {
	if c.where != nil {
		all = append(all, c.where)
	}
	for _, r := range c.rules {
		all = append(all, r.Condition)
	}
	return all
}

// Filtered reports whether `where` leaves the record out. As in SQL, it does so if a missing field leaves it undecided.
func (r *Reader) Filtered() (bool, error) {
	if r.checks.where == nil {
		return false, nil
	}
	wanted, err := r.checks.where.Check(&r.record)
	if err != nil && !errors.Is(err, expr.ErrMissing) {
		return false, fmt.Errorf("where: %w", err)
	}
	return !wanted, nil
}

// Check fails at the first of the JSON Schema and the rules that the record breaks. It returns the fields that the
// JSON Schema does not know.
func (r *Reader) Check() (unknown []string, err error) {
	if r.checks.schema != nil {
		if unknown, err = r.checks.schema.Check(r.json); err != nil {
			return unknown, fmt.Errorf("json_schema: %w", err)
		}
	}
	for _, rule := range r.checks.rules {
		if holds, err := rule.Check(&r.record); err != nil {
			return unknown, fmt.Errorf("rule %s: %w", rule.name, err)
		} else if !holds {
			return unknown, fmt.Errorf("rule %s: %s", rule.name, rule.Show(&r.record))
		}
	}
	return unknown, nil
}
