package transforms

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/watermark"
	"github.com/plumbline/plumbline/transforms/worker"
)

// blank is the memory of a feed's first attempt.
type blank struct{}

func (blank) Restore(context.Context, *ledger.Shard) error { return nil }

var start = watermark.Progress{Closed: feed.Earliest}

func newJob(t *testing.T) worker.Job {
	job := worker.NewJob()
	t.Cleanup(func() { require.NoError(t, job.Release()) })
	return job
}

// keyState is the Beam state of one key.
type keyState struct {
	state.Provider
	value any
}

func (s *keyState) ReadValueState(string) (any, []state.Transaction, error) { return s.value, nil, nil }

func (s *keyState) WriteValueState(t state.Transaction) error {
	s.value = t.Val
	return nil
}

func TestCommitsComeInOrderWhateverTheShuffleDoes(t *testing.T) {
	const shards, commits = 3, 6
	random, job, f := rand.New(rand.NewPCG(1, 1)), newJob(t), feed.New("orders")
	f.Shards = shards
	type dealt struct {
		shard int64
		poll  *block.Poll
	}
	var polls []dealt
	for n := range int64(2 * commits) {
		b := &block.Block{Senders: block.Senders{{}}, Groups: []string{"{}"}, Records: block.Records{{Seq: uint64(n) << 20}}}
		poll := &block.Poll{Tick: topic.Tick{Number: n, Commit: n % 2 * (n + 1) / 2}, Fetches: []block.Fetch{{Block: b}}}
		(&dealFn{shards}).ProcessElement(poll, func(shard int64, p *block.Poll) { polls = append(polls, dealt{shard, p}) })
	}
	var parts []*ledger.Commit
	var states [shards + 1]keyState
	shard := &shardFn[blank]{Ledger: wholeFn[blank]{Job: job, Feed: f, From: start}}
	for _, i := range random.Perm(len(polls)) {
		p := polls[i]
		require.NoError(t, shard.ProcessElement(t.Context(), &states[p.shard], p.shard, p.poll, func(c *ledger.Commit) { parts = append(parts, c) }))
	}
	var accepted []int64
	join := &joinFn{Job: job, Feed: f, First: 1}
	for _, i := range random.Perm(len(parts)) {
		require.NoError(t, join.ProcessElement(&states[shards], 0, parts[i], func(c *ledger.Commit) { accepted = append(accepted, c.Counts.Accepted) }))
	}
	assert.Equal(t, []int64{2, 4, 6, 8, 10, 12}, accepted)

	require.NoError(t, job.Release()) // as if the runner had moved the keys to another process
	next := &block.Poll{Tick: topic.Tick{Number: 2 * commits}}
	require.ErrorIs(t, shard.ProcessElement(t.Context(), &states[0], 0, next, nil), errLostState)
	require.ErrorIs(t, shard.Ledger.ProcessElement(t.Context(), next, nil), errLostState)
	require.ErrorIs(t, join.ProcessElement(&states[shards], 0, parts[0], nil), errLostState)
}
