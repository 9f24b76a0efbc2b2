package pipelines

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/io/spill"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

// backfill runs the graphs of batch.go, whatever their source.
type backfill struct {
	*Project
	BackfillOptions
	feed feed.Feed
}

func (p *Project) newBackfill(f Feed, o BackfillOptions) *backfill {
	if o.Progress == nil {
		o.Progress = func(string, int64, int64) {}
	}
	return &backfill{p, o, f.Batch()}
}

func (b *backfill) scan(ctx context.Context, step string, from source, days spill.Days) error {
	total := from.size()
	if total == 0 || len(days.Days) == 0 {
		return nil
	}
	err := run(ctx,
		func(s beam.Scope, job worker.Job) { scanGraph(s, job, b.feed, from, days) },
		func(job worker.Job) { b.Progress(step, job.Advance(0), total) })
	if err == nil {
		b.Progress(step, total, total)
	}
	return err
}

// recompute gives each day that is planned its outcome.
func (b *backfill) recompute(ctx context.Context, dir spill.Dir, from source, results []DayResult) ([]DayResult, error) {
	days := spill.Days{Dir: dir}
	for _, r := range results {
		if r.Outcome == Planned {
			days.Days = append(days.Days, r.Day)
		}
	}
	if b.DryRun {
		return results, nil
	}
	if err := b.scan(ctx, "reading messages", from, days); err != nil {
		return nil, err
	}
	done := int64(0)
	for i, r := range results {
		if r.Outcome != Planned {
			continue
		}
		b.Progress("recomputing days", done, int64(len(days.Days)))
		var counts block.Counts
		isSpilled := true
		err := despiteStumbles(func() (err error) {
			if !isSpilled { // a try leaves no files of its day
				err = b.scan(ctx, "reading messages", from, spill.Days{Dir: dir, Days: []feed.Day{r.Day}})
			}
			if isSpilled = false; err == nil {
				counts, err = b.publish(ctx, days, r.Day, from)
			}
			return err
		})
		if results[i] = (DayResult{Day: r.Day, Outcome: Published, Counts: counts}); err != nil {
			results[i] = DayResult{Day: r.Day, Outcome: Failed, Note: err.Error()}
		}
		if err != nil && err.Error() == store.ErrOvertaken.Error() { // it may have come back from the runner as text
			results[i].Outcome = Skipped
		}
		done++
		b.Progress("recomputing days", done, int64(len(days.Days)))
	}
	return results, nil
}

// publish recomputes one day that has been spilled.
func (b *backfill) publish(ctx context.Context, days spill.Days, day feed.Day, from source) (counts block.Counts, err error) {
	defer func() { err = errors.Join(err, days.Dir.Remove(day.Date)) }()
	spilled, err := days.Day(day.Date)
	if err != nil {
		return counts, err
	}
	r := &lambda.Run{Day: day, Definition: b.feed.Definition, Checks: b.feed.Checks, Format: b.feed.Format}
	spans := from.describe(r, spilled)
	if err := b.Store.StartRun(ctx, b.feed.Name, r); err != nil {
		return counts, err
	}
	if spilled.Frames > 0 {
		err = run(ctx, func(s beam.Scope, job worker.Job) {
			handle := store.Handle{Job: job, URL: b.Config.Store, Feed: b.feed.Name, Patience: worker.Long}
			if results := dayGraph(s, job, b.feed, from, spilled, store.Run{Handle: handle, ID: r.ID}); b.Extend != nil {
				b.Extend(s, results)
			}
		}, unwatched)
		if err != nil {
			return counts, err
		}
	}
	if r.Counts, err = spilled.Counts(); err != nil {
		return counts, err
	}
	return r.Counts, b.Store.Publish(ctx, b.feed.Name, r, spans, spilled.Tallies)
}
