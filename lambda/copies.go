package lambda

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/worker"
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

// Decoders decodes asides under the definitions that cells have. It keeps a decoder for each, since one takes long
// to make. It is not safe for concurrent use.
type Decoders struct {
	Feed feed.Feed
	made map[string]*decode.Decoder
}

func (d *Decoders) of(eras []feed.Era) (decoder *decode.Decoder, err error) {
	key, _ := json.Marshal(eras) // strings and integers always marshal
	if d.made == nil {
		d.made = map[string]*decode.Decoder{}
	}
	if decoder = d.made[string(key)]; decoder == nil {
		f, last := d.Feed.Batch(), len(eras)-1
		f.Earlier, f.Definition = eras[:last], eras[last].Definition
		f.Checks = feed.Checks{MaxFrame: frame.MaxSize, MinTime: feed.Earliest}
		decoder, err = decode.New(f, worker.Long)
		d.made[string(key)] = decoder
	}
	return decoder, err
}

// copiesOf returns the distinct records that one side of c set aside and the other did not, in order of cause and then
// latest first. They are decoded afresh from their bytes, so a damaged row explains nothing.
func (d *Decoders) copiesOf(ctx context.Context, c *Cell, side, other *Side) (copies []asideCopy, err error) {
	evidence := c.onlyAsideIn(side, other)
	if len(evidence) == 0 {
		return nil, nil
	}
	asides := make([]*block.Aside, len(evidence))
	for i, a := range evidence {
		asides[i] = &a.Aside
	}
	decoder, err := d.of(other.Eras)
	if err != nil {
		return nil, fmt.Errorf("decode what was set aside: %w", err)
	}
	passed, b, err := decoder.Again(ctx, asides)
	type distinct struct {
		claim
		fingerprint uint64
	}
	seen := map[distinct]bool{}
	for i, r := range b.Records {
		a := evidence[passed[i]]
		era := other.Eras[slices.IndexFunc(other.Eras, func(era feed.Era) bool { return a.Time < era.Until })]
		one := distinct{claim{a.Identity, r.Time}, r.Fingerprint}
		if era.Timeless() {
			one.time = 0
		}
		if seen[one] && !a.Unread || b.Identity(&r) != a.Identity || r.Time != a.Time {
			continue
		}
		seen[one] = seen[one] || !a.Unread
		t := totals.New(era.Measures)
		t.Add(totals.SeedOf(a.Sender).Term(r.Seq, r.Fingerprint), b.ValuesOf(i))
		copies = append(copies, asideCopy{a, totals.Totals{b.Groups[r.Group]: t}, t.Checksum})
	}
	return copies, err
}

// frameKey tells that both layers set the same frame aside: by its position or, since files have their own, by what it is.
type frameKey struct {
	topic.Position
	claim
	block.Reason
}

func (c *Cell) keyOf(a *Evidence) frameKey {
	if c.FromFiles {
		return frameKey{claim: claim{a.Identity, a.Time}, Reason: a.Reason}
	}
	return frameKey{Position: a.Position}
}

func (c *Cell) onlyAsideIn(side, other *Side) (asides []*Evidence) {
	both := make(map[frameKey]bool, len(other.Asides))
	for i := range other.Asides {
		both[c.keyOf(&other.Asides[i])] = true
	}
	for i := range side.Asides {
		if a := &side.Asides[i]; !both[c.keyOf(a)] {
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
