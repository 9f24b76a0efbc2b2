package lambda

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
)

// claim is what a layer counts only once: an identity, with its event time if the feed allows restarts.
type claim struct {
	coverage.Identity
	time feed.Time
}

func claimOf(a *block.Aside, d feed.Definition) claim {
	if d.Restarts {
		return claim{a.Identity, a.Time}
	}
	return claim{Identity: a.Identity}
}

// asideCopy is a record that one layer set aside, and what it would add to the other's totals.
type asideCopy struct {
	*Evidence
	record totals.Totals
	// term is its part of a checksum.
	term uint64
}

// copiesOf returns the distinct records that one side set aside and the other did not, in order of cause and then
// latest first. They are decoded afresh from their bytes, so a damaged row explains nothing.
func copiesOf(f feed.Feed, side, other *Side) (copies []asideCopy, err error) {
	asides := onlyAsideIn(side, other)
	if len(asides) == 0 {
		return nil, nil
	}
	fetch := topic.Fetch{Watermark: feed.Earliest}
	for i, a := range asides {
		fetch.Messages = append(fetch.Messages, topic.Message{Offset: int64(i), Timestamp: a.Time, Value: a.Frame})
	}
	f, last := f.Batch(), len(other.Eras)-1
	f.Earlier, f.Definition = other.Eras[:last], other.Eras[last].Definition
	f.Checks = feed.Checks{MaxFrame: frame.MaxSize, MinTime: feed.Earliest}
	decoder, err := decode.New(f)
	if err != nil {
		return nil, fmt.Errorf("decode what was set aside: %w", err)
	}
	b := decoder.Fetch(&fetch, feed.Latest).Block
	seen := map[block.Record]bool{}
	for i, r := range b.Records {
		a := asides[r.Offset]
		if r.Offset = 0; seen[r] && !a.Unread || b.Identity(&r) != a.Identity {
			continue
		}
		seen[r] = seen[r] || !a.Unread
		era := other.Eras[slices.IndexFunc(other.Eras, func(era feed.Era) bool { return r.Time < era.Until })]
		t := totals.New(era.Measures)
		t.Add(totals.SeedOf(a.Sender).Term(r.Seq, r.Fingerprint), b.ValuesOf(i))
		copies = append(copies, asideCopy{a, totals.Totals{b.Groups[r.Group]: t}, t.Checksum})
	}
	return copies, nil
}

func onlyAsideIn(side, other *Side) (asides []*Evidence) {
	both := make(map[topic.Position]bool, len(other.Asides))
	for i := range other.Asides {
		both[other.Asides[i].Position] = true
	}
	for i := range side.Asides {
		if a := &side.Asides[i]; !both[a.Position] {
			asides = append(asides, a)
		}
	}
	rank := func(a *Evidence) int { return slices.Index(Causes, causeOf(a)) }
	slices.SortStableFunc(asides, func(a, b *Evidence) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Time, a.Time)) })
	return asides
}

// markSwaps finds the swaps that no conflict shows: a check of the batch refused the copy that the stream counted,
// and so the batch counted a rival.
func markSwaps(refused, missed []asideCopy, d feed.Definition) {
	counted := map[claim]asideCopy{}
	for _, c := range refused {
		if !c.Unread {
			counted[claimOf(&c.Aside, d)] = c
		}
	}
	for _, rival := range missed {
		if c, ok := counted[claimOf(&rival.Aside, d)]; ok && !rival.Unread && (c.term != rival.term || c.Time != rival.Time) {
			c.Swapped, rival.Swapped = true, true
		}
	}
}
