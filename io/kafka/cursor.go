package kafka

import (
	"slices"

	"github.com/plumbline/plumbline/transforms/codec"
	"github.com/plumbline/plumbline/transforms/feed"
)

func init() { codec.Register[cursor]() }

// cursor is the restriction of the endless source: everything from here on.
type cursor struct {
	// Poll is the number of the next poll, and Commit that of the last commit asked for.
	Poll, Commit int64
	// Next and Stable hold, by partition, the offset to read and where readable offsets ended when last seen.
	Next, Stable []int64
	// Polled is when the last poll succeeded, and Broken whether one has failed since.
	Polled feed.Time
	Broken bool
	// Owed is set while the last commit's promise of another stands.
	Owed bool
	// Ended marks the empty restriction.
	Ended bool
}

func (c cursor) clone() cursor {
	c.Next, c.Stable = slices.Clone(c.Next), slices.Clone(c.Stable)
	return c
}

func (c cursor) hasBacklog(partition int) bool { return c.Next[partition] < c.Stable[partition] }

// tracker claims a cursor at a time. Beam's own trackers cannot end a restriction that has no end.
type tracker struct{ at cursor }

func (t *tracker) TryClaim(position any) bool {
	next, ok := position.(cursor)
	if ok = ok && !t.at.Ended; ok {
		t.at = next
	}
	return ok
}

// TrySplit only checkpoints. A feed's partitions stay together, since an idle one follows the others.
func (t *tracker) TrySplit(fraction float64) (primary, residual any, err error) {
	if fraction > 0 || t.at.Ended {
		return t.at, nil, nil
	}
	residual, t.at.Ended = t.at, true
	return t.at, residual, nil
}

func (t *tracker) GetProgress() (done, remaining float64) { return 0, 1 }
func (t *tracker) GetRestriction() any                    { return t.at }
func (t *tracker) GetError() error                        { return nil }
func (t *tracker) IsDone() bool                           { return t.at.Ended }
func (t *tracker) IsBounded() bool                        { return false }
