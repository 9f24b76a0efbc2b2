// Package ledger counts each identity once, in the window of its event time.
//
// It remembers a record of an open window by an 8-byte mark, and one of a closed window by its seq alone. A Shard
// runs a ledger over an endless stream; Recount runs one over a bucket of a day. An id has no seq, so it is
// forgotten when its window closes.
package ledger

import (
	"math/bits"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/totals"
)

// The details of a conflict.
const (
	OtherTime    = "this identity was counted with another event time"
	OtherPayload = "this identity was counted with another payload"
)

// verdict is what a ledger makes of a record.
type verdict uint8

const (
	fresh verdict = iota
	duplicate
	movedDuplicate // one whose Kafka timestamp puts it in another window
	otherTime
	otherPayload
)

type ledger struct {
	eras     []feed.Era
	calendar *feed.Calendar
	windows  map[feed.Time]*window
	pages    map[pageKey]*page
	ids      map[idKey]idMark
	history  history
	cursors  []cursor // by sender of the block in hand

	counts   block.Counts
	asides   []block.Aside
	versions latest.Set
}

func newLedger(f feed.Feed) (*ledger, error) {
	calendar, err := feed.NewCalendar(f)
	return &ledger{eras: f.Eras(), calendar: calendar, windows: map[feed.Time]*window{}, pages: map[pageKey]*page{}, ids: map[idKey]idMark{}}, err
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
	l.cursors = append(l.cursors[:0], make([]cursor, len(b.Senders))...)
	defer clear(l.cursors) // or they would keep closed windows in memory
	groups := make([]*group, len(b.Groups))
	var w *window
	for i := range b.Records {
		r := &b.Records[i]
		if w == nil || !w.Holds(r.Time) {
			if span, _ := l.calendar.Window(r.Time); span.End <= closed {
				l.setAside(b.SetAside(r, now, block.Late, ""))
				l.versions.Offer(b.VersionOf(i))
				continue
			}
			w = l.window(r.Time)
		}
		c := &l.cursors[r.Sender]
		switch l.admit(c, w, b.Identity(r), w.mark(r)) {
		case fresh:
			if g := groups[r.Group]; g == nil || g.window != w {
				groups[r.Group] = w.group(b.Groups[r.Group])
			}
			groups[r.Group].add(c.seed.Term(r.Seq, r.Fingerprint), b.ValuesOf(i))
			if l.counts.Accepted++; b.Versions != nil {
				l.versions.Offer(b.VersionOf(i))
			}
		case duplicate:
			l.counts.Duplicates++
		case movedDuplicate:
			l.setAside(b.SetAside(r, now, block.Duplicate, ""))
		case otherTime:
			l.setAside(b.SetAside(r, now, block.Conflict, OtherTime))
		case otherPayload:
			l.setAside(b.SetAside(r, now, block.Conflict, OtherPayload))
		}
	}
}

// admit remembers a record if its identity is fresh.
func (l *ledger) admit(c *cursor, w *window, id coverage.Identity, mark uint64) verdict {
	if w.byID {
		c.seed = totals.SeedOf(id.Sender)
		return l.admitID(w, id.Source, mark)
	}
	first, bit := id.Seq&^(pageSize-1), uint64(1)<<(id.Seq%pageSize)
	if c.window != w || c.key.first != first || c.key.life != 0 {
		l.seek(c, w, pageKey{Sender: id.Sender, first: first})
	}
	known, held := c.page.mark(bit)
	if held && w.restarts && w.timeOf(known) != w.timeOf(mark) {
		l.seek(c, w, pageKey{Sender: id.Sender, first: first, life: w.timeOf(mark) + 1})
		known, held = c.page.mark(bit)
	}
	if held {
		return w.repeatWithin(known, mark)
	} else if c.others&bit != 0 {
		return w.repeatAcross(l.markElsewhere(c.key, bit, mark), mark)
	}
	if c.page == nil {
		c.page = l.newPage(w, c.key)
	}
	if c.page.dirty == 0 {
		w.dirty = append(w.dirty, c.page)
	}
	c.page.dirty |= bit
	c.page.put(bit, mark)
	return fresh
}

// markElsewhere returns the mark that another window has for a seq. That of a closed one is lost, and is taken to be
// the given one: the repeat keeps its bytes whatever its verdict, and the batch compares them.
func (l *ledger) markElsewhere(key pageKey, bit, otherwise uint64) uint64 {
	for p := l.pages[key]; p != nil; p = p.next {
		if mark, held := p.mark(bit); held && !p.window.outdated {
			return mark
		}
	}
	return otherwise
}

func (l *ledger) seek(c *cursor, w *window, key pageKey) {
	if c.window == nil {
		c.seed = totals.SeedOf(key.Sender)
	}
	c.window, c.key, c.page, c.others = w, key, nil, 0
	for p := l.pages[key]; p != nil; p = p.next {
		if p.window == w {
			c.page = p
		} else if !p.window.outdated {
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
	switch a.Reason {
	case block.Late:
		l.counts.Late++
		l.versions.Offer(a.Version)
	case block.Duplicate:
		l.counts.Duplicates++
	default:
		l.counts.DeadLetters++
	}
}

// window returns the window that holds t, and opens it if need be.
func (l *ledger) window(t feed.Time) *window {
	span, era := l.calendar.Window(t)
	w := l.windows[span.Start]
	if w == nil {
		w = &window{Window: span, policy: l.policy(era), groups: map[string]*group{}}
		if !w.timeless {
			w.timeBits = bits.Len64(uint64(span.End - span.Start))
		}
		l.windows[span.Start] = w
	}
	return w
}

// close forgets the marks of w, and returns its coverage.
func (l *ledger) close(w *window) coverage.Coverage {
	if delete(l.windows, w.Start); w.byID {
		return l.closeIDs(w)
	}
	ranges := make([]coverage.Range, 0, len(w.pages))
	for _, p := range w.pages {
		ranges = appendRanges(ranges, p.pageKey, p.held)
		l.dropPage(p)
	}
	return coverage.Sum(ranges)
}
