package pipelines

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	// stopWait is how long a job that was told to stop may take over its last commits.
	stopWait = 12 * time.Second
	// noteEvery is the time between notes to the consumer group.
	noteEvery = 5 * time.Second
)

var errUnstopped = errors.New("the job was stopped before it could commit; the next one reads those frames again")

// StreamOptions are the choices in running the streaming job.
type StreamOptions struct {
	// Attempt gives each feed's options. Nil means none.
	Attempt func(Feed) lambda.AttemptOptions
	// UntilCaughtUp ends the job once it has committed all that the topics held at its start.
	UntilCaughtUp bool
	// Watch, unless nil, gets the state of each feed about once a second.
	Watch  func([]lambda.State)
	Extend Extension
}

// Stream runs the streaming job until ctx is done, and then commits what it has read. It returns the state in which
// it leaves each feed.
func (p *Project) Stream(ctx context.Context, feeds []Feed, o StreamOptions) ([]lambda.State, error) {
	for {
		states, err := p.streamOnce(ctx, feeds, o)
		if !errors.Is(err, errStumbled) || ctx.Err() != nil {
			return states, err
		}
		worker.Log.Print("the runner failed on a machine that is short of CPU; going on with a new attempt")
		o.Attempt = nil // its options have been applied
	}
}

func (p *Project) streamOnce(ctx context.Context, feeds []Feed, o StreamOptions) ([]lambda.State, error) {
	sources, err := p.begin(ctx, feeds, o)
	if err != nil {
		return nil, err
	}
	running, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)
	defer context.AfterFunc(ctx, func() { p.stop(running, sources, abort) })()
	watched := make(chan struct{})
	watching, stopWatching := context.WithCancel(running)
	go func() {
		defer close(watched)
		p.watch(watching, feeds, o.Watch)
	}()

	err = run(running, func(s beam.Scope, job worker.Job) {
		for _, source := range sources {
			source.Job, source.Feed.FinalOnly = job, o.Extend == nil
			handle := store.Handle{Job: job, URL: p.Config.Store, Feed: source.Feed.Name, Patience: worker.Endless}
			scope := s.Scope(source.Feed.Name)
			results := streamGraph(scope, source, store.Attempt{Handle: handle, Number: source.From.Attempt, TopicID: source.From.TopicID})
			if o.Extend != nil {
				o.Extend(scope, results)
			}
		}
	}, unwatched)
	stopWatching()
	if <-watched; err != nil {
		return nil, err
	}
	return p.finish(context.WithoutCancel(ctx), feeds, sources)
}

// begin starts an attempt at each feed.
func (p *Project) begin(ctx context.Context, feeds []Feed, o StreamOptions) ([]kafka.Source, error) {
	names, sources := make([]string, len(feeds)), make([]kafka.Source, len(feeds))
	for i, f := range feeds {
		// Brokers that are out of reach should fail the start before it holds up a job that is running.
		if _, err := p.Kafka.Log(ctx, f.Topic); err != nil {
			return nil, err
		}
		names[i] = f.Name
	}
	plans, err := p.Store.Begin(ctx, names, func(i int, view lambda.View, newest feed.Time) (lambda.Plan, error) {
		log, err := p.Kafka.Log(ctx, feeds[i].Topic) // anew, since an older job was committing until now
		if err != nil {
			return lambda.Plan{}, err
		}
		sources[i].Until = nil
		for _, b := range log.Partitions {
			if o.UntilCaughtUp {
				sources[i].Until = append(sources[i].Until, b.Stable)
			}
		}
		var options lambda.AttemptOptions
		if o.Attempt != nil {
			options = o.Attempt(feeds[i])
		}
		return lambda.PlanAttempt(view, feeds[i].Feed, log, newest, options)
	})
	if err != nil {
		return nil, err
	}
	for i, plan := range plans {
		sources[i].Kafka, sources[i].Feed, sources[i].From = p.Config.Kafka, plan.Feed(feeds[i].Feed), plan.State
		for _, note := range plan.Notes {
			worker.Log.Printf("%s: %s", names[i], note)
		}
	}
	return sources, nil
}

// stop asks the job to end through the store, which reaches its sources wherever they run.
func (p *Project) stop(ctx context.Context, sources []kafka.Source, abort context.CancelCauseFunc) {
	time.AfterFunc(stopWait, func() { abort(errUnstopped) })
	for _, source := range sources {
		if err := p.Store.Stop(ctx, source.Feed.Name, source.From.Attempt); err != nil {
			abort(fmt.Errorf("%w: %w", errUnstopped, err))
		}
	}
}

func (p *Project) states(ctx context.Context, feeds []Feed) (states []lambda.State, err error) {
	states = make([]lambda.State, len(feeds))
	for i := 0; i < len(feeds) && err == nil; i++ {
		states[i], err = p.State(ctx, feeds[i].Name)
	}
	return states, err
}

// watch follows the commits. It passes over a store that is down, since the job says so itself.
func (p *Project) watch(ctx context.Context, feeds []Feed, show func([]lambda.State)) {
	var noted time.Time
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		states, err := p.states(ctx, feeds)
		if err != nil {
			continue
		}
		if show != nil {
			show(states)
		}
		if time.Since(noted) > noteEvery {
			noted = time.Now()
			p.noteOffsets(ctx, feeds, states)
		}
	}
}

// noteOffsets serves lag tools only, so it is brief and its failure stops nothing.
func (p *Project) noteOffsets(ctx context.Context, feeds []Feed, states []lambda.State) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for i, f := range feeds {
		var next []int64
		for _, partition := range states[i].Progress.Partitions {
			next = append(next, partition.Next)
		}
		_ = p.Kafka.NoteOffsets(ctx, Group(f.Name), f.Topic, next)
	}
}

// Group returns the consumer group in which the streaming job notes a feed's offsets.
func Group(feed string) string { return "plumbline." + feed }

func (p *Project) finish(ctx context.Context, feeds []Feed, sources []kafka.Source) ([]lambda.State, error) {
	states, err := p.states(ctx, feeds)
	if err != nil {
		return nil, err
	}
	for i, state := range states {
		if state.Attempt != sources[i].From.Attempt {
			return nil, fmt.Errorf("feed %s: %w", feeds[i].Name, lambda.ErrFenced)
		}
	}
	p.noteOffsets(ctx, feeds, states)
	return states, nil
}
