package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/sdf"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	// commitEvery is the time between commits once the source has caught up.
	commitEvery = 500 * time.Millisecond
	// commitsAhead is how many commits may be unstored when the source starts on another. Runners have no
	// backpressure, so this is what bounds memory when the store is slow or down.
	commitsAhead = 1
	// storeWait is the first pause for a commit to be stored.
	storeWait = 5 * time.Millisecond
)

func init() { register.Emitter2[beam.EventTime, *topic.Poll]() }

// Pacer tells the source where the stored commits stand. It travels in the job graph, as JSON.
type Pacer interface {
	// Pace fails with lambda.ErrFenced once another attempt has begun. Any other error is waited out.
	Pace(ctx context.Context) (lambda.State, error)
}

// RegisterRead lets Read take a P. Call it from an init function.
func RegisterRead[P Pacer]() {
	register.DoFn5x2[context.Context, *sdf.ManualWatermarkEstimator, *sdf.LockRTracker, []byte,
		func(beam.EventTime, *topic.Poll), sdf.ProcessContinuation, error](&readFn[P]{})
}

// Source says what the endless source reads.
type Source struct {
	Job   worker.Job
	Kafka Config
	Feed  feed.Feed
	// From is the state that the attempt starts in.
	From lambda.State
	// Until, unless empty, ends the source once each partition is read to its offset there.
	Until []int64
}

// Read returns a feed's messages as an endless PCollection<*topic.Poll>. Some polls end a commit.
func Read[P Pacer](s beam.Scope, source Source, pacer P) beam.PCollection {
	s = s.Scope("kafka.Read")
	return beam.ParDo(s, &readFn[P]{Source: source, Pacer: pacer}, beam.Impulse(s))
}

// readFn is a splittable DoFn. Each call reads one commit's worth, since a runner passes output on when a call ends.
type readFn[P Pacer] struct {
	Source Source
	Pacer  P

	reader
	store, broker worker.Outage
	refusal       refusal
	waits         int
}

func (fn *readFn[P]) Setup() (err error) {
	fn.source = &fn.Source
	fn.client, err = shared(fn.Source.Job, fn.Source.Kafka)
	return err
}

func (fn *readFn[P]) CreateInitialRestriction([]byte) cursor {
	c := cursor{Commit: fn.Source.From.Progress.Commit}
	for _, p := range fn.Source.From.Progress.Partitions {
		c.Next, c.Stable = append(c.Next, p.Next), append(c.Stable, p.End)
	}
	return c
}

func (*readFn[P]) SplitRestriction(_ []byte, c cursor) []cursor { return []cursor{c} }
func (*readFn[P]) RestrictionSize([]byte, cursor) float64       { return 1 }
func (*readFn[P]) CreateTracker(c cursor) *sdf.LockRTracker     { return sdf.NewLockRTracker(&tracker{c}) }

func (*readFn[P]) InitialWatermarkEstimatorState(beam.EventTime, cursor, []byte) int64 {
	return time.Date(1, 1, 2, 0, 0, 0, 0, time.UTC).UnixMilli() // the earliest that the runner protocol can carry
}

func (*readFn[P]) CreateWatermarkEstimator(at int64) *sdf.ManualWatermarkEstimator {
	return &sdf.ManualWatermarkEstimator{State: time.UnixMilli(at)}
}

func (*readFn[P]) WatermarkEstimatorState(e *sdf.ManualWatermarkEstimator) int64 {
	return e.State.UnixMilli()
}

func (fn *readFn[P]) ProcessElement(ctx context.Context, estimator *sdf.ManualWatermarkEstimator, rt *sdf.LockRTracker, _ []byte,
	emit func(beam.EventTime, *topic.Poll),
) (sdf.ProcessContinuation, error) {
	c, _ := rt.GetRestriction().(cursor)
	state, err := fn.Pacer.Pace(ctx)
	stored := state.Progress
	if errors.Is(err, lambda.ErrFenced) {
		return sdf.StopProcessing(), worker.Fail(err)
	}
	switch fn.store.Note(err); {
	case state.Stopping || fn.reached(c):
		if rt.TryClaim(cursor{Ended: true}) && c.Owed { // an empty commit, at no time, so that nothing turns idle
			emit(beam.EventTime(estimator.State.UnixMilli()), &topic.Poll{Tick: topic.Tick{Number: c.Poll, Commit: c.Commit + 1}})
		}
		return sdf.StopProcessing(), nil
	case err != nil || c.Commit-stored.Commit > commitsAhead:
		fn.waits++
		return sdf.ResumeProcessingIn(min(storeWait*time.Duration(fn.waits), commitEvery)), nil //nolint:nilerr // an outage is waited out
	}
	fn.waits = 0
	fn.plan(state.Counts)

	started := time.Now()
	more, err := fn.readCommit(ctx, c, &stored, func(next cursor, poll *topic.Poll) bool {
		claimed := rt.TryClaim(next)
		if claimed && poll != nil {
			if emit(beam.EventTime(estimator.State.UnixMilli()), poll); poll.Commit != 0 {
				fn.trail(estimator, stored.Closed)
			}
		}
		return claimed
	})
	if c, _ = rt.GetRestriction().(cursor); isGone(err) {
		err = fn.diagnose(ctx, c, err)
	}
	if _, lost := errors.AsType[*lambda.Loss](err); lost || fn.refusal.stands(err) {
		return sdf.StopProcessing(), worker.Fail(err)
	}
	if fn.broker.Note(err); err == nil && (more || fn.reached(c)) {
		return sdf.ResumeProcessingIn(0), nil
	}
	return sdf.ResumeProcessingIn(max(storeWait, commitEvery-time.Since(started))), nil
}

// trail keeps Beam's watermark behind the stored commits, so that no runner drops a share as expired. A commit's
// shares may wait for the next commit, so it is called only once that is on its way. It moves a window at a time,
// since Prism scans every element that it holds on each move.
func (fn *readFn[P]) trail(estimator *sdf.ManualWatermarkEstimator, closed feed.Time) {
	f := &fn.Source.Feed
	if trailing := closed.Add(f.AllowedLateness).Floor(f.Window).UTC(); trailing.After(estimator.State) {
		estimator.UpdateWatermark(trailing)
	}
}

// reached reports whether the source has polled, and has read as far as it was told to.
func (fn *readFn[P]) reached(c cursor) bool {
	for i, until := range fn.Source.Until {
		if c.Next[i] < until {
			return false
		}
	}
	return len(fn.Source.Until) > 0 && c.Poll > 0
}
