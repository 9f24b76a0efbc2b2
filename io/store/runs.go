package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/worker"
)

// ErrOvertaken occurs when a run that started later has published the same day.
var ErrOvertaken = errors.New("a backfill that started later has published this day")

func init() {
	register.DoFn3x1[context.Context, *totals.Pane, func([]byte), error](&writePanesFn{})
	register.DoFn3x1[context.Context, *block.Aside, func([]byte), error](&writeAsidesFn{})
}

// Published implements lambda.View.
func (t *Tx) Published(in feed.Window) (runs []lambda.Run, err error) {
	var run lambda.Run
	err = t.each(`SELECT body FROM runs WHERE feed = $1 AND state = 'published' AND day_end > $2 AND day_start < $3 ORDER BY day_start`,
		list(in.Start, in.End), list(jsonOf(&run)), func() error {
			runs = append(runs, run)
			return nil
		})
	return runs, err
}

// StartRun gives a run its id. No reader sees its rows until it is published.
func (s *Store) StartRun(ctx context.Context, feed string, run *lambda.Run) error {
	return s.write(ctx, worker.Long, feed, func(t *Tx) error {
		id, err := t.lock()
		if run.ID = lambda.RunID(id); err != nil {
			return err
		}
		return t.insert("runs", [][]any{list(run.ID, run.Day.Start, run.Day.End, "running", jsonOf(run))}, "")
	})
}

// holdRun keeps a run from being deleted while the transaction adds to it.
func (t *Tx) holdRun(id lambda.RunID) error {
	held, err := t.exec(`UPDATE runs SET state = state WHERE feed = $1 AND run = $2`, id)
	if err == nil && held == 0 {
		return pass(ErrOvertaken)
	}
	return err
}

// Publish checks a run's rows against its counts, and makes it the batch layer of its day. The runs of that day
// which started before it go, in the same transaction.
func (s *Store) Publish(ctx context.Context, feed string, run *lambda.Run, spans []topic.Span, tallies tally.Tallies) error {
	return s.write(ctx, worker.Long, feed, func(t *Tx) error {
		if _, err := t.lock(); err != nil {
			return err
		}
		if err := t.holdRun(run.ID); err != nil {
			return err
		}
		var records, deadLetters int64
		err := t.one(`SELECT (SELECT coalesce(sum(count), 0) FROM windows WHERE feed = $1 AND run = $2),
			(SELECT count(*) FROM asides WHERE feed = $1 AND run = $2 AND reason <> $3)`, list(run.ID, block.Duplicate), &records, &deadLetters)
		if err != nil {
			return err
		}
		if records != run.Counts.Accepted || deadLetters != run.Counts.DeadLetters {
			return stop{fmt.Errorf("the run counted %d records and %d dead letters, but its rows hold %d and %d",
				run.Counts.Accepted, run.Counts.DeadLetters, records, deadLetters)}
		}
		if err := t.putSpans(run.ID, run.TopicID, spans); err != nil {
			return err
		}
		if err := t.dropRuns("run < $2 AND day_end > $3 AND day_start < $4", run.ID, run.Day.Start, run.Day.End); err != nil {
			return err
		}
		first, err := t.exec(`UPDATE runs SET state = 'published', body = $3 WHERE feed = $1 AND run = $2 AND state = 'running'`, run.ID, jsonOf(run))
		if err != nil || first == 0 {
			return err
		}
		return t.addTallies(run.ID, tallies)
	})
}

// dropRuns deletes the runs that meet a condition, with their rows.
func (t *Tx) dropRuns(condition string, args ...any) error {
	var id lambda.RunID
	var ids []lambda.RunID
	err := t.each(`DELETE FROM runs WHERE feed = $1 AND `+condition+` RETURNING run`, args, list(&id), func() error {
		ids = append(ids, id)
		return nil
	})
	for i := 0; i < len(ids) && err == nil; i++ {
		err = t.execAll([]string{
			`DELETE FROM windows WHERE feed = $1 AND run = $2`,
			`DELETE FROM coverage WHERE feed = $1 AND run = $2`,
			`DELETE FROM asides WHERE feed = $1 AND run = $2`,
			`DELETE FROM formats WHERE feed = $1 AND run = $2`,
			`DELETE FROM filtered WHERE feed = $1 AND run = $2`,
			`DELETE FROM versions WHERE feed = $1 AND run = $2`,
			`DELETE FROM spans WHERE feed = $1 AND run = $2`,
		}, ids[i])
	}
	return err
}

// Run names a run that is under way to the DoFns of a job.
type Run struct {
	Handle
	ID lambda.RunID
}

// PutPanes adds final windows to the run.
func (r Run) PutPanes(ctx context.Context, panes []*totals.Pane) error {
	return r.put(ctx, func(t *Tx) error { return t.putPanes(r.ID, panes) })
}

// PutAsides adds dead letters to the run.
func (r Run) PutAsides(ctx context.Context, asides []block.Aside) error {
	return r.put(ctx, func(t *Tx) error { return t.putAsides(r.ID, asides) })
}

func (r Run) put(ctx context.Context, body func(*Tx) error) error {
	return r.write(ctx, func(t *Tx) error {
		if err := t.holdRun(r.ID); err != nil {
			return err
		}
		return body(t)
	})
}

// WritePanes adds a PCollection<*totals.Pane> to a run.
func WritePanes(s beam.Scope, r Run, panes beam.PCollection) {
	sink(s.Scope("store.WritePanes"), &writePanesFn{Run: r}, panes)
}

type writePanesFn struct {
	Run Run
	buffer[*totals.Pane]
}

func (fn *writePanesFn) ProcessElement(ctx context.Context, p *totals.Pane, _ func([]byte)) error {
	if fn.add(p, paneWeight(p)) {
		return fn.FinishBundle(ctx, nil)
	}
	return nil
}

func (fn *writePanesFn) FinishBundle(ctx context.Context, _ func([]byte)) error {
	return fn.flush(func(panes []*totals.Pane) error { return fn.Run.PutPanes(ctx, panes) })
}

// WriteAsides adds a PCollection<*block.Aside> to a run.
func WriteAsides(s beam.Scope, r Run, asides beam.PCollection) {
	sink(s.Scope("store.WriteAsides"), &writeAsidesFn{Run: r}, asides)
}

type writeAsidesFn struct {
	Run Run
	buffer[block.Aside]
}

func (fn *writeAsidesFn) ProcessElement(ctx context.Context, a *block.Aside, _ func([]byte)) error {
	if fn.add(*a, rowWeight+len(a.Frame)) {
		return fn.FinishBundle(ctx, nil)
	}
	return nil
}

func (fn *writeAsidesFn) FinishBundle(ctx context.Context, _ func([]byte)) error {
	return fn.flush(func(asides []block.Aside) error { return fn.Run.PutAsides(ctx, asides) })
}
