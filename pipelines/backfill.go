package pipelines

import (
	"context"
	"errors"
	"slices"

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
	now := feed.Now() // before the ends are noted, so that a day that has ended lies within them
	b := p.newBackfill(f, o)
	log, err := p.Kafka.Settle(ctx, f.Topic)
	if err != nil {
		return nil, err
	}
	plans := make([]lambda.DayPlan, len(days))
	err = p.Store.View(ctx, f.Name, func(view *store.Tx) (err error) {
		for i := 0; i < len(days) && err == nil; i++ {
			if plans[i], err = lambda.PlanDay(view, b.feed, log, days[i], now); o.Force {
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
	if err := b.dropStale(ctx, dir+"/probe", log, plans); err != nil {
		return nil, err
	}
	return b.follow(ctx, dir, log, plans)
}

func (b *backfill) ranges(log lambda.Log, ranges []lambda.Range) source {
	return logRanges{b.feed, kafka.Topic{Kafka: b.Config.Kafka, Name: b.feed.Topic, ID: log.ID, Patience: worker.Long}, ranges}
}

// dropStale reads the part of the log that neither layer has read, to see which published days have gained frames.
func (b *backfill) dropStale(ctx context.Context, dir spill.Dir, log lambda.Log, plans []lambda.DayPlan) error {
	probe := spill.Days{Dir: dir, NotesOnly: true}
	var ranges []lambda.Range
	for _, plan := range plans {
		if plan.Current != nil && !plan.Current.FromFiles() {
			probe.Days, ranges = append(probe.Days, plan.Day), lambda.Union(ranges, plan.Unknown)
		}
	}
	if err := b.scan(ctx, "checking new messages", b.ranges(log, ranges), probe); err != nil {
		return err
	}
	for i, plan := range plans {
		day, err := probe.Day(plan.Day.Date)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(day.Spans, func(s topic.Span) bool { return !plan.Current.HasRead(lambda.Span{Span: s, TopicID: log.ID}) }) {
			plans[i].Current = nil
		}
	}
	return nil
}

// follow recomputes the days that their plans neither keep nor refuse.
func (b *backfill) follow(ctx context.Context, dir spill.Dir, log lambda.Log, plans []lambda.DayPlan) ([]DayResult, error) {
	results := make([]DayResult, len(plans))
	var ranges []lambda.Range
	for i, plan := range plans {
		switch {
		case plan.Current != nil && plan.Current.FromFiles():
			results[i] = DayResult{plan.Day, Skipped, plan.Current.Counts, "published from files; --force recomputes it from the topic"}
		case plan.Current != nil:
			results[i] = DayResult{plan.Day, Skipped, plan.Current.Counts, "published, and still current"}
		case plan.Refused != "":
			results[i] = DayResult{Day: plan.Day, Outcome: Failed, Note: plan.Refused}
		default:
			results[i] = DayResult{Day: plan.Day, Outcome: Planned}
			ranges = lambda.Union(ranges, plan.Read)
		}
	}
	return b.recompute(ctx, dir, b.ranges(log, ranges), results)
}
