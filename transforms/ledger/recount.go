package ledger

import (
	"cmp"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// Recount judges a bucket: records of one day, among them every copy of their identities. Of several copies it
// counts the one with the lowest Kafka timestamp and position, so the order of b does not matter.
func Recount(f feed.Feed, b *block.Block, now feed.Time) (*Commit, error) {
	l, err := recount(f, b, now)
	// Duplicates are alike, so only a repeat that is set aside makes the order matter, and the sort worth its cost.
	if err == nil && len(l.asides) > len(b.Asides) {
		l, err = recount(f, byArrival(b), now)
	}
	if err != nil {
		return nil, err
	}
	c := &Commit{Counts: l.counts, Asides: l.asides, Versions: l.versions.Take()}
	for _, w := range l.windows {
		if covered := l.close(w); len(covered) > 0 {
			c.Shares = append(c.Shares, totals.Share{Window: w.Window, Totals: w.totals(), Closing: true, Coverage: covered.Pack()})
		}
	}
	return c, nil
}

func recount(f feed.Feed, b *block.Block, now feed.Time) (*ledger, error) {
	l, err := newLedger(f)
	if err == nil {
		l.count(b, feed.Earliest, now)
	}
	return l, err
}

func byArrival(b *block.Block) *block.Block {
	order := make([]int, len(b.Records))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		r, q := &b.Records[i], &b.Records[j]
		if r.Timestamp != q.Timestamp {
			return cmp.Compare(r.Timestamp, q.Timestamp)
		}
		return r.Position().Compare(q.Position())
	})
	sorted := *b
	sorted.Versions = nil
	sorted.Records, sorted.Values = make(block.Records, 0, len(b.Records)), make(block.Values, 0, len(b.Values))
	for _, i := range order {
		sorted.Records, sorted.Values = append(sorted.Records, b.Records[i]), append(sorted.Values, b.ValuesOf(i)...)
		if v := b.VersionOf(i); v != nil {
			sorted.Versions = append(sorted.Versions, *v)
		}
	}
	return &sorted
}
