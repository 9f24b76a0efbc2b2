package ledger

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/coverage"
)

func sender(n int) coverage.Sender { return coverage.Sender{Source: "7", Epoch: uint32(n)} }

func (h *history) holds(s coverage.Sender, seq uint64) bool {
	return h.held(pageKey{Sender: s, first: seq - seq%pageSize})>>(seq%pageSize)&1 == 1
}

func TestHistoryAgreesWithASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, base := range slices.Repeat([]uint64{0, math.MaxUint64 - 511}, 30) {
		var h history
		var want [512]bool
		var all []coverage.Range
		for range 12 {
			for range 1 + random.IntN(3) {
				from := random.Uint64N(512)
				to := min(511, from+random.Uint64N(1<<random.IntN(8)))
				all = append(all, coverage.Range{From: base + from, To: base + to, Times: 1})
				for i := from; i <= to; i++ {
					want[i] = true
				}
			}
			h.add(coverage.Sum(slices.Clone(all[max(0, len(all)-3):])))
		}
		runs := 0
		for i, held := range want {
			require.Equal(t, held, h.holds(coverage.Sender{}, base+uint64(i)))
			if held && (i == 0 || !want[i-1]) {
				runs++
			}
		}
		require.Equal(t, runs, h.size)
	}
}

func TestHistoryPastItsLimitForgetsTheLowestSeqs(t *testing.T) {
	var h history
	h.add(coverage.Coverage{{Sender: sender(1), To: 99}})
	batch, next := make(coverage.Coverage, 1<<12), uint64(0)
	for range MaxHistory / len(batch) {
		require.True(t, next == 0 || h.holds(sender(0), 0))
		for i := range batch {
			batch[i], next = coverage.Range{Sender: sender(0), From: next, To: next}, next+2
		}
		h.add(batch)
	}
	assert.Equal(t, MaxHistory/2+1, h.size)
	assert.Equal(t, []bool{false, true, true}, []bool{h.holds(sender(0), 0), h.holds(sender(0), next-2), h.holds(sender(1), 0)})
}

func TestHistoryFullOfSendersForgetsTheLongestSilent(t *testing.T) {
	var h history
	for _, n := range []int{3, 2, 1, 0, 3} {
		h.add(coverage.Coverage{{Sender: sender(n)}})
	}
	h.forget(3)
	assert.ElementsMatch(t, []coverage.Sender{sender(0), sender(1), sender(3)}, slices.Collect(maps.Keys(h.senders)))
	assert.Equal(t, 3, h.size)
}
