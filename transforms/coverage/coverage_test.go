package coverage

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var senders = []Sender{{"9", 0}, {"9", math.MaxUint32}, {"10", 0}} // in order

// randomRanges lie at either end of the seqs, and overlap. It also returns how many times they hold each identity.
func randomRanges(random *rand.Rand) (ranges []Range, times map[Identity]int32) {
	times = map[Identity]int32{}
	for range random.IntN(12) {
		base, a, b := random.Uint64N(2)*(math.MaxUint64-15), random.Uint64N(16), random.Uint64N(16)
		r := Range{senders[random.IntN(3)], base + min(a, b), base + max(a, b), random.Int32N(4) - 1}
		for i := range r.To - r.From + 1 {
			times[Identity{r.Sender, r.From + i}] += r.Times
		}
		ranges = append(ranges, r)
	}
	return ranges, times
}

// requireTidy requires sorted ranges that could not be fewer.
func requireTidy(t *testing.T, c Coverage) {
	for i, r := range c {
		require.True(t, r.From <= r.To && r.Times != 0, c)
		if i > 0 && c[i-1].Sender == r.Sender {
			require.True(t, c[i-1].To < r.From && (c[i-1].To+1 < r.From || c[i-1].Times != r.Times), c)
		} else if i > 0 {
			require.Negative(t, c[i-1].Compare(r.Sender))
		}
	}
}

func requireHolds(t *testing.T, want map[Identity]int32, c Coverage) {
	requireTidy(t, c)
	var records int64
	for id, times := range want {
		require.Equal(t, times, c.Times(id))
		records += int64(max(times, -times))
	}
	require.Equal(t, records, c.Len())
}

func TestSumAndMinusAgreeWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		ranges, want := randomRanges(random)
		c := Sum(ranges)
		requireHolds(t, want, c)
		ranges, less := randomRanges(random)
		for id, times := range less {
			want[id] -= times
		}
		before := slices.Clone(c)
		requireHolds(t, want, c.Minus(Sum(ranges)))
		require.Equal(t, before, c)
	}
}

func TestSendersSortAsNumbers(t *testing.T) {
	assert.True(t, slices.IsSortedFunc(senders, Sender.Compare))
}

func TestGapsLieWithinOneSender(t *testing.T) {
	a, b := senders[0], senders[1]
	c := Coverage{{a, 5, 6, 1}, {a, 7, 7, 2}, {a, 9, 9, 1}, {a, 1 << 40, 1 << 40, 1}, {b, 1 << 50, 1 << 50, 1}}
	assert.Equal(t, Coverage{{a, 8, 8, 1}, {a, 10, 1<<40 - 1, 1}}, c.Gaps())
}

func TestLengthOfAVastGapIsNotNegative(t *testing.T) {
	for _, c := range []Coverage{{{To: math.MaxUint64, Times: 1}}, {{To: 1 << 62, Times: -2}}, {{To: 1 << 62, Times: 1}, {To: 1 << 62, Times: 1}}} {
		assert.EqualValues(t, math.MaxInt64, c.Len())
	}
}
