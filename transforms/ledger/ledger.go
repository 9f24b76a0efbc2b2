// Package ledger counts each identity once, in the window of its event time.
//
// It remembers a record of an open window by an 8-byte mark, and one of a closed window by its seq alone. A Shard
// runs a ledger over an endless stream; Recount runs one over a bucket of a day.
package ledger

import (
	"math/bits"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// The details of a conflict.
const (
	OtherTime    = "this identity was counted with another event time"
	OtherPayload = "this identity was counted with another payload"
)

type ledger struct {
	eras     []feed.Era
	calendar *feed.Calendar
	windows  map[feed.Time]*window
	pages    map[pageKey]*page
	history  history

	counts block.Counts
	asides []block.Aside
}

func newLedger(f feed.Feed) (*ledger, error) {
	calendar, err := feed.NewCalendar(f)
	return &ledger{eras: f.Eras(), calendar: calendar, windows: map[feed.Time]*window{}, pages: map[pageKey]*page{}}, err
}

// cursor holds what the last record of a sender looked up, which its next one most likely needs too.
type cursor struct {
	seed   totals.Seed
	window *window
	key    pageKey
	page   *page  // nil until the window has a record under key
	others uint64 // the seqs under key that other windows have counted
}

// count gives the verdict on each record of b, in order. Windows that end by closed take no more records.
func (l *ledger) count(b *block.Block, closed, now feed.Time) {
	for _, a := range b.Asides {
		l.setAside(a)
	}
	cursors := make([]cursor, len(b.Senders))
	groups := make([]*group, len(b.Groups))
	var w *window
	for i := range b.Records {
		r := &b.Records[i]
		if w == nil || !w.Holds(r.Time) {
			if span, _ := l.calendar.Window(r.Time); span.End <= closed {
				l.setAside(b.SetAside(r, now, block.Late, ""))
				continue
			}
			w = l.window(r.Time)
		}
		c := &cursors[r.Sender]
		if conflict, fresh := l.admit(c, w, b.Identity(r), w.mark(r)); fresh {
			if g := groups[r.Group]; g == nil || g.window != w {
				groups[r.Group] = w.group(b.Groups[r.Group])
			}
			groups[r.Group].add(c.seed.Term(r.Seq, r.Fingerprint), b.ValuesOf(i))
			l.counts.Accepted++
		} else if conflict == "" {
			l.counts.Duplicates++
		} else {
			l.setAside(b.SetAside(r, now, block.Conflict, conflict))
		}
	}
}

// admit remembers a record if its identity is fresh. Otherwise it is a duplicate, or the conflict returned.
func (l *ledger) admit(c *cursor, w *window, id coverage.Identity, mark uint64) (conflict string, fresh bool) {
	first, bit := id.Seq&^(pageSize-1), uint64(1)<<(id.Seq%pageSize)
	if c.window != w || c.key.first != first || c.key.life != 0 {
		l.seek(c, w, pageKey{Sender: id.Sender, first: first})
	}
	known, held := c.page.mark(bit)
	if held && w.restarts && w.timeOf(known) != w.timeOf(mark) {
		l.seek(c, w, pageKey{Sender: id.Sender, first: first, life: w.timeOf(mark) + 1})
		known, held = c.page.mark(bit)
	}
	switch {
	case held && known == mark:
		return "", false
	case held && w.timeOf(known) == w.timeOf(mark):
		return OtherPayload, false
	case held || c.others&bit != 0:
		return OtherTime, false
	}
	if c.page == nil {
		c.page = l.newPage(w, c.key)
	}
	if c.page.dirty == 0 {
		w.dirty = append(w.dirty, c.page)
	}
	c.page.dirty |= bit
	c.page.put(bit, mark)
	return "", true
}

func (l *ledger) seek(c *cursor, w *window, key pageKey) {
	if c.window == nil {
		c.seed = totals.SeedOf(key.Sender)
	}
	c.window, c.key, c.page, c.others = w, key, nil, 0
	for p := l.pages[key]; p != nil; p = p.next {
		if p.window == w {
			c.page = p
		} else {
			c.others |= p.held
		}
	}
	if w.restarts {
		c.others = 0
	} else {
		c.others |= l.history.held(key)
	}
}

func (l *ledger) setAside(a block.Aside) {
	l.asides = append(l.asides, a)
	if a.Reason == block.Late {
		l.counts.Late++
	} else {
		l.counts.DeadLetters++
	}
}

// window returns the window that holds t, and opens it if need be.
func (l *ledger) window(t feed.Time) *window {
	span, era := l.calendar.Window(t)
	w := l.windows[span.Start]
	if w == nil {
		w = &window{
			Window: span, measures: l.eras[era].Measures, restarts: l.eras[era].Restarts,
			timeBits: bits.Len64(uint64(span.End - span.Start)), groups: map[string]*group{},
		}
		l.windows[span.Start] = w
	}
	return w
}

// close forgets the marks of w, and returns its coverage.
func (l *ledger) close(w *window) coverage.Coverage {
	delete(l.windows, w.Start)
	ranges := make([]coverage.Range, 0, len(w.pages))
	for _, p := range w.pages {
		ranges = appendRanges(ranges, p.pageKey, p.held)
		l.dropPage(p)
	}
	return coverage.Sum(ranges)
}
