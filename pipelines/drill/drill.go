// Package drill rehearses faults on a deployment's own broker and store, in a scratch topic and scratch tables.
package drill

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Options are the choices in a drill.
type Options struct {
	// Binary is the plumbline command. The streaming job is a process of its own, so that it can be killed.
	Binary string
	// Rate is the usual load, in frames a second. Each fault comes with Load's worth of it.
	Rate int
	Load time.Duration
	// Within is the longest that it may take to detect a fault, or to recover from it.
	Within     time.Duration
	Partitions int
}

// Result is the outcome of one fault.
type Result struct {
	Fault  string
	Passed bool
	// Detect and Recover are zero if the drill did not get that far.
	Detect, Recover time.Duration
	// Note says what was seen, or what went wrong.
	Note string
}

// miss is a fault that the deployment did not handle, as opposed to a drill that could not be run.
type miss struct{ error }

func missf(format string, args ...any) error { return miss{fmt.Errorf(format, args...)} }

// drill is a scratch project, and the job that runs on it.
type drill struct {
	Options
	*pipelines.Project
	scratch *store.Scratch
	feed    pipelines.Feed
	day     feed.Day
	job     job
	sent    sent
}

// Run tries each fault in turn and yields its result. Whatever happens, it deletes what it has made.
func Run(ctx context.Context, config *pipelines.Config, o Options, yield func(Result) error) (err error) {
	var undo []func(context.Context) error
	defer func() {
		for i := len(undo) - 1; i >= 0; i-- {
			err = errors.Join(err, undo[i](context.WithoutCancel(ctx)))
		}
	}()
	d, name := &drill{Options: o}, "plumbline-drill-"+strings.ToLower(rand.Text()[:8])

	if d.scratch, err = store.NewScratch(ctx, config.Store, name); err != nil {
		return err
	}
	undo = append(undo, d.scratch.Drop)
	if d.job, err = newJob(o.Binary, config.Kafka, d.scratch.URL, name); err != nil {
		return err
	}
	undo = append(undo, func(context.Context) error { return os.RemoveAll(d.job.dir) })
	if err := d.open(ctx); err != nil {
		return err
	}
	undo = append(undo, func(context.Context) error { return d.Close() })
	if _, err := d.Kafka.Ensure(ctx, name, o.Partitions); err != nil {
		return err
	}
	undo = append(undo, func(ctx context.Context) error {
		d.job.kill()
		return d.Kafka.Delete(ctx, name)
	})
	if err := d.warmUp(ctx); err != nil {
		return fmt.Errorf("with no fault yet: %w", err)
	}
	return d.tryFaults(ctx, yield)
}

func (d *drill) open(ctx context.Context) error {
	config, err := pipelines.Load(d.job.config())
	if err != nil {
		return err
	}
	config.Store, d.feed = d.scratch.URL, config.Feeds[0]
	if d.day, err = d.feed.Day("yesterday"); err != nil { // only a day that has ended can be recomputed
		return err
	}
	d.Project, err = pipelines.Open(ctx, config)
	return err
}

func (d *drill) tryFaults(ctx context.Context, yield func(Result) error) error {
	for _, fault := range faults {
		r := Result{Fault: fault.name}
		err := fault.try(d, ctx, &r)
		if _, missed := errors.AsType[miss](err); ctx.Err() != nil {
			return errors.New("the drill was interrupted")
		} else if missed {
			r.Note = err.Error()
		} else if err != nil {
			return fmt.Errorf("%s: %w", fault.name, err)
		}
		r.Passed = err == nil
		if err := yield(r); err != nil {
			return err
		}
	}
	return nil
}
