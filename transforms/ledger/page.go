package ledger

import (
	"math/bits"
	"slices"

	"github.com/plumbline/plumbline/transforms/coverage"
)

// pageSize is the number of consecutive seqs on a page: one for each bit of a word. It is part of the journal's
// format.
const pageSize = 64

type pageKey struct {
	coverage.Sender
	first uint64
	// life is 0, except on the page of a record whose seq its window holds already, from before a restart.
	life uint32
}

// page holds the marks that one window has under a key. Records may come in any order, at a constant cost each.
type page struct {
	pageKey
	window *window
	next   *page    // another window's page with the same key
	held   uint64   // a bit for each seq
	dirty  uint64   // those of held that are not in the journal yet
	marks  []uint64 // one for each bit of held, in order
}

func (p *page) rank(bit uint64) int { return bits.OnesCount64(p.held & (bit - 1)) }

// mark returns the mark of a seq, if p holds it. A nil page holds nothing.
func (p *page) mark(bit uint64) (uint64, bool) {
	if p == nil || p.held&bit == 0 {
		return 0, false
	}
	return p.marks[p.rank(bit)], true
}

func (p *page) put(bit, mark uint64) {
	if n := len(p.marks); n == cap(p.marks) {
		p.marks = append(make([]uint64, 0, min(max(1, 8*n), pageSize)), p.marks...)
	}
	if bit > p.held {
		p.marks = append(p.marks, mark)
	} else {
		p.marks = slices.Insert(p.marks, p.rank(bit), mark)
	}
	p.held |= bit
}

func (l *ledger) newPage(w *window, key pageKey) *page {
	p := &page{pageKey: key, window: w, next: l.pages[key]}
	l.pages[key], w.pages = p, append(w.pages, p)
	return p
}

func (l *ledger) dropPage(p *page) {
	head := l.pages[p.pageKey]
	link := &head
	for *link != p {
		link = &(*link).next
	}
	if *link = p.next; head == nil {
		delete(l.pages, p.pageKey)
	} else {
		l.pages[p.pageKey] = head
	}
}

// appendRanges adds a range for each run of bits in held.
func appendRanges(ranges []coverage.Range, key pageKey, held uint64) []coverage.Range {
	for seq := key.first; held != 0; {
		skip := bits.TrailingZeros64(held)
		run := bits.TrailingZeros64(^(held >> skip))
		seq += uint64(skip)
		ranges = append(ranges, coverage.Range{Sender: key.Sender, From: seq, To: seq + uint64(run) - 1, Times: 1})
		seq, held = seq+uint64(run), held>>(skip+run)
	}
	return ranges
}
