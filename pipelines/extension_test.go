package pipelines_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/totals"
)

func init() {
	register.Function1x0(notePane)
	register.Function1x0(countLate)
}

// panesSeen is how a DoFn reaches its test.
var panesSeen sync.Map

func notePane(p *totals.Pane) {
	panesSeen.Store(fmt.Sprintf("%s: %d, final %t", p.Window.Start, p.Totals.All().Count, p.Final), true)
}

func TestAnExtensionSeesAWindowEndThenGrowThenClose(t *testing.T) {
	s := newScene(t, 1, "shards: 2")
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := s.Stream(ctx, []pipelines.Feed{s.feed}, pipelines.StreamOptions{
			Extend: func(s beam.Scope, r pipelines.Results) { beam.ParDo0(s, notePane, r.Panes) },
		})
		ended <- err
	}()
	await := func(pane string) {
		s.await(pane, func() bool {
			_, seen := panesSeen.LoadAndDelete(at("10:00:00").String() + ": " + pane)
			return seen
		})
	}
	s.send(sale(1, "10:00:10", "1"), sale(2, "10:02:00", "1"))
	await("1, final false")
	s.send(sale(3, "10:00:20", "1"))
	await("2, final false")
	s.send(sale(4, "10:20:00", "1"))
	await("2, final true")
	stop()
	require.NoError(t, <-ended)
}

var lateSeen atomic.Int64

func countLate(*block.Aside) { lateSeen.Add(1) }

func TestAStopInABacklogHandsOnAllThatWasCommitted(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "12:00:00", "1"), sale(2, "10:00:00", "1"))
	lateSeen.Store(0)
	states, err := s.Stream(t.Context(), []pipelines.Feed{s.feed}, pipelines.StreamOptions{
		UntilCaughtUp: true,
		Extend: func(scope beam.Scope, r pipelines.Results) {
			// The job's end is fixed by now. Its first commit reads one batch, and so stops with this one left.
			s.send(sale(3, "10:00:00", "1"))
			beam.ParDo0(scope, countLate, r.Late)
		},
	})
	require.NoError(t, err)
	require.EqualValues(t, 1, states[0].Progress.Lag())
	require.EqualValues(t, 1, states[0].Counts.Late)
	require.EqualValues(t, 1, lateSeen.Load())
}
