package ledger

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/plumbline/plumbline/transforms/coverage"
)

// MaxHistory is the number of seq ranges that a shard remembers of closed windows. A sender takes one, and one
// more for each gap. Past the limit the oldest are forgotten, and a repeat of one of those counts as new.
const MaxHistory = 1 << 21

// history remembers which seqs closed windows have counted.
type history struct {
	senders map[coverage.Sender]past
	size    int
	clock   int64
}

type past struct {
	runs   []run
	active int64 // the history's clock when it last grew
}

type run struct{ from, to uint64 }

// held returns a bit for each seq of a page that closed windows have counted.
func (h *history) held(key pageKey) (held uint64) {
	runs, last := h.senders[key.Sender].runs, key.first+pageSize-1
	if len(runs) == 0 || runs[len(runs)-1].to < key.first {
		return 0
	}
	for _, r := range runs[sort.Search(len(runs), func(i int) bool { return runs[i].to >= key.first }):] {
		if r.from > last {
			break
		}
		from, to := max(r.from, key.first), min(r.to, last)
		held |= math.MaxUint64 >> (pageSize - 1 - (to - from)) << (from - key.first)
	}
	return held
}

func (h *history) add(c coverage.Coverage) {
	if h.senders == nil {
		h.senders = map[coverage.Sender]past{}
	}
	h.clock++
	for len(c) > 0 {
		n := 1
		for n < len(c) && c[n].Sender == c[0].Sender {
			n++
		}
		before := h.senders[c[0].Sender].runs
		after := merge(before, c[:n])
		h.senders[c[0].Sender], h.size, c = past{after, h.clock}, h.size+len(after)-len(before), c[n:]
	}
	for h.size > MaxHistory {
		h.forget(MaxHistory)
	}
}

// merge adds one sender's ranges to runs. It moves only the runs from the first new range on, which are few.
func merge(runs []run, added coverage.Coverage) []run {
	keep := sort.Search(len(runs), func(i int) bool { return runs[i].from > added[0].From })
	tail := slices.Clone(runs[keep:])
	runs = runs[:keep]
	for len(tail)+len(added) > 0 {
		var next run
		if len(added) == 0 || len(tail) > 0 && tail[0].from < added[0].From {
			next, tail = tail[0], tail[1:]
		} else {
			next, added = run{added[0].From, added[0].To}, added[1:]
		}
		if n := len(runs) - 1; n >= 0 && (next.from <= runs[n].to || next.from == runs[n].to+1) {
			runs[n].to = max(runs[n].to, next.to)
		} else {
			runs = append(runs, next)
		}
	}
	return runs
}

// forget drops the lower half of each sender's runs or, if it is the senders that fill the history, the quarter
// of them that have been silent longest.
func (h *history) forget(limit int) {
	if len(h.senders) < limit/2 {
		for sender, p := range h.senders {
			drop := len(p.runs) / 2
			h.senders[sender], h.size = past{slices.Clone(p.runs[drop:]), p.active}, h.size-drop
		}
		return
	}
	oldest := slices.SortedFunc(maps.Keys(h.senders), func(a, b coverage.Sender) int {
		return cmp.Or(cmp.Compare(h.senders[a].active, h.senders[b].active), a.Compare(b))
	})
	for _, sender := range oldest[:len(oldest)/4] {
		h.size -= len(h.senders[sender].runs)
		delete(h.senders, sender)
	}
}

func (h *history) pack() coverage.Packed {
	packed := coverage.Packed{}
	var c coverage.Coverage
	for sender, p := range h.senders {
		c = c[:0]
		for _, r := range p.runs {
			c = append(c, coverage.Range{Sender: sender, From: r.from, To: r.to, Times: 1})
		}
		packed = append(packed, c.Pack()...)
	}
	return packed
}
