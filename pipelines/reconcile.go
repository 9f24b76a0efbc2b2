package pipelines

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

// reconcileGraph compares the layers of some days.
//
//	stream layer ─┬▶ diff ▶ reports
//	 batch layer ─╯
func reconcileGraph(s beam.Scope, f Feed, days []feed.Day, check store.Check) {
	facts, cells := store.ReadLayers(s, check.Handle, f.Feed, days)
	reports, differences := lambda.Diff(s, f.Feed, f.Limits, facts, cells)
	store.WriteReports(s, check, reports, differences)
}

// Reconcile compares the layers of each day, and stores its report. A day whose detail has been pruned keeps the
// report that it has, unless a run has been published since.
func (p *Project) Reconcile(ctx context.Context, f Feed, days []feed.Day) error {
	var due []feed.Day
	err := p.Store.View(ctx, f.Name, func(view *store.Tx) error {
		state, err := view.State()
		for i := 0; i < len(days) && err == nil; i++ {
			var kept *lambda.Report
			if state.IsPruned(days[i].Start) {
				kept, err = view.Report(days[i].Date)
			}
			if kept != nil {
				kept, err = lambda.Current(view, days[i], kept)
			}
			if kept == nil || kept.Outdated {
				due = append(due, days[i])
			}
		}
		return err
	})
	if err != nil || len(due) == 0 {
		return err
	}
	return despiteStumbles(func() error { return p.check(ctx, f, due) })
}

func (p *Project) check(ctx context.Context, f Feed, days []feed.Day) error {
	number, err := p.Store.StartCheck(ctx, f.Name)
	if err != nil {
		return err
	}
	return run(ctx, func(s beam.Scope, job worker.Job) {
		handle := store.Handle{Job: job, URL: p.Config.Store, Feed: f.Name, Patience: worker.Long}
		reconcileGraph(s, f, days, store.Check{Handle: handle, Number: number})
	}, unwatched)
}
