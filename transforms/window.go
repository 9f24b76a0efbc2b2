package transforms

import (
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window/trigger"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	register.Function1x3(stamp)
	register.Function1x2(stampPane)
	register.Combiner3[*totals.Accumulator, *totals.Share, *totals.Pane](&mergeFn{})
}

// Window puts a PCollection<*totals.Share> into event-time windows and merges the shards, giving a
// PCollection<*totals.Pane>. In a stream a window has a pane once it has ended, more as records come within the
// allowed lateness, and a final one when it closes. In a batch it has only the final one.
func Window(s beam.Scope, f feed.Feed, shares beam.PCollection) beam.PCollection {
	s = s.Scope("Window")
	return beam.DropKey(s, beam.CombinePerKey(s, &mergeFn{}, into(s, f, beam.ParDo(s, stamp, shares))))
}

// WindowMerged is Window for shares that have been merged into a PCollection<*totals.Pane> already.
func WindowMerged(s beam.Scope, f feed.Feed, panes beam.PCollection) beam.PCollection {
	s = s.Scope("Window")
	return into(s, f, beam.ParDo(s, stampPane, panes))
}

func into(s beam.Scope, f feed.Feed, stamped beam.PCollection) beam.PCollection {
	var lateData []beam.WindowIntoOption
	if f.AllowedLateness != feed.Forever {
		// The default trigger hides late data until the window expires, and Java runners insist on an early firing.
		soon := func() trigger.Trigger { return trigger.AfterProcessingTime().PlusDelay(time.Second) }
		lateData = []beam.WindowIntoOption{
			beam.AllowedLateness(f.AllowedLateness),
			beam.Trigger(trigger.AfterEndOfWindow().EarlyFiring(soon()).LateFiring(soon())),
			beam.PanesAccumulate(),
		}
	}
	return beam.WindowInto(s, window.NewFixedWindows(f.Window), stamped, lateData...)
}

func stampPane(p *totals.Pane) (beam.EventTime, *totals.Pane) {
	return beam.EventTime(p.Window.End - 1), p
}

// stamp keys a share by its window, since Beam counts windows from 1970 and a feed from each day's start.
func stamp(s *totals.Share) (beam.EventTime, int64, *totals.Share) {
	return beam.EventTime(s.Window.End - 1), int64(s.Window.Start), s
}

type mergeFn struct{}

func (*mergeFn) CreateAccumulator() *totals.Accumulator { return new(totals.Accumulator) }

func (*mergeFn) AddInput(a *totals.Accumulator, s *totals.Share) *totals.Accumulator {
	a.Add(*s)
	return a
}

func (*mergeFn) MergeAccumulators(a, b *totals.Accumulator) *totals.Accumulator {
	a.Merge(*b)
	return a
}

func (*mergeFn) ExtractOutput(a *totals.Accumulator) (*totals.Pane, error) {
	pane, err := a.Pane()
	return &pane, worker.Fail(err)
}
