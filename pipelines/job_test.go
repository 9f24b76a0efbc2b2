package pipelines_test

import (
	"context"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
)

// attempt runs the stream until it has caught up.
func (s *scene) attempt(o lambda.AttemptOptions) error {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	options := func(pipelines.Feed) lambda.AttemptOptions { return o }
	_, err := s.Stream(ctx, []pipelines.Feed{s.feed}, pipelines.StreamOptions{UntilCaughtUp: true, Attempt: options})
	require.NoError(s.t, ctx.Err(), "the stream did not catch up")
	return err
}

// catchUp returns the counts of an attempt that must succeed.
func (s *scene) catchUp() block.Counts {
	s.t.Helper()
	require.NoError(s.t, s.attempt(lambda.AttemptOptions{}))
	return s.state().Counts
}

// job is a stream that runs beside its test.
type job struct {
	cancel func()
	// wait returns once the job has ended.
	wait func() error
}

// start returns once the job's attempt has begun.
func (s *scene) start() job {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	before, feeds, ended := s.state().Attempt, []pipelines.Feed{s.feed}, make(chan error, 1)
	go func() {
		_, err := s.Stream(ctx, feeds, pipelines.StreamOptions{})
		ended <- err
	}()
	j := job{cancel, sync.OnceValue(func() error { return <-ended })}
	s.t.Cleanup(func() { _ = j.stop() }) // a test that cares has looked already
	s.await("the attempt", func() bool { return s.state().Attempt > before || len(ended) > 0 })
	return j
}

func (j job) stop() error {
	j.cancel()
	return j.wait()
}

// awaitFrames returns the running attempt's counts, once it has committed so many frames.
func (s *scene) awaitFrames(n int64) block.Counts {
	s.t.Helper()
	s.await("a commit", func() bool { return s.state().Counts.Frames() >= n })
	return s.state().Counts
}

// awaitCommits returns once the running attempt has made n more commits.
func (s *scene) awaitCommits(n int64) {
	s.t.Helper()
	until := s.state().Progress.Commit + n
	s.await("commits", func() bool { return s.state().Progress.Commit >= until })
}
