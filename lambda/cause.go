package lambda

import (
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Cause says why the layers differ.
type Cause string

// The causes. A record has the first that fits.
const (
	Duplicate   Cause = "duplicate"   // the layers counted different copies of one identity
	Late        Cause = "late"        // the stream set the record aside as late, and the batch counted it
	DeadLetter  Cause = "dead_letter" // one layer refused a frame that the other counted
	Unread      Cause = "unread"      // one layer has not read that part of the log
	Logic       Cause = "logic"       // the definition of a measure, the filter or the identity changed between the two
	Unexplained Cause = "unexplained" // none of those: loss, corruption or a bug
)

// Causes lists the causes in order.
var Causes = []Cause{Duplicate, Late, DeadLetter, Unread, Logic, Unexplained}

// Differences names the records that one cause makes the layers differ by in one window. Records is empty where
// the totals differ and the records do not.
type Differences struct {
	Date    string
	Window  feed.Time
	Cause   Cause
	Records coverage.Packed
}

func causeOf(a *Evidence) Cause {
	switch {
	case a.Swapped || a.Reason == block.Duplicate:
		return Duplicate
	case a.Reason == block.Late:
		return Late
	default:
		return DeadLetter
	}
}
