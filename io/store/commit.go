package store

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/totals"
)

// MaxShards is the most shards that a feed can have: a share's number is its attempt times this, plus its shard.
const MaxShards = 1000

func init() {
	register.DoFn3x1[context.Context, *totals.Pane, func([]byte), error](&finalizeFn{})
}

// Commit stores c in one transaction. That succeeds only on top of the commit before, under the feed's current
// attempt, which makes a retry harmless and fences out an older job.
func (a Attempt) Commit(ctx context.Context, c *ledger.Commit) error {
	return a.write(ctx, func(t *Tx) error {
		moved, err := t.exec(`UPDATE feeds SET commit_no = $3, progress = $4, counts = $5 WHERE feed = $1 AND attempt = $2 AND commit_no = $3 - 1`,
			a.Number, c.Progress.Commit, jsonOf(&c.Progress), jsonOf(&c.Counts))
		if err != nil {
			return err
		}
		if moved > 0 {
			return a.putCommit(t, c)
		}
		state, err := a.state(t)
		if err == nil && state.Progress.Commit < c.Progress.Commit {
			return stop{fmt.Errorf("feed %s: commit %d does not follow commit %d", a.Feed, c.Progress.Commit, state.Progress.Commit)}
		}
		return err
	})
}

func (a Attempt) putCommit(t *Tx, c *ledger.Commit) error {
	var windows, journal, history [][]any
	for _, s := range c.Changed {
		windows = appendWindowRows(windows, lambda.StreamRun, s.Window, a.Number*MaxShards+int64(s.Shard), s.Totals)
	}
	for _, e := range c.Journal {
		journal = append(journal, list(e.Window.Start, e.Window.End, e.Pages, e.Marks))
	}
	if c.History != nil {
		history = append(history, list(c.Progress.Closed, blob(*c.History)))
	}
	if err := t.putWindowRows(windows); err != nil {
		return err
	}
	if err := t.insert("journal", journal, ""); err != nil {
		return err
	}
	if err := t.insert("history", history, "ON CONFLICT (feed) DO UPDATE SET closed = excluded.closed, ranges = excluded.ranges"); err != nil {
		return err
	}
	if err := t.putAsides(lambda.StreamRun, c.Asides); err != nil {
		return err
	}
	if err := t.putVersions(lambda.StreamRun, c.Versions); err != nil {
		return err
	}
	if err := t.addTallies(lambda.StreamRun, c.Tallies); err != nil {
		return err
	}
	return t.putSpans(lambda.StreamRun, a.TopicID, c.Spans)
}

// Finalize replaces the shares and the journal of each final window in a PCollection<*totals.Pane> with its final
// rows. If the job ends first, the next attempt closes the window again.
func Finalize(s beam.Scope, a Attempt, panes beam.PCollection) {
	sink(s.Scope("store.Finalize"), &finalizeFn{Attempt: a}, panes)
}

type finalizeFn struct {
	Attempt Attempt
	buffer[*totals.Pane]
}

func (fn *finalizeFn) ProcessElement(ctx context.Context, p *totals.Pane, _ func([]byte)) error {
	if p.Final && fn.add(p, paneWeight(p)) {
		return fn.FinishBundle(ctx, nil)
	}
	return nil
}

func (fn *finalizeFn) FinishBundle(ctx context.Context, _ func([]byte)) error {
	return fn.flush(func(panes []*totals.Pane) error { return fn.Attempt.Finalize(ctx, panes) })
}

// Finalize writes the final rows of windows that have none yet.
func (a Attempt) Finalize(ctx context.Context, panes []*totals.Pane) error {
	return a.write(ctx, func(t *Tx) error {
		if current, err := t.exec(`UPDATE feeds SET attempt = attempt WHERE feed = $1 AND attempt = $2`, a.Number); err != nil {
			return err
		} else if current == 0 {
			return a.fenced()
		}
		var fresh []*totals.Pane
		for _, p := range panes {
			entries, err := t.exec(`DELETE FROM journal WHERE feed = $1 AND window_start = $2`, p.Window.Start)
			if err == nil && entries > 0 {
				fresh = append(fresh, p)
				_, err = t.exec(`DELETE FROM windows WHERE feed = $1 AND run = 0 AND window_start = $2`, p.Window.Start)
			}
			if err != nil {
				return err
			}
		}
		return t.putPanes(lambda.StreamRun, fresh)
	})
}
