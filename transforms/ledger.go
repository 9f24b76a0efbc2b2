package transforms

import (
	"context"
	"slices"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/watermark"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	register.DoFn2x0[*block.Poll, func(int64, *block.Poll)](&dealFn{})
	register.DoFn4x1[state.Provider, int64, *ledger.Commit, func(*ledger.Commit), error](&joinFn{})
	register.Emitter2[int64, *block.Poll]()
	register.Emitter1[*ledger.Commit]()
	register.Function1x2(keyCommit)
}

// Memory gives a shard back what earlier attempts committed. It travels in the job graph, as JSON.
type Memory interface {
	Restore(ctx context.Context, shard *ledger.Shard) error
}

// RegisterLedger lets Ledger take an M. Call it from an init function.
func RegisterLedger[M Memory]() {
	register.DoFn5x1[context.Context, state.Provider, int64, *block.Poll, func(*ledger.Commit), error](&ledgerFn[M]{})
}

// Ledger gives each record of an endless PCollection<*block.Poll> its verdict, and goes on from the commit that
// stored from. It returns a PCollection<*ledger.Commit>, whose elements a fused transform gets in order.
func Ledger[M Memory](s beam.Scope, job worker.Job, f feed.Feed, from watermark.Progress, m M, polls beam.PCollection) beam.PCollection {
	s = s.Scope("Ledger")
	dealt := beam.ParDo(s, &dealFn{Shards: f.Shards}, polls)
	parts := beam.ParDo(s, &ledgerFn[M]{Job: job, Feed: f, From: from, Memory: m, Begun: state.MakeValueState[bool]("begun")}, dealt)
	if f.Shards == 1 {
		return parts
	}
	join := &joinFn{Job: job, Feed: f, First: from.Commit + 1, Begun: state.MakeValueState[bool]("begun")}
	return beam.ParDo(s, join, beam.ParDo(s, keyCommit, parts))
}

// dealFn gives every shard its part of every poll, even an empty one, so that all see the same watermarks.
type dealFn struct{ Shards int }

func (fn *dealFn) ProcessElement(poll *block.Poll, emit func(int64, *block.Poll)) {
	blocks := make([]map[int]*block.Block, len(poll.Fetches))
	for i, f := range poll.Fetches {
		blocks[i] = f.Block.Shard(fn.Shards)
	}
	for shard := range fn.Shards {
		part := &block.Poll{Tick: poll.Tick, Fetches: slices.Clone(poll.Fetches)}
		for i := range part.Fetches {
			part.Fetches[i].Block = blocks[i][shard]
		}
		emit(int64(shard), part)
	}
}

type ledgerFn[M Memory] struct {
	Job    worker.Job
	Feed   feed.Feed
	From   watermark.Progress
	Memory M
	Begun  state.Value[bool]
}

func (fn *ledgerFn[M]) ProcessElement(ctx context.Context, p state.Provider, index int64, poll *block.Poll, emit func(*ledger.Commit)) error {
	key := fn.Feed.Name + "/shard/" + strconv.FormatInt(index, 10)
	q, err := openQueue[*block.Poll, *ledger.Shard](fn.Job, key, 0, fn.Begun, p)
	if err != nil {
		return err
	}
	q.Lock()
	defer q.Unlock()
	if q.held == nil {
		if q.held, err = ledger.NewShard(fn.Feed, int(index), fn.From); err == nil {
			err = fn.Memory.Restore(ctx, q.held)
		}
		if err != nil {
			return worker.Fail(err)
		}
	}
	for polls := range q.add(poll.Number, poll, 1) {
		commit := q.held.Apply(polls[0])
		if polls[0].Release(); commit != nil {
			emit(commit)
		}
	}
	return nil
}

func keyCommit(c *ledger.Commit) (int64, *ledger.Commit) { return 0, c }

// joinFn makes one commit of the shards' parts, so that the store never holds shards at different offsets.
type joinFn struct {
	Job   worker.Job
	Feed  feed.Feed
	First int64
	Begun state.Value[bool]
}

func (fn *joinFn) ProcessElement(p state.Provider, _ int64, part *ledger.Commit, emit func(*ledger.Commit)) error {
	q, err := openQueue[*ledger.Commit, struct{}](fn.Job, fn.Feed.Name+"/join", fn.First, fn.Begun, p)
	if err != nil {
		return err
	}
	q.Lock()
	defer q.Unlock()
	for parts := range q.add(part.Progress.Commit, part, fn.Feed.Shards) {
		emit(ledger.Join(parts))
	}
	return nil
}
