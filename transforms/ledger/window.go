package ledger

import (
	"math/bits"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// window is a shard's part of an open window.
type window struct {
	feed.Window
	policy
	timeBits int // how many bits an offset into the window takes, or 0 if times are not compared

	pages  []*page
	ids    []byte // in place of pages, each behind its length
	groups map[string]*group
	// inherited is what earlier attempts counted. Shard 0 holds it for all shards, so their number can change.
	inherited totals.Totals

	// What has changed since the last commit.
	dirty   []*page
	entry   Entry // of ids
	changed []*group

	// When the share was last sent on, how many commits to wait before the next, and whether it has changed.
	sent, wait int64
	unsent     bool
}

type group struct {
	*totals.Total
	name    string
	window  *window
	changed bool
}

// mark packs a record's exact event time, in the low bits, with as much of its fingerprint as fits: 48 bits in a
// window of a minute, and 37 in one of a day. It is part of the journal's format.
func (w *window) mark(r *block.Record) uint64 {
	// The rotation brings the 32 bits of a CRC-32C down to where the shift keeps them.
	return bits.RotateLeft64(r.Fingerprint, 32)<<w.timeBits | uint64(r.Time-w.Start)&(1<<w.timeBits-1)
}

func (w *window) timeOf(mark uint64) uint32 { return uint32(mark & (1<<w.timeBits - 1)) }

func (w *window) group(name string) *group {
	g := w.groups[name]
	if g == nil {
		g = &group{Total: totals.New(w.measures), name: name, window: w}
		w.groups[name] = g
	}
	return g
}

func (g *group) add(term uint64, values []decimal.Decimal) {
	g.Add(term, values)
	if !g.changed {
		g.changed, g.window.changed = true, append(g.window.changed, g)
	}
}

// totals returns a copy of everything that w has counted.
func (w *window) totals() totals.Totals {
	all := make(totals.Totals, len(w.groups))
	for name, g := range w.groups {
		all.Of(name).Merge(g.Total)
	}
	all.Merge(w.inherited)
	return all
}

// takeChanged returns a copy of the groups that have changed since it was last called.
func (w *window) takeChanged() totals.Totals {
	changed := make(totals.Totals, len(w.changed))
	for _, g := range w.changed {
		changed.Of(g.name).Merge(g.Total)
		g.changed = false
	}
	w.changed = nil
	return changed
}
