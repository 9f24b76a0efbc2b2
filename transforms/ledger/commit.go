package ledger

import (
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/watermark"
)

// Commit is what a ledger has to show for the frames since its last one. A recount sets only the first four fields.
type Commit struct {
	// Counts covers the whole attempt so far.
	Counts block.Counts
	Asides []block.Aside
	// Shares go on to the windows, once the commit is stored.
	Shares []totals.Share
	// Versions holds the highest that these frames have of each entity.
	Versions []*latest.Version

	Progress watermark.Progress
	Spans    []topic.Span
	Tallies  tally.Tallies
	// Changed holds this attempt's totals for each group that changed.
	Changed []totals.Share
	Journal []Entry
	// History, when set, holds the seqs of every window that is closed, and replaces the stored history.
	History *coverage.Packed
	// More is that of the poll that ended the commit.
	More bool
}

// Join makes one commit of the parts that a feed's shards have in it.
func Join(parts []*Commit) *Commit {
	c := &Commit{Progress: parts[0].Progress, Spans: parts[0].Spans, Tallies: tally.Tallies{}, More: parts[0].More}
	if parts[0].History != nil {
		c.History = &coverage.Packed{}
	}
	var versions latest.Set
	for _, part := range parts {
		c.Counts = c.Counts.Plus(part.Counts)
		c.Asides = append(c.Asides, part.Asides...)
		c.Shares = append(c.Shares, part.Shares...)
		for _, v := range part.Versions {
			versions.Offer(v)
		}
		c.Tallies.Merge(part.Tallies)
		c.Changed = append(c.Changed, part.Changed...)
		c.Journal = append(c.Journal, part.Journal...)
		if c.History != nil {
			*c.History = append(*c.History, *part.History...)
		}
	}
	c.Versions = versions.Take()
	peers := map[feed.Time]int{}
	for _, s := range c.Shares {
		if s.Closing {
			peers[s.Window.Start]++
		}
	}
	for i, s := range c.Shares {
		c.Shares[i].Peers = peers[s.Window.Start]
	}
	return c
}
