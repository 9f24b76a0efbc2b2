package spill

import (
	"fmt"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/worker"
)

// slice is the span of time whose windows share a file, and so are in memory together.
const slice = 2 * time.Minute

func init() {
	register.DoFn1x2[*totals.Share, string, *totals.Share](&byWindowFn{})
	register.DoFn2x1[string, func(*totals.Pane), error](&loadPanesFn{})
	register.Emitter1[*totals.Pane]()
}

// Merge is the combine of transforms.Window, for a day whose groups and coverage may not fit in memory. It takes a
// PCollection<*totals.Share> of closing shares, and returns a PCollection<*totals.Pane> with one for each window.
func (d *Day) Merge(s beam.Scope, shares beam.PCollection) beam.PCollection {
	s = s.Scope("spill.Merge")
	return beam.ParDo(s, &loadPanesFn{d.Dir}, Write(s, d.Dir, beam.ParDo(s, &byWindowFn{d.Date}, shares)))
}

type byWindowFn struct{ Date string }

func (fn *byWindowFn) ProcessElement(share *totals.Share) (string, *totals.Share) {
	return fmt.Sprintf("%s/shares-%d", fn.Date, share.Window.Start.Floor(slice)), share
}

type loadPanesFn struct{ Dir Dir }

func (fn *loadPanesFn) ProcessElement(key string, emit func(*totals.Pane)) error {
	windows := map[feed.Time]totals.Accumulator{}
	err := Each(fn.Dir, key, func(share *totals.Share) {
		merged := windows[share.Window.Start]
		merged.Add(*share)
		windows[share.Window.Start] = merged
	})
	if err != nil {
		return worker.Fail(err)
	}
	for _, merged := range windows {
		pane, err := merged.Pane()
		if err != nil {
			return worker.Fail(err)
		}
		emit(&pane)
	}
	return nil
}
