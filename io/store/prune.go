package store

import (
	"context"
	"errors"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

// Cutoffs are the starts of the oldest days to keep.
type Cutoffs struct {
	// Detail is for late records, dead letters, coverage and differences: all that a new reconciliation needs.
	Detail feed.Day
	// Totals is for windows, formats, versions, spans, runs and reports.
	Totals feed.Day
}

// Pruned counts the rows that a table had before its cutoff.
type Pruned struct {
	Table string
	Rows  int64
}

// pruneStep is the span of time that one transaction deletes, so that a running job's commits wait only briefly.
const pruneStep = 3600 * 1000

// prunable is the old rows of a table: those that meet where, with the column before $2.
type prunable struct {
	table, column, where string
	before               feed.Time
}

func (c Cutoffs) tables() []prunable {
	return []prunable{
		{"runs", "day_start", "", c.Totals.Start}, // first, so that no reader finds a published day in part
		{"asides", "belongs", "", c.Detail.Start},
		{"coverage", "window_start", "", c.Detail.Start},
		{"filtered", "window_start", "", c.Detail.Start},
		{"differences", "window_start", "", c.Detail.Start},
		{"windows", "window_start", "AND share = 0", c.Totals.Start}, // an open window is the stream's to close
		{"formats", "window_start", "", c.Totals.Start},
		{"versions", "since", "", c.Totals.Start},
		{"spans", "quarter", "", c.Totals.Start},
		{"reports", "day_end", "", c.Totals.Start + 1},
	}
}

// CountOld returns what Prune would delete.
func (t *Tx) CountOld(c Cutoffs) (counts []Pruned, err error) {
	for _, p := range c.tables() {
		count := Pruned{Table: p.table}
		err = errors.Join(err, t.one(`SELECT count(*) FROM `+p.table+` WHERE feed = $1 AND `+p.column+` < $2 `+p.where, list(p.before), &count.Rows))
		counts = append(counts, count)
	}
	return counts, err
}

// Prune deletes what lies before the cutoffs. It first notes them, so that no half-pruned day passes for a mismatch.
func (s *Store) Prune(ctx context.Context, name string, c Cutoffs) (counts []Pruned, err error) {
	err = s.write(ctx, worker.Brief, name, func(t *Tx) error {
		_, err := t.exec(`UPDATE feeds SET pruned = $2 WHERE feed = $1 AND pruned < $2`, max(c.Detail.Start, c.Totals.Start))
		return err
	})
	for _, p := range c.tables() {
		if err != nil {
			return nil, err
		}
		count := Pruned{Table: p.table}
		count.Rows, err = s.prune(ctx, name, p)
		counts = append(counts, count)
	}
	return counts, err
}

func (s *Store) prune(ctx context.Context, name string, p prunable) (total int64, err error) {
	type step struct {
		run int64
		at  feed.Time
	}
	// The tables that grow large are indexed by run, then by time.
	run := "0"
	if p.table != "differences" && p.table != "reports" {
		run = "run"
	}
	var steps []step
	err = s.read(ctx, worker.Brief, name, func(t *Tx) error {
		var next step
		steps = nil
		return t.each(`SELECT DISTINCT `+run+`, `+p.column+` / $3 * $3 FROM `+p.table+` WHERE feed = $1 AND `+p.column+` < $2 `+p.where,
			list(p.before, pruneStep), list(&next.run, &next.at), func() error {
				steps = append(steps, next)
				return nil
			})
	})
	for i := 0; i < len(steps) && err == nil; i++ {
		var deleted int64
		err = s.write(ctx, worker.Long, name, func(t *Tx) (err error) {
			deleted, err = t.exec(`DELETE FROM `+p.table+` WHERE feed = $1 AND `+run+` = $2 AND `+p.column+` > $3 AND `+p.column+` < $4 `+p.where,
				steps[i].run, steps[i].at-pruneStep, min(steps[i].at+pruneStep, p.before))
			return err
		})
		total += deleted
	}
	return total, err
}
