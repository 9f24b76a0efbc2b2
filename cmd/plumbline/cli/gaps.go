package cli

import (
	"context"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
)

type gapsCmd struct{ filter }

type gapRow struct {
	Feed   string `json:"feed"`
	Source string `json:"source"`
	Epoch  uint32 `json:"epoch"`
	From   uint64 `json:"from,string"`
	To     uint64 `json:"to,string"`
}

func (r gapRow) cells() []cell {
	return []cell{
		{"feed", r.Feed}, {"source", r.Source}, {"epoch", id(uint64(r.Epoch))},
		{"from", id(r.From)}, {"to", id(r.To)}, {"missing", id(r.To - r.From + 1)},
	}
}

func (c *gapsCmd) Run(ctx context.Context, a *app) error {
	return list(a, c.Limit, "no gaps", func(l *listing[gapRow]) error {
		return a.read(ctx, func(v view) error {
			span, err := c.streamSpan(v)
			if err != nil {
				return err
			}
			if v.feed.Identity() != feed.BySeq {
				step("feed %s has no seqs, and so can show no gaps", v.feed.Name)
				return nil
			}
			source := v.names.Source(c.Source)
			gaps, err := lambda.Gaps(v, span)
			for i := 0; i < len(gaps) && err == nil; i++ {
				if g := gaps[i]; source == "" || g.Source == source {
					err = l.add(gapRow{v.feed.Name, v.names.Of(g.Source), g.Epoch, g.From, g.To})
				}
			}
			return err
		})
	})
}
