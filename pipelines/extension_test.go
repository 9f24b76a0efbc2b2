package pipelines_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/totals"
)

func init() { register.Function1x0(notePane) }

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
