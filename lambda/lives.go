package lambda

import (
	"slices"

	"github.com/plumbline/plumbline/transforms/coverage"
)

// maxTurns bounds each search for missed lives. It is enough for every choice among 14 seqs with two lives each.
const maxTurns = 1 << 16

// putMissedLivesFirst orders the stream's asides in a feed that allows restarts. Where a sender restarted within a
// window, coverage says how many lives of a seq the stream missed, but not which: a late frame may be a missed life,
// or a copy of one that was counted. The missed ones are those whose terms add up to the gap between the checksums.
//
// The search starts from all the later lives, and then from all the earlier. If both fail the order stays, and what
// it leaves over is unexplained.
func putMissedLivesFirst(copies []asideCopy, owed func(coverage.Identity) int32, gap uint64) {
	var s search
	index := map[coverage.Identity]int{}
	for _, c := range copies {
		if n := owed(c.Identity); !c.Unread && n > 0 {
			if _, known := index[c.Identity]; !known {
				index[c.Identity], s.seqs = len(s.seqs), append(s.seqs, lives{missed: int(n)})
			}
			l := &s.seqs[index[c.Identity]]
			l.copies = append(l.copies, c)
		}
	}
	s.seqs = slices.DeleteFunc(s.seqs, func(l lives) bool { // those that leave no choice
		for i := 0; i < len(l.copies) && len(l.copies) <= l.missed; i++ {
			gap -= l.copies[i].term
		}
		return len(l.copies) <= l.missed
	})
	s.picked = map[*Evidence]int{}
	for range 2 {
		if s.turns = maxTurns; len(s.seqs) == 0 || s.from(0, s.seqs[0], gap) {
			break
		}
		for _, l := range s.seqs {
			slices.Reverse(l.copies)
		}
	}
	slices.SortStableFunc(copies, func(a, b asideCopy) int { return s.picked[b.Evidence] - s.picked[a.Evidence] })
}

// lives is the copies of one identity, and how many of them the stream missed.
type lives struct {
	copies []asideCopy
	missed int
}

type search struct {
	seqs   []lives
	picked map[*Evidence]int // 1 for each copy that was missed
	turns  int               // how often it may still turn back
}

// from reports whether the gap can be closed with what is left of the seq at i, and with those after it.
func (s *search) from(i int, left lives, gap uint64) bool {
	if left.missed == 0 {
		if i++; i == len(s.seqs) {
			return gap == 0
		}
		left = s.seqs[i]
	}
	for n, c := range left.copies[:len(left.copies)-left.missed+1] {
		if s.from(i, lives{left.copies[n+1:], left.missed - 1}, gap-c.term) {
			s.picked[c.Evidence] = 1
			return true
		}
		if s.turns--; s.turns < 0 {
			break
		}
	}
	return false
}
