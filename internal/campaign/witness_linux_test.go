package campaign

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

// witness is what a reader of the store has seen while the faults struck.
type witness struct {
	mu sync.Mutex
	// final holds the stream's windows that end by closed.
	final  windows
	closed feed.Time
	// days holds the runs that were seen as each day's batch layer, in order.
	days map[string][]sighting
}

// windows holds the totals of each window, as text.
type windows map[feed.Window]string

type sighting struct {
	lambda.Run
	windows windows
}

// look reads both layers as of one moment. It fails only if the store does.
func (r *round) look() error {
	r.witness.mu.Lock()
	defer r.witness.mu.Unlock()
	return r.project.Store.View(r.Context(), r.feed.Name, func(tx *store.Tx) error {
		if err := r.lookAtStream(tx); err != nil {
			return err
		}
		runs, err := tx.Published(feed.Always)
		if err == nil {
			assert.GreaterOrEqual(r, len(runs), len(r.witness.days), "a day that was published is gone")
		}
		for i := 0; i < len(runs) && err == nil; i++ {
			err = r.lookAtRun(tx, runs[i])
		}
		return err
	})
}

func (r *round) lookAtStream(tx *store.Tx) error {
	state, err := tx.State()
	if err != nil || state.Attempt == 0 {
		return err
	}
	final, _, err := read(tx, lambda.StreamRun, state.Progress.Closed)
	if err != nil {
		return err
	}
	w, again := &r.witness, maps.Clone(final)
	if w.final != nil {
		maps.DeleteFunc(again, func(window feed.Window, _ string) bool { return window.End > w.closed })
		assert.GreaterOrEqual(r, state.Progress.Closed, w.closed, "a final window is open again")
		assert.Empty(r, w.final.changes(again), "a final window has changed")
	}
	w.final, w.closed = final, state.Progress.Closed
	return nil
}

func (r *round) lookAtRun(tx *store.Tx, run lambda.Run) error {
	rows, records, err := read(tx, run.ID, feed.Latest)
	if err != nil {
		return err
	}
	var deadLetters int64
	err = tx.Asides(lambda.AsideFilter{Run: run.ID, In: feed.Always, Bare: true}, func(block.Aside) error {
		deadLetters++
		return nil
	})
	if err != nil {
		return err
	}
	assert.Equal(r, [2]int64{run.Counts.Accepted, run.Counts.DeadLetters}, [2]int64{records, deadLetters}, "%s is seen in part", run.Day.Date)
	seen := r.witness.days[run.Day.Date]
	if n := len(seen) - 1; n >= 0 && seen[n].ID == run.ID {
		assert.Empty(r, seen[n].windows.changes(rows), "the published run of %s has changed", run.Day.Date)
	} else {
		r.witness.days[run.Day.Date] = append(seen, sighting{run, rows})
	}
	return nil
}

// read returns the windows of a run that end by a time, and the records in them.
func read(tx *store.Tx, run lambda.RunID, by feed.Time) (all windows, records int64, err error) {
	all = windows{}
	err = tx.Windows(run, feed.Always, func(t lambda.Totals) error {
		if t.Window.End > by {
			return nil
		}
		for _, total := range t.Groups {
			records += total.Count
		}
		text, err := json.Marshal(t)
		all[t.Window] = string(text)
		return err
	})
	return all, records, err
}

// changes describes one window that differs, if any does.
func (before windows) changes(after windows) string {
	for _, side := range []windows{before, after} {
		for w := range side {
			if before[w] != after[w] {
				return fmt.Sprintf("%s was %q, and is %q", w.Start, before[w], after[w])
			}
		}
	}
	return ""
}

// judge holds the store against the oracle, and then each run that had all of its day to read against the last.
func (r *round) judge() {
	messages := oracle.ReadTopic(r, r.project.Config.Kafka.Brokers, r.feed.Topic)
	oracle.Check(r, r.project, r.feed, r.days(), messages)
	require.NotEmpty(r, r.witness.final)
	r.tally["~ messages"] += len(messages)
	r.tally["~ final windows watched"] += len(r.witness.final)
	require.NoError(r, r.project.Store.View(r.Context(), r.feed.Name, func(tx *store.Tx) error {
		for date, seen := range r.witness.days {
			last := seen[len(seen)-1]
			spans, err := tx.Spans(last.ID, last.Day.Window)
			require.NoError(r, err)
			for _, s := range seen {
				if r.tally["~ published runs watched"]++; !slices.ContainsFunc(spans, func(span lambda.Span) bool { return !s.HasRead(span) }) {
					assert.Empty(r, s.windows.changes(last.windows), "run %d of %s was published with other rows", s.ID, date)
				}
			}
		}
		return nil
	}))
}
