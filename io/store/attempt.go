package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/worker"
)

// State implements lambda.View.
func (t *Tx) State() (s lambda.State, err error) {
	err = t.one(`SELECT attempt, stopping, origin, progress, counts, pruned FROM feeds WHERE feed = $1`, nil,
		&s.Attempt, &s.Stopping, jsonOf(&s.Origin), jsonOf(&s.Progress), jsonOf(&s.Counts), &s.Pruned)
	return s, err
}

// lock holds the feed's row to the end of the transaction, and returns an id that the feed has not used.
func (t *Tx) lock() (id int64, err error) {
	err = t.one(`INSERT INTO feeds (feed, last_id) VALUES ($1, 1)
		ON CONFLICT (feed) DO UPDATE SET last_id = feeds.last_id + 1 RETURNING last_id`, nil, &id)
	return id, err
}

// Planner plans an attempt at the feed with the given index. Every window that the stream layer has ends by newest.
type Planner func(index int, view lambda.View, newest feed.Time) (lambda.Plan, error)

// Begin starts an attempt at each feed, and so fences out the attempts before. If plan refuses one feed, nothing
// changes for any, and a job that is running goes on.
func (s *Store) Begin(ctx context.Context, feeds []string, plan Planner) (plans []lambda.Plan, err error) {
	err = s.write(ctx, worker.Brief, "", func(t *Tx) error {
		plans = nil
		for i, name := range feeds {
			t.feed = name
			p, err := t.begin(func(newest feed.Time) (lambda.Plan, error) { return plan(i, t, newest) })
			if err != nil {
				return err
			}
			plans = append(plans, p)
		}
		return nil
	})
	return plans, err
}

func (t *Tx) begin(plan func(newest feed.Time) (lambda.Plan, error)) (p lambda.Plan, err error) {
	if _, err := t.lock(); err != nil {
		return p, err
	}
	newest := feed.Earliest
	if err := t.one(`SELECT window_end FROM windows WHERE feed = $1 AND run = 0 ORDER BY window_start DESC LIMIT 1`, nil, &newest); err != nil {
		return p, err
	}
	if p, err = plan(newest); err != nil {
		return p, pass(fmt.Errorf("feed %s: %w", t.feed, err))
	}
	p.Attempt, p.Stopping, p.Counts = p.Attempt+1, false, block.Counts{}
	_, err = t.exec(`UPDATE feeds SET attempt = $2, commit_no = $3, stopping = FALSE, origin = $4, progress = $5, counts = '{}' WHERE feed = $1`,
		p.Attempt, p.Progress.Commit, jsonOf(&p.Origin), jsonOf(&p.Progress))
	if err == nil && p.Forget {
		_, err = t.exec(`DELETE FROM history WHERE feed = $1`)
	}
	if err != nil || p.Discard == feed.Latest {
		return p, err
	}
	return p, t.execAll([]string{
		`DELETE FROM windows WHERE feed = $1 AND run = 0 AND window_start >= $2`,
		`DELETE FROM coverage WHERE feed = $1 AND run = 0 AND window_start >= $2`,
		`DELETE FROM formats WHERE feed = $1 AND run = 0 AND window_start >= $2`,
		`DELETE FROM filtered WHERE feed = $1 AND run = 0 AND window_start >= $2`,
		`DELETE FROM versions WHERE feed = $1 AND run = 0 AND since >= $2`,
		`DELETE FROM journal WHERE feed = $1 AND window_start >= $2`,
		`DELETE FROM asides WHERE feed = $1 AND run = 0 AND belongs >= $2`,
		`DELETE FROM history WHERE feed = $1 AND closed > $2`, // the coverage that is left rebuilds it
	}, p.Discard)
}

// Stop asks an attempt to commit what it has read, and to end.
func (s *Store) Stop(ctx context.Context, feed string, attempt int64) error {
	return s.write(ctx, worker.Brief, feed, func(t *Tx) error {
		_, err := t.exec(`UPDATE feeds SET stopping = TRUE WHERE feed = $1 AND attempt = $2`, attempt)
		return err
	})
}

// Attempt names one attempt at a feed to the DoFns of a job.
type Attempt struct {
	Handle
	Number  int64
	TopicID string
}

func (a Attempt) fenced() error { return pass(fmt.Errorf("feed %s: %w", a.Feed, lambda.ErrFenced)) }

// Pace implements kafka.Pacer. It tries only once, since a source must not hold its bundle through an outage.
func (a Attempt) Pace(ctx context.Context) (state lambda.State, err error) {
	s, err := a.open()
	if err != nil {
		return state, err
	}
	err = s.transact(ctx, &sql.TxOptions{ReadOnly: true}, a.Feed, func(t *Tx) error {
		state, err = a.state(t)
		return err
	})
	return state, s.blame(err)
}

// state fails unless a is the feed's current attempt.
func (a Attempt) state(t *Tx) (lambda.State, error) {
	state, err := t.State()
	if err == nil && state.Attempt != a.Number {
		return lambda.State{}, a.fenced()
	}
	return state, err
}

// Restore implements transforms.Memory. Whatever a second try takes back again, it takes back to the same effect.
func (a Attempt) Restore(ctx context.Context, shard *ledger.Shard) error {
	return a.read(ctx, func(t *Tx) error {
		if _, err := a.state(t); err != nil {
			return err
		}
		return errors.Join(t.restoreHistory(shard), t.restoreWindows(shard))
	})
}

func (t *Tx) restoreHistory(shard *ledger.Shard) error {
	closed, start, data := feed.Earliest, feed.Earliest, []byte(nil)
	restore := func() error { return damaged(shard.RestoreHistory(coverage.Packed(data))) }
	if err := t.each(`SELECT closed, ranges FROM history WHERE feed = $1`, nil, list(&closed, &data), restore); err != nil {
		return err
	}
	const longestWindow = 48 * 3600 * 1000 // a day on which a zone crosses the date line
	return t.each(`SELECT window_start, ranges FROM coverage WHERE feed = $1 AND run = 0 AND window_start >= $2 AND window_end > $3 ORDER BY window_start`,
		list(closed-longestWindow, closed), list(&start, &data), func() error { return damaged(shard.RestoreClosed(start, data)) })
}

func (t *Tx) restoreWindows(shard *ledger.Shard) error {
	open := feed.Window{Start: feed.Latest, End: feed.Latest}
	var e ledger.Entry
	err := t.each(`SELECT window_start, window_end, pages, marks FROM journal WHERE feed = $1 ORDER BY window_start`, nil,
		list(&e.Window.Start, &e.Window.End, &e.Pages, &e.Marks), func() error {
			open.Start = min(open.Start, e.Window.Start)
			return damaged(shard.RestoreEntry(e))
		})
	if err != nil {
		return err
	}
	return t.windows("AND share <> 0", lambda.StreamRun, open, func(w lambda.Totals) error {
		if w.Altered {
			return damaged(fmt.Errorf("a row of the open window %s has been changed", w.Window.Start))
		}
		shard.RestoreTotals(w.Window, w.Groups)
		return nil
	})
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return stop{fmt.Errorf("%w; stream --rewind TIME builds the stream layer again from a time before that", err)}
}
