package drill

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/io/traffic"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

// silence is how long commits must pause for the job to count as down: two of its intervals.
const silence = time.Second

// faults is in order: the last stops the job for good.
var faults = []struct {
	name string
	try  func(*drill, context.Context, *Result) error
}{
	{"kill", (*drill).kill},
	{"repeat", (*drill).repeat},
	{"malformed", (*drill).malformed},
	{"double_load", (*drill).doubleLoad},
	{"wrong_total", (*drill).wrongTotal},
}

func (d *drill) warmUp(ctx context.Context) error {
	_, err := d.add(ctx, d.next(d.Rate, d.Load/4, traffic.Faults{}), d.job.start)
	if err == nil {
		_, err = d.settle(ctx)
	}
	return err
}

// kill is detected when commits have stopped, and over when a new job has committed all that had piled up.
func (d *drill) kill(ctx context.Context, r *Result) error {
	_, err := d.add(ctx, d.next(d.Rate, d.Load, traffic.Faults{}), func() (err error) {
		time.Sleep(d.Load / 3)
		d.job.kill()
		commit, moved := int64(0), time.Now()
		r.Detect, err = d.await(ctx, "a pause in the commits", func(s lambda.State) bool {
			if s.Progress.Commit != commit {
				commit, moved = s.Progress.Commit, time.Now()
			}
			return time.Since(moved) > silence
		})
		if err = errors.Join(err, d.job.start()); err == nil {
			r.Recover, err = d.catchUp(ctx)
		}
		return err
	})
	if err == nil {
		_, err = d.settle(ctx)
	}
	r.Note = fmt.Sprintf("%d records, each counted once", d.sent.records)
	return err
}

// repeat is detected at the first duplicate, and over when the last has been dropped.
func (d *drill) repeat(ctx context.Context, r *Result) error {
	again := d.sent.last
	again.Paced = false
	duplicates := func(s lambda.State) int64 { return s.Counts.Duplicates }
	r.Note = fmt.Sprintf("%d records sent again, and dropped", again.Records)
	return d.setAside(ctx, r, "duplicates", duplicates, func(watch func() error) (int64, error) {
		_, err := d.during(ctx, again, watch)
		return again.Records, err
	})
}

// malformed is detected at the first dead letter, and over when the last has been kept.
func (d *drill) malformed(ctx context.Context, r *Result) error {
	deadLetters := func(s lambda.State) int64 { return s.Counts.DeadLetters }
	return d.setAside(ctx, r, "dead letters", deadLetters, func(watch func() error) (int64, error) {
		answers, err := d.add(ctx, d.next(d.Rate, d.Load, traffic.Faults{Corrupt: 0.01}), watch)
		r.Note = fmt.Sprintf("%d of %d frames kept as dead letters", answers.DeadLetters, answers.Frames())
		return answers.DeadLetters, err
	})
}

// setAside checks that a count rises by as much as send returns, and that the totals stay right.
func (d *drill) setAside(ctx context.Context, r *Result, what string, count func(lambda.State) int64, send func(watch func() error) (int64, error)) error {
	before, err := d.State(ctx, d.feed.Name)
	if err != nil {
		return err
	}
	right, err := send(func() (err error) {
		r.Detect, err = d.await(ctx, "a rise in "+what, func(s lambda.State) bool { return count(s) > count(before) })
		return err
	})
	if err != nil {
		return err
	}
	if r.Recover, err = d.settle(ctx); err != nil {
		return err
	}
	after, err := d.State(ctx, d.feed.Name)
	if got := count(after) - count(before); err == nil && got != right {
		return missf("the job counted %d %s, and the right answer is %d", got, what, right)
	}
	return err
}

// doubleLoad is detected when the job has committed more than the usual load would have brought, and over when it
// has caught up after the burst.
func (d *drill) doubleLoad(ctx context.Context, r *Result) error {
	before, err := d.State(ctx, d.feed.Name)
	if err != nil {
		return err
	}
	started := time.Now()
	_, err = d.add(ctx, d.next(2*d.Rate, d.Load, traffic.Faults{}), func() (err error) {
		r.Detect, err = d.await(ctx, fmt.Sprintf("a rate over %d frames a second", d.Rate), func(s lambda.State) bool {
			return float64(s.Progress.Read()-before.Progress.Read()) > float64(d.Rate)*time.Since(started).Seconds()
		})
		return err
	})
	if err != nil {
		return err
	}
	r.Note = fmt.Sprintf("%.0f frames a second sent, and all counted", float64(d.sent.last.Records)/time.Since(started).Seconds())
	r.Recover, err = d.settle(ctx)
	return err
}

// wrongTotal is over when a backfill has put the serving layer right, and detected when the report says mismatch.
func (d *drill) wrongTotal(ctx context.Context, r *Result) error {
	d.job.kill()
	if err := d.scratch.Miscount(ctx, d.feed.Name); err != nil {
		return err
	}
	if d.verify(ctx, lambda.Serving) == nil {
		return errors.New("the wrong total could not be planted")
	}
	planted, days := time.Now(), []feed.Day{d.day}
	results, err := d.Backfill(ctx, d.feed, days, pipelines.BackfillOptions{})
	if err != nil {
		return err
	} else if results[0].Outcome != pipelines.Published {
		return missf("the backfill did not publish the day: %s", results[0].Note)
	}
	if err := d.verify(ctx, lambda.Serving); err != nil {
		return err
	}
	r.Recover = time.Since(planted)
	if err := d.Reconcile(ctx, d.feed, days); err != nil {
		return err
	}
	r.Detect, r.Note = time.Since(planted), "corrected by a backfill, and reported as a mismatch"
	return d.Store.View(ctx, d.feed.Name, func(view *store.Tx) error {
		switch report, err := view.Report(d.day.Date); {
		case err != nil:
			return err
		case report.Status != lambda.Mismatch:
			return missf("the report says %s, and not mismatch", report.Status)
		case r.Detect > d.Within:
			return missf("the backfill and the report took over %s", d.Within)
		default:
			return nil
		}
	})
}
