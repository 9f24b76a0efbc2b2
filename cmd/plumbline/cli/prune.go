package cli

import (
	"context"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

type pruneCmd struct {
	DryRun bool `help:"Count what would go, and change nothing."`
}

type pruneRow struct {
	Feed  string `json:"feed"`
	Table string `json:"table"`
	Rows  int64  `json:"rows"`
}

func (r pruneRow) cells() []cell {
	return []cell{{"feed", r.Feed}, {"table", r.Table}, {"rows", count(r.Rows)}}
}

func (c *pruneCmd) Run(ctx context.Context, a *app) error {
	return a.open(ctx, func(p *pipelines.Project, feeds []pipelines.Feed) error {
		return list(a, 0, "", func(l *listing[pruneRow]) error {
			for _, f := range feeds {
				counts, err := c.prune(ctx, p.Store, f)
				for i := 0; i < len(counts) && err == nil; i++ {
					err = l.add(pruneRow{f.Name, counts[i].Table, counts[i].Rows})
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (c *pruneCmd) prune(ctx context.Context, s *store.Store, f pipelines.Feed) (counts []store.Pruned, err error) {
	calendar, err := f.Calendar()
	if err != nil {
		return nil, err
	}
	now := feed.Now()
	cutoffs := store.Cutoffs{Detail: calendar.Day(now.Add(-f.Retain.Detail)), Totals: calendar.Day(now.Add(-f.Retain.Totals))}
	if !c.DryRun {
		return s.Prune(ctx, f.Name, cutoffs)
	}
	err = s.View(ctx, f.Name, func(tx *store.Tx) error {
		counts, err = tx.CountOld(cutoffs)
		return err
	})
	return counts, err
}
