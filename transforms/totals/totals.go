// Package totals adds records up. Every sum is exact, so neither the order of records nor their split over shards
// changes a total.
package totals

import (
	"maps"
	"slices"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Totals holds a window's total for each group. A group is written as a JSON object, such as {"region":"eu"}.
type Totals map[string]*Total

// Total is what the records of one group add up to.
type Total struct {
	_        struct{} `cbor:",toarray"`
	Count    int64
	Checksum uint64
	Measures []Measure
}

// Measure is the running value of a feed's measure. Its JSON form is part of the store's format.
type Measure struct {
	_    struct{} `cbor:",toarray"`
	Name string   `json:"name"`
	Op   feed.Op  `json:"op"`
	// N counts the records that had the field.
	N int64 `json:"n"`
	// Value is the sum, for a mean.
	Value decimal.Decimal `json:"value"`
}

// New returns the total of no records.
func New(measures []feed.Measure) *Total {
	t := &Total{Measures: make([]Measure, len(measures))}
	for i, m := range measures {
		t.Measures[i] = Measure{Name: m.Name, Op: m.Op}
	}
	return t
}

// Add counts one record, given its term of the checksum and a value for each measure.
func (t *Total) Add(term uint64, values []decimal.Decimal) {
	t.Count++
	t.Checksum += term
	for i := range t.Measures {
		if !values[i].IsNull() {
			t.Measures[i].add(1, values[i])
		}
	}
}

func (m *Measure) add(n int64, value decimal.Decimal) {
	m.N += n
	switch m.Op {
	case feed.Min:
		m.Value = m.Value.Min(value)
	case feed.Max:
		m.Value = m.Value.Max(value)
	default:
		m.Value = m.Value.Add(value)
	}
}

// Result returns the value that users see. With no values to go by, a sum is 0 and the others are null.
func (m Measure) Result() decimal.Decimal {
	switch m.Op {
	case feed.Sum:
		return m.Value.OrZero()
	case feed.Mean:
		return m.Value.Div(m.N)
	default:
		return m.Value
	}
}

// Measure returns the measure of t with that name and op, which is empty if t has none.
func (t *Total) Measure(name string, op feed.Op) Measure {
	if i := t.index(name, op); i >= 0 {
		return t.Measures[i]
	}
	return Measure{Name: name, Op: op}
}

func (t *Total) index(name string, op feed.Op) int {
	return slices.IndexFunc(t.Measures, func(m Measure) bool { return m.Name == name && m.Op == op })
}

// Merge adds the records of u to t.
func (t *Total) Merge(u *Total) {
	t.Count += u.Count
	t.Checksum += u.Checksum
	for _, m := range u.Measures {
		if i := t.index(m.Name, m.Op); i >= 0 {
			t.Measures[i].add(m.N, m.Value)
		} else {
			t.Measures = append(t.Measures, m)
		}
	}
}

// Of returns the total of a group, which it adds to ts if need be.
func (ts Totals) Of(group string) *Total {
	t := ts[group]
	if t == nil {
		t = new(Total)
		ts[group] = t
	}
	return t
}

// Merge adds the records of us to ts, and keeps no reference to us.
func (ts Totals) Merge(us Totals) {
	for group, u := range us {
		ts.Of(group).Merge(u)
	}
}

// All returns the total over every group.
func (ts Totals) All() *Total {
	all := new(Total)
	for _, t := range ts {
		all.Merge(t)
	}
	return all
}

// Groups lists the groups in order.
func (ts Totals) Groups() []string { return slices.Sorted(maps.Keys(ts)) }
