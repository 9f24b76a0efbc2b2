package ledger

import "github.com/plumbline/plumbline/transforms/feed"

// policy is what a window's definition means to a ledger.
type policy struct {
	measures []feed.Measure
	byID     bool
	// restarts makes a known seq with another event time a new record. Offsets restart when a topic is replaced.
	restarts bool
	// timeless makes a repeat a duplicate whatever its time.
	timeless bool
	// outdated is set if the feed has since changed what an identity is, so that this window's say nothing of others.
	outdated bool
}

func (l *ledger) policy(era int) policy {
	d := l.eras[era].Definition
	byPosition := d.Identity() == feed.ByPosition
	p := policy{measures: d.Measures, byID: d.Identity() == feed.ByID, restarts: d.Restarts || byPosition, timeless: d.Timeless() && !byPosition}
	for _, later := range l.eras[era:] {
		p.outdated = p.outdated || !d.SameIdentity(later.Definition)
	}
	return p
}

// makesHistory reports whether the seqs of a window are remembered once it has closed.
func (p policy) makesHistory() bool { return !p.byID && !p.restarts && !p.outdated }

// repeatWithin judges a record whose identity w has counted, with the known mark.
func (w *window) repeatWithin(known, mark uint64) verdict {
	switch {
	case known == mark:
		return duplicate
	case w.timeOf(known) == w.timeOf(mark):
		return otherPayload
	default:
		return otherTime
	}
}

// repeatAcross judges a record of w whose identity another window has counted.
func (w *window) repeatAcross(known, mark uint64) verdict {
	switch {
	case !w.timeless:
		return otherTime
	case known == mark:
		return movedDuplicate
	default:
		return otherPayload
	}
}
