package transforms

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
)

// A poll is cut up for the cores, and a part does not know the watermark that the part before it left.
func TestVerdictsDoNotDependOnTheNumberOfCores(t *testing.T) {
	const noon, records = 1772366400000, 3000
	random := rand.New(rand.NewPCG(1, 1))
	fetch := topic.Fetch{Extent: topic.Extent{Next: records}, Watermark: feed.Earliest}
	var late []int64
	var newest int64
	for i := range int64(records) {
		at := noon + 1000*i - random.Int64N(20*60_000)
		if newest = max(newest, at); at-at%60_000+60_000+600_000 <= newest-5000 {
			late = append(late, i)
		}
		value := (&frame.Frame{Seq: uint64(i), Time: at}).Append(nil)
		fetch.Messages = append(fetch.Messages, topic.Message{Offset: i, Timestamp: 2 * noon, Value: value})
	}
	for _, cores := range []int{1, 2, 7} {
		fn := &decodeFn{Feed: feed.New("orders")}
		for len(fn.decoders) < cores {
			require.NoError(t, fn.Setup())
		}
		fn.decoders = fn.decoders[:cores]
		whole := &wholeFn[blank]{Job: newJob(t), Feed: fn.Feed, From: start}
		var commit *ledger.Commit
		emit := func(p *block.Poll) {
			require.NoError(t, whole.ProcessElement(t.Context(), p, func(c *ledger.Commit) { commit = c }))
		}
		require.NoError(t, fn.ProcessElement(t.Context(), &topic.Poll{Tick: topic.Tick{Now: 2 * noon}, Fetches: []topic.Fetch{fetch}}, emit))
		require.NoError(t, fn.ProcessElement(t.Context(), &topic.Poll{Tick: topic.Tick{Number: 1, Now: 2 * noon, Commit: 1}}, emit))

		require.NotNil(t, commit, "a poll that ends a commit is not held back")
		var got []int64
		for _, a := range commit.Asides {
			got = append(got, a.Offset)
		}
		assert.Equal(t, late, slices.Sorted(slices.Values(got)))
		assert.EqualValues(t, records-len(late), commit.Counts.Accepted)
	}
}
