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
	register.DoFn5x1[context.Context, state.Provider, int64, *block.Poll, func(*ledger.Commit), error](&shardFn[M]{})
	register.DoFn3x1[context.Context, *block.Poll, func(*ledger.Commit), error](&wholeFn[M]{})
}

// Ledger gives each record of an endless PCollection<*block.Poll> its verdict, and goes on from the commit that
// stored from. It returns a PCollection<*ledger.Commit>, whose elements a fused transform gets in order.
// With one shard, the polls must come in order too, as they do right behind a source.
func Ledger[M Memory](s beam.Scope, job worker.Job, f feed.Feed, from watermark.Progress, m M, polls beam.PCollection) beam.PCollection {
	s = s.Scope("Ledger")
	whole := wholeFn[M]{Job: job, Feed: f, From: from, Memory: m}
	if f.Shards == 1 { // a shuffle to one key would move nothing, and cost a fifth of the speed
		return beam.ParDo(s, &whole, polls)
	}
	dealt := beam.ParDo(s, &dealFn{Shards: f.Shards}, polls)
	parts := beam.ParDo(s, &shardFn[M]{Ledger: whole, Begun: state.MakeValueState[bool]("begun")}, dealt)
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

// wholeFn is the ledger of a feed that has one shard. It fuses with the source, whose calls come one after another.
type wholeFn[M Memory] struct {
	Job    worker.Job
	Feed   feed.Feed
	From   watermark.Progress
	Memory M
}

func (fn *wholeFn[M]) ProcessElement(ctx context.Context, poll *block.Poll, emit func(*ledger.Commit)) error {
	q, err := worker.Shared(fn.Job, fn.Feed.Name+"/ledger", func() (*shardQueue, error) { return new(shardQueue), nil })
	if err != nil {
		return err
	}
	q.Lock()
	defer q.Unlock()
	if poll.Number != q.next {
		return worker.Fail(errLostState)
	}
	q.next++
	return fn.apply(ctx, q, 0, poll, emit)
}

type shardQueue = queue[*block.Poll, *ledger.Shard]

// apply gives a shard its next poll, and restores the shard first if this is its first.
func (fn *wholeFn[M]) apply(ctx context.Context, q *shardQueue, index int, poll *block.Poll, emit func(*ledger.Commit)) (err error) {
	if q.held == nil {
		if q.held, err = ledger.NewShard(fn.Feed, index, fn.From); err == nil {
			err = fn.Memory.Restore(ctx, q.held)
		}
		if err != nil {
			return worker.Fail(err)
		}
	}
	if commit := q.held.Apply(poll); commit != nil {
		emit(commit)
	}
	return nil
}

// shardFn is the ledger of a feed that has several shards, keyed by shard.
type shardFn[M Memory] struct {
	Ledger wholeFn[M]
	Begun  state.Value[bool]
}

func (fn *shardFn[M]) ProcessElement(ctx context.Context, p state.Provider, index int64, poll *block.Poll, emit func(*ledger.Commit)) error {
	key := fn.Ledger.Feed.Name + "/shard/" + strconv.FormatInt(index, 10)
	q, err := openQueue[*block.Poll, *ledger.Shard](fn.Ledger.Job, key, 0, fn.Begun, p)
	if err != nil {
		return err
	}
	q.Lock()
	defer q.Unlock()
	for polls := range q.add(poll.Number, poll, 1) {
		if err := fn.Ledger.apply(ctx, q, int(index), polls[0], emit); err != nil {
			return err
		}
		polls[0].Release()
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
