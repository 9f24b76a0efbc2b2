package campaign

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/watermark"
)

// patience is far more than anything here takes.
const patience = 2 * time.Minute

// No partition is ever idle, so no verdict depends on timing.
const config = `
kafka: {brokers: [%q]}
store: %q
feeds:
  %s:
    timezone: Europe/Berlin
    window: 10m
    out_of_orderness: 1m
    allowed_lateness: 20m
    idle_after: 36500d
    max_dead_letters: 10%%
    group_by: [region]
    measures: {revenue: {sum: amount}, most: {max: qty}}
`

// round is one feed's life, from an empty topic and store to the oracle's verdict.
type round struct {
	*testing.T
	*campaign
	// dir holds the config, and temp the jobs' temporary files.
	dir, temp string
	feed      pipelines.Feed
	// project and db reach the store directly, and not over its line.
	project *pipelines.Project
	db      *sql.DB
	load    *load
	witness witness
}

func (c *campaign) newRound(t *testing.T, kind storeKind) *round {
	r, store := &round{T: t, campaign: c, dir: t.TempDir(), temp: t.TempDir()}, kind.create(t)
	path := filepath.Join(r.dir, "plumbline.yaml")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, config, c.servers.brokerLine.Addr(), c.servers.overLine(store), rig.Name()), 0o600))
	loaded, err := pipelines.Load(path)
	require.NoError(t, err)
	loaded.Store, r.feed, r.db = store, loaded.Feeds[0], rig.SQL(t, store)
	r.project, err = pipelines.Open(t.Context(), loaded)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.project.Close()) })
	r.load, r.witness.days = r.startLoad(), map[string][]sighting{}
	return r
}

func (r *round) play(faults []fault) {
	r.load.write(r.Context(), burstSize)
	stopLooking := r.every(500*time.Millisecond, func() { _ = r.look() }) // the store may be down
	for _, f := range faults {
		started := time.Now()
		f.strike(r, f.name)
		r.tally[f.name]++
		require.NoError(r, r.look())
		r.Logf("%s: %s", f.name, time.Since(started).Round(time.Millisecond))
		require.False(r, r.Failed())
	}
	r.load.stop()
	r.exits(r.stream("--until-caught-up"), 0)
	r.exits(r.onDays("backfill"), 0) // not forced: a day that it takes for current must be so
	r.exits(r.onDays("reconcile"), 0)
	stopLooking()
	require.NoError(r, r.look())
	r.judge()
	r.tidies()
}

// tidies asserts that a backfill which runs to its end takes away all that the killed jobs have left.
func (r *round) tidies() {
	r.await("an empty temporary folder", func() bool { // a spill is safe for its first moments
		r.exits(r.onDays("backfill", "--force"), 0)
		left, err := os.ReadDir(r.temp)
		require.NoError(r, err)
		return len(left) == 0
	})
	for _, table := range []string{"runs", "windows", "coverage", "asides", "spans"} {
		var rows int
		require.NoError(r, r.db.QueryRow(`SELECT count(*) FROM `+table+
			` WHERE run <> 0 AND run NOT IN (SELECT run FROM runs WHERE state = 'published')`).Scan(&rows))
		require.Zero(r, rows, "rows of %s that belong to no published run", table)
	}
}

// every calls f over and over, until the round ends or stop is called.
func (r *round) every(gap time.Duration, f func()) (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(gap):
				f()
			}
		}
	}()
	stop = func() {
		cancel()
		<-ended
	}
	r.Cleanup(stop)
	return stop
}

// await polls often, since a kill is timed from what it sees.
func (r *round) await(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(3 * time.Millisecond) {
		require.True(r, time.Now().Before(deadline), "waited in vain for %s", what)
	}
}

// dawdle lets a random time pass.
func (r *round) dawdle(most time.Duration) { time.Sleep(time.Duration(r.random.Int64N(int64(most)))) }

func (r *round) state() lambda.State {
	state, err := r.project.State(r.Context(), r.feed.Name)
	require.NoError(r, err)
	return state
}

func (r *round) days() []feed.Day {
	days, err := r.feed.Days(r.load.span())
	require.NoError(r, err)
	return days
}

// hasCommitted reports whether a state is one that a stream job has moved on.
func (j *job) hasCommitted(s lambda.State) bool {
	return s.Attempt >= j.attempt && s.Counts.Frames() > 0
}

// working starts a stream job, and returns once it has committed.
func (r *round) working() *job {
	j := r.stream()
	r.while(j, "its first commit", func() bool { return j.hasCommitted(r.state()) })
	return j
}

// catchesUp waits for a job to commit a backlog that is written now.
func (r *round) catchesUp(j *job) {
	r.load.write(r.Context(), writeSize)
	var log lambda.Log
	r.while(j, "an answer from the broker", func() bool {
		var err error
		log, err = r.project.Kafka.Log(r.Context(), r.feed.Topic)
		return err == nil
	})
	r.while(j, "the end of its backlog", func() bool {
		return slices.EqualFunc(r.state().Progress.Partitions, log.Partitions,
			func(p watermark.Partition, b lambda.Bounds) bool { return p.Next >= b.End })
	})
}

// newestRun returns the id of the run that began last, and whether it is still to be published.
func (r *round) newestRun() (id int64, running bool) {
	r.await("an answer from the store", func() bool { // the first query after an outage may meet a dead connection
		return r.db.QueryRow(`SELECT coalesce(max(run), 0), coalesce(max(run) = max(CASE WHEN state = 'running' THEN run END), FALSE) FROM runs`).
			Scan(&id, &running) == nil
	})
	return id, running
}

// recomputing starts a backfill, and returns once it has begun a run.
func (r *round) recomputing() *job {
	before, _ := r.newestRun()
	j := r.onDays("backfill", "--force")
	r.await("a run", func() bool {
		id, _ := r.newestRun()
		return id > before || j.hasEnded()
	})
	return j
}
