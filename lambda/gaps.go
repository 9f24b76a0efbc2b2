package lambda

import (
	"errors"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Gaps returns the seqs that sources have skipped and that no record has filled: on time or late, in either layer.
// It keeps those that touch what a source sent in a span of time. A filtered record fills its gap.
func Gaps(view View, in feed.Window) (coverage.Coverage, error) {
	state, err := view.State()
	if err != nil {
		return nil, err
	}
	kept := feed.Always
	if state.Pruned != 0 { // a record from before then would make a gap of all that was pruned after it
		kept.Start = state.Pruned
	}
	runs, err := view.Published(kept)
	if err != nil {
		return nil, err
	}
	var all, inside union
	add := func(t feed.Time, ranges ...coverage.Range) {
		if all.add(ranges); in != feed.Always && in.Holds(t) {
			inside.add(ranges)
		}
	}
	addWindow := func(start feed.Time, p coverage.Packed) error {
		c, err := p.Unpack()
		add(start, c...)
		return err
	}
	for _, run := range append(runs, Run{ID: StreamRun}) {
		if err := errors.Join(view.Coverage(run.ID, kept, addWindow), view.Filtered(run.ID, kept, addWindow)); err != nil {
			return nil, err
		}
	}
	err = view.Asides(AsideFilter{In: kept, Reasons: []block.Reason{block.Late}, Bare: true}, func(a block.Aside) error {
		add(a.At, a.Range())
		return nil
	})
	gaps := all.done().Gaps()
	if in != feed.Always {
		sent := inside.done()
		gaps = slices.DeleteFunc(gaps, func(g coverage.Range) bool {
			return sent.Times(coverage.Identity{Sender: g.Sender, Seq: g.From - 1}) == 0 &&
				sent.Times(coverage.Identity{Sender: g.Sender, Seq: g.To + 1}) == 0
		})
	}
	return gaps, err
}

// union gathers ranges, and compacts them whenever they have doubled.
type union struct {
	ranges    []coverage.Range
	compacted int
}

func (u *union) add(ranges []coverage.Range) {
	if u.ranges = append(u.ranges, ranges...); len(u.ranges) > 2*u.compacted+4096 {
		u.ranges = u.done()
		u.compacted = len(u.ranges)
	}
}

func (u *union) done() coverage.Coverage { return coverage.Union(u.ranges) }
