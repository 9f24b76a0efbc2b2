// Package coverage holds sets of identities as seq ranges.
//
// A range says how many times it holds each of its seqs. That is 1 in a window, or more where a feed allows
// restarts. In a difference it is negative for what only the other side holds.
package coverage

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
)

// Sender is one life of a source.
type Sender struct {
	Source string
	Epoch  uint32
}

// Compare orders senders, with sources that are numbers in numeric order.
func (s Sender) Compare(t Sender) int {
	if s.Source == t.Source {
		return cmp.Compare(s.Epoch, t.Epoch)
	}
	return cmp.Or(cmp.Compare(len(s.Source), len(t.Source)), strings.Compare(s.Source, t.Source))
}

// Identity names a record within a feed.
type Identity struct {
	Sender
	Seq uint64
}

// Range is the seqs From to To, inclusive, of one sender.
type Range struct {
	Sender
	From, To uint64
	Times    int32
}

// Range returns the range that holds only id.
func (id Identity) Range() Range { return Range{id.Sender, id.Seq, id.Seq, 1} }

// Len returns the number of records in r. It stops at the largest int64, which a gap can exceed.
func (r Range) Len() int64 {
	times := max(int64(r.Times), -int64(r.Times))
	if r.To-r.From >= uint64(math.MaxInt64/max(1, times)) {
		return math.MaxInt64
	}
	return int64(r.To-r.From+1) * times
}

// Coverage is sorted ranges that do not overlap.
type Coverage []Range

// Sum adds up ranges that come in any order and may overlap. It reorders them.
func Sum(ranges []Range) Coverage {
	slices.SortFunc(ranges, func(a, b Range) int {
		if a.Sender != b.Sender {
			return a.Compare(b.Sender)
		}
		return cmp.Compare(a.From, b.From)
	})
	var c Coverage
	for len(ranges) > 0 {
		n, to := 1, ranges[0].To
		for ; n < len(ranges) && ranges[n].Sender == ranges[0].Sender && ranges[n].From <= to; n++ {
			to = max(to, ranges[n].To)
		}
		if n == 1 {
			c = c.extend(ranges[0])
		} else {
			c = c.extendOverlapping(ranges[:n])
		}
		ranges = ranges[n:]
	}
	return c
}

// Union is Sum for ranges that hold their seqs, with each seq held once however many hold it.
func Union(ranges []Range) Coverage {
	sum := Sum(ranges)
	union := sum[:0]
	for _, r := range sum {
		r.Times = 1
		union = union.extend(r)
	}
	return union
}

// extend adds a range that lies after all of c.
func (c Coverage) extend(r Range) Coverage {
	if r.Times == 0 {
		return c
	}
	if n := len(c) - 1; n >= 0 && c[n].To+1 == r.From && c[n].Times == r.Times && c[n].Sender == r.Sender {
		c[n].To = r.To
		return c
	}
	return append(c, r)
}

// extendOverlapping sweeps over the ends of one sender's ranges.
func (c Coverage) extendOverlapping(ranges []Range) Coverage {
	type step struct {
		at uint64
		by int32
	}
	steps := make([]step, 0, 2*len(ranges))
	for _, r := range ranges {
		steps = append(steps, step{r.From, r.Times})
		if r.To < math.MaxUint64 {
			steps = append(steps, step{r.To + 1, -r.Times})
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	open := Range{Sender: ranges[0].Sender, From: steps[0].at}
	for _, s := range steps {
		if s.at > open.From {
			open.To = s.at - 1
			c = c.extend(open)
		}
		open.From, open.Times = s.at, open.Times+s.by
	}
	open.To = math.MaxUint64
	return c.extend(open)
}

// Minus returns c - d.
func (c Coverage) Minus(d Coverage) Coverage {
	ranges := slices.Grow(slices.Clone(c), len(d))
	for _, r := range d {
		r.Times = -r.Times
		ranges = append(ranges, r)
	}
	return Sum(ranges)
}

// Times returns how many times c holds id.
func (c Coverage) Times(id Identity) int32 {
	i := sort.Search(len(c), func(i int) bool {
		return cmp.Or(c[i].Compare(id.Sender), cmp.Compare(c[i].To, id.Seq)) >= 0
	})
	if i < len(c) && c[i].Sender == id.Sender && c[i].From <= id.Seq {
		return c[i].Times
	}
	return 0
}

// Len returns the number of records in c, up to the largest int64.
func (c Coverage) Len() (n int64) {
	for _, r := range c {
		n += min(r.Len(), math.MaxInt64-n)
	}
	return n
}

// Gaps returns the seqs that are missing between each sender's lowest and highest.
func (c Coverage) Gaps() Coverage {
	var gaps Coverage
	for i := 1; i < len(c); i++ {
		if a, b := c[i-1], c[i]; a.Sender == b.Sender && a.To+1 < b.From {
			gaps = append(gaps, Range{a.Sender, a.To + 1, b.From - 1, 1})
		}
	}
	return gaps
}
