package pipelines

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/spill"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// Outcome is what a backfill did about a day.
type Outcome string

// The outcomes.
const (
	Published Outcome = "published"
	Skipped   Outcome = "skipped"
	Failed    Outcome = "failed"
	Planned   Outcome = "planned" // a dry run would have recomputed it
)

// DayResult is the outcome of one day.
type DayResult struct {
	Day     feed.Day
	Outcome Outcome
	// Counts is that of the day's published run, unless the day failed or is only planned.
	Counts block.Counts
	Note   string
}

// BackfillOptions are the choices in recomputing days.
type BackfillOptions struct {
	// Force recomputes days that are published and current.
	Force bool
	// DryRun changes nothing in the store.
	DryRun bool
	// Progress, unless nil, is told how far each step has come.
	Progress func(step string, done, total int64)
	Extend   Extension
}

// Backfill recomputes and publishes days, which must be in order. It reads the log once for all of them. A day that
// fails stops no other.
func (p *Project) Backfill(ctx context.Context, f Feed, days []feed.Day, o BackfillOptions) (results []DayResult, err error) {
	if o.Progress == nil {
		o.Progress = func(string, int64, int64) {}
	}
	now := feed.Now() // before the ends are noted, so that a day that has ended lies within them
	b := backfill{Project: p, BackfillOptions: o, feed: f.Batch()}
	if b.log, err = p.Kafka.Settle(ctx, f.Topic); err != nil {
		return nil, err
	}
	plans := make([]lambda.DayPlan, len(days))
	err = p.Store.View(ctx, f.Name, func(view *store.Tx) (err error) {
		for i := 0; i < len(days) && err == nil; i++ {
			if plans[i], err = lambda.PlanDay(view, b.feed, b.log, days[i], now); o.Force {
				plans[i].Current = nil
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	dir, remove, err := spill.Temp()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, remove()) }()
	if err := b.dropStale(ctx, dir+"/probe", plans); err != nil {
		return nil, err
	}
	return b.recompute(ctx, dir, plans)
}

type backfill struct {
	*Project
	BackfillOptions
	feed feed.Feed
	log  lambda.Log
}

func (b *backfill) topic(job worker.Job) kafka.Topic {
	return kafka.Topic{Job: job, Kafka: b.Config.Kafka, Name: b.feed.Topic, ID: b.log.ID, Patience: worker.Long}
}

func (b *backfill) scan(ctx context.Context, step string, ranges []lambda.Range, days spill.Days) error {
	total := lambda.Size(ranges)
	if total == 0 {
		return nil
	}
	err := run(ctx,
		func(s beam.Scope, job worker.Job) { scanGraph(s, b.feed, b.topic(job), ranges, days) },
		func(job worker.Job) { b.Progress(step, job.Advance(0), total) })
	if err == nil {
		b.Progress(step, total, total)
	}
	return err
}

// dropStale reads the part of the log that neither layer has read, to see which published days have gained frames.
func (b *backfill) dropStale(ctx context.Context, dir spill.Dir, plans []lambda.DayPlan) error {
	probe := spill.Days{Dir: dir, NotesOnly: true}
	var ranges []lambda.Range
	for _, plan := range plans {
		if plan.Current != nil {
			probe.Days, ranges = append(probe.Days, plan.Day), lambda.Union(ranges, plan.Unknown)
		}
	}
	if err := b.scan(ctx, "checking new messages", ranges, probe); err != nil {
		return err
	}
	for i, plan := range plans {
		day, err := probe.Day(plan.Day.Date)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(day.Spans, func(s topic.Span) bool { return !plan.Current.HasRead(lambda.Span{Span: s, TopicID: b.log.ID}) }) {
			plans[i].Current = nil
		}
	}
	return nil
}

func (b *backfill) recompute(ctx context.Context, dir spill.Dir, plans []lambda.DayPlan) ([]DayResult, error) {
	results, days := make([]DayResult, len(plans)), spill.Days{Dir: dir}
	var ranges []lambda.Range
	for i, plan := range plans {
		switch {
		case plan.Current != nil:
			results[i] = DayResult{plan.Day, Skipped, plan.Current.Counts, "published, and still current"}
		case plan.Refused != "":
			results[i] = DayResult{Day: plan.Day, Outcome: Failed, Note: plan.Refused}
		default:
			results[i] = DayResult{Day: plan.Day, Outcome: Planned}
			days.Days, ranges = append(days.Days, plan.Day), lambda.Union(ranges, plan.Read)
		}
	}
	if b.DryRun {
		return results, nil
	}
	if err := b.scan(ctx, "reading messages", ranges, days); err != nil {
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
				err = b.scan(ctx, "reading messages", ranges, spill.Days{Dir: dir, Days: []feed.Day{r.Day}})
			}
			if isSpilled = false; err == nil {
				counts, err = b.publish(ctx, days, r.Day, ranges)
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
func (b *backfill) publish(ctx context.Context, days spill.Days, day feed.Day, read []lambda.Range) (counts block.Counts, err error) {
	defer func() { err = errors.Join(err, days.Dir.Remove(day.Date)) }()
	spilled, err := days.Day(day.Date)
	if err != nil {
		return counts, err
	}
	r := &lambda.Run{Day: day, Definition: b.feed.Definition, Checks: b.feed.Checks, TopicID: b.log.ID, Read: read}
	if err := b.Store.StartRun(ctx, b.feed.Name, r); err != nil {
		return counts, err
	}
	if spilled.Frames > 0 {
		err = run(ctx, func(s beam.Scope, job worker.Job) {
			handle := store.Handle{Job: job, URL: b.Config.Store, Feed: b.feed.Name, Patience: worker.Long}
			if results := dayGraph(s, b.feed, b.topic(job), spilled, store.Run{Handle: handle, ID: r.ID}); b.Extend != nil {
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
	return r.Counts, b.Store.Publish(ctx, b.feed.Name, r, spilled.Spans)
}
