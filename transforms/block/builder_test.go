package block

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
)

func randomBlock(random *rand.Rand, records int) *Block {
	b := NewBuilder(2)
	for i := range int64(records) {
		b.Records = append(b.Records, Record{
			Seq: random.Uint64N(8) * stripe / 2, Offset: i,
			Sender: b.Sender(coverage.Sender{Source: strconv.Itoa(random.IntN(3)), Epoch: random.Uint32N(2)}),
			Group:  b.Group([]byte(strconv.Itoa(random.IntN(4)))),
		})
		b.Values = append(b.Values, decimal.New(i), decimal.New(i).Div(random.Int64N(4)))
		if random.IntN(5) == 0 {
			b.Asides = append(b.Asides, b.SetAside(&b.Records[i], 0, Late, ""))
		}
	}
	return b.Done()
}

// spell writes out each record with what its indexes point to.
func spell(b *Block) (lines []string) {
	for i, r := range b.Records {
		lines = append(lines, fmt.Sprintf("%04d %v %s %s", r.Offset, b.Identity(&r), b.Groups[r.Group], b.ValuesOf(i)))
	}
	return lines
}

func TestShardsHoldEveryFrameOnceAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 9; n++ {
		b, joined := randomBlock(random, 200), NewBuilder(0)
		owners := map[coverage.Identity]int{}
		for shard, part := range b.Shard(n) {
			require.Less(t, shard, n)
			require.IsIncreasing(t, spell(part))
			for _, r := range part.Records {
				id := part.Identity(&r)
				require.Equal(t, cmp.Or(owners[id], shard+1), shard+1, "copies of an identity part ways")
				owners[id] = shard + 1
				require.True(t, MayOwn(id.Range(), shard, n))
				require.Equal(t, n == 1, MayOwn(id.Range(), (shard+1)%n, n))
				require.True(t, MayOwn(coverage.Range{Sender: id.Sender, To: id.Seq}, shard, n))
			}
			joined.Append(part)
		}
		assert.Equal(t, spell(b), slices.Sorted(slices.Values(spell(joined.Done()))))
		assert.ElementsMatch(t, b.Asides, joined.Asides)
		assert.ElementsMatch(t, b.Senders, joined.Senders)
	}
}

func TestOneSourceSpreadsOverTheShards(t *testing.T) {
	var load [4]int
	for seq := uint64(0); seq < 1e6; seq += 100 {
		load[ShardOf(coverage.Identity{Seq: seq}, len(load))]++
	}
	assert.Greater(t, slices.Min(load[:]), 2000)
}
