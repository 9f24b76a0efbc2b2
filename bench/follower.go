package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
)

// follower is a streaming job under a steady load.
type follower struct {
	*project
	name     string
	rate     int64
	server   *rig.PostgresServer // nil for SQLite
	process  *rig.Process
	attempts int64
}

func (f *follower) held(ctx context.Context) (n int64, err error) {
	log, err := f.Kafka.Log(ctx, f.topic)
	return log.Written(), err
}

// catchUp returns how long it takes until the commits are within a second of the end of the log.
func (f *follower) catchUp(ctx context.Context) (time.Duration, error) {
	for started := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		state, stateErr := f.State(ctx, f.topic)
		held, err := f.held(ctx)
		if err := errors.Join(stateErr, err); err != nil {
			return 0, err
		}
		select {
		case <-f.process.Ended:
			return 0, errors.New("the job has ended")
		default:
		}
		if state.Attempt == f.attempts && state.Counts.Frames() > 0 && held-state.Progress.Read() < f.rate {
			return time.Since(started), nil
		}
	}
}

func (f *follower) start(ctx context.Context) (took time.Duration, err error) {
	f.attempts++
	if f.process, err = rig.Start(f.command(ctx, "stream")); err != nil {
		return 0, err
	}
	return f.catchUp(ctx)
}

func (f *follower) crash(ctx context.Context, kills int) error {
	for range kills {
		f.process.End(os.Kill)
		took, err := f.start(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("%s: caught up %.1f s after kill -9\n", f.name, took.Seconds())
		time.Sleep(5 * time.Second)
	}
	return nil
}

func (f *follower) rideOut(ctx context.Context, outage time.Duration) error {
	before, err := peakMB(ctx, 10*time.Second, f)
	if err != nil {
		return err
	}
	restore, err := f.stopStore(ctx)
	if err != nil {
		return err
	}
	during, err := peakMB(ctx, outage, f)
	if err := errors.Join(err, restore()); err != nil {
		return err
	}
	took, err := f.catchUp(ctx)
	fmt.Printf("%s: %.0f MB before an outage of %s, at most %.0f MB in it, and caught up %.1f s after it\n", f.name, before[0], outage, during[0], took.Seconds())
	return err
}

// stopStore kills PostgreSQL, or holds SQLite's write lock.
func (f *follower) stopStore(ctx context.Context) (restore func() error, err error) {
	if f.server != nil {
		f.server.Kill()
		return func() error { return f.server.Start(ctx) }, nil
	}
	path, _ := store.SQLitePath(f.Config.Store)
	db, err := sql.Open("sqlite", "file:"+path+"?_txlock=immediate&_pragma=busy_timeout(10000)")
	if err != nil {
		return nil, err
	}
	tx, err := db.BeginTx(ctx, nil)
	return func() error { return errors.Join(tx.Rollback(), db.Close()) }, err
}

// finish reads the rest of the log, and checks the stream layer's count.
func (f *follower) finish(ctx context.Context, answers outcome) error {
	f.process.End(os.Interrupt)
	if _, err := measure(f.command(ctx, "stream --until-caught-up")); err != nil {
		return err
	}
	var counted int64
	err := f.Store.View(ctx, f.topic, func(view *store.Tx) error {
		return view.Windows(lambda.StreamRun, feed.Always, func(w lambda.Totals) error {
			counted += w.Groups.All().Count
			return nil
		})
	})
	fmt.Printf("%s: %d records counted, of %d\n", f.name, counted, answers.Accepted)
	return errors.Join(err, check(f.name, counted, answers.Accepted), f.remove())
}

// peakMB returns the most resident memory that each job has over a span of time, by a look each second.
func peakMB(ctx context.Context, span time.Duration, jobs ...*follower) ([]float64, error) {
	peaks := make([]float64, len(jobs))
	for started := time.Now(); time.Since(started) < span; time.Sleep(time.Second) {
		for i, job := range jobs {
			out, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(job.process.Process.Pid)).Output()
			kib, parseErr := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
			if err := errors.Join(err, parseErr); err != nil {
				return nil, fmt.Errorf("the memory of the job on %s: %w", job.name, err)
			}
			peaks[i] = max(peaks[i], kib*1024/1e6)
		}
	}
	return peaks, nil
}
