package totals

import (
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Share is one shard's part of a window.
type Share struct {
	Window feed.Window
	Shard  int
	// Commit orders the shares that one shard sends for a window.
	Commit int64
	Totals Totals
	// Closing marks a shard's last share of the window, which alone has Coverage.
	Closing  bool
	Coverage coverage.Packed
	// Peers is the number of closing shares that the window has in all. A batch leaves it 0.
	Peers int
}

// Pane is a window as far as it is known. Panes may repeat, and may come in any order.
type Pane struct {
	Window feed.Window
	Totals Totals
	// Final marks a pane that holds every closing share. It alone has Coverage.
	Final    bool
	Coverage coverage.Packed
}

// Accumulator merges the shares of one window, which may come in any order.
type Accumulator struct {
	Latest map[int]Share // per shard, while the window is open
	Closed Share         // the sum of the closing shares so far
	Count  int           // how many those are
}

// Add takes in one share.
func (a *Accumulator) Add(s Share) {
	if s.Closing {
		a.addClosed(s, 1)
	} else if s.Commit >= a.Latest[s.Shard].Commit {
		if a.Latest == nil {
			a.Latest = map[int]Share{}
		}
		a.Latest[s.Shard] = s
	}
}

// Merge takes in every share that b has.
func (a *Accumulator) Merge(b Accumulator) {
	for _, s := range b.Latest {
		a.Add(s)
	}
	if b.Count > 0 {
		a.addClosed(b.Closed, b.Count)
	}
}

func (a *Accumulator) addClosed(s Share, count int) {
	if a.Count == 0 {
		a.Closed = Share{Window: s.Window, Peers: s.Peers, Totals: Totals{}}
	}
	a.Count += count
	a.Closed.Totals.Merge(s.Totals)
	a.Closed.Coverage = append(a.Closed.Coverage, s.Coverage...)
}

// Pane returns the window as the shares so far make it.
func (a *Accumulator) Pane() (Pane, error) {
	if a.Count > 0 && a.Count >= a.Closed.Peers {
		covered, err := a.Closed.Coverage.Unpack()
		return Pane{Window: a.Closed.Window, Totals: a.Closed.Totals, Final: true, Coverage: covered.Pack()}, err
	}
	p := Pane{Window: a.Closed.Window, Totals: Totals{}}
	for _, s := range a.Latest {
		p.Window = s.Window
		p.Totals.Merge(s.Totals)
	}
	return p, nil
}
