package store

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	register.DoFn3x1[context.Context, *ledger.Commit, func(*ledger.Commit), error](&commitFn{})
}

// Commit stores each element of a PCollection<*ledger.Commit>, and passes it on once it is durable. In a backlog, a
// commit is stored while the next is read, and is passed on when that comes.
func Commit(s beam.Scope, a Attempt, commits beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("store.Commit"), &commitFn{a}, commits)
}

type commitFn struct{ Attempt Attempt }

func (fn *commitFn) ProcessElement(ctx context.Context, c *ledger.Commit, emit func(*ledger.Commit)) error {
	if _, err := fn.Attempt.open(); err != nil { // or a flight could open the store after its job has ended
		return worker.Fail(err)
	}
	f, err := worker.Shared(fn.Attempt.Job, fn.Attempt.Feed+"/flight", newFlight)
	if err != nil {
		return err
	}
	if err := f.land(ctx, emit); err != nil {
		return err
	}
	f.commit = c
	go func() { f.stored <- fn.Attempt.Commit(f.ctx, c) }()
	if c.More {
		return nil
	}
	return f.land(ctx, emit)
}

// flight is the commit that is on its way to the store. It may outlive a bundle, and ends with the job.
type flight struct {
	ctx    context.Context
	cancel func()
	commit *ledger.Commit
	stored chan error
}

func newFlight() (*flight, error) {
	ctx, cancel := context.WithCancel(context.Background())
	return &flight{ctx: ctx, cancel: cancel, stored: make(chan error, 1)}, nil
}

// land waits until the commit, if there is one, is stored, and passes it on.
func (f *flight) land(ctx context.Context, emit func(*ledger.Commit)) error {
	c := f.commit
	if f.commit = nil; c == nil {
		return nil
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-f.stored:
		if err == nil {
			emit(c)
		}
		return err
	}
}

func (f *flight) Close() error {
	f.cancel()
	return nil
}
