package coverage

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Worked out from the comment on Packed. A signed varint is twice its value.
const stored = "\x06" + "\x027\x05" + "\x02\x04" + // times 1, a new sender; source 7, epoch 5; from 1, and 2 more
	"\x08" + "\xc2\x01\x00" // times 2; 97 further on, and no more

func TestPackedFormIsFixed(t *testing.T) {
	assert.Equal(t, Packed(stored), Coverage{{Sender{"7", 5}, 1, 3, 1}, {Sender{"7", 5}, 100, 100, 2}}.Pack())
}

func TestPackedFormsInARowAreTheirSum(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		a, _ := randomRanges(random)
		b, _ := randomRanges(random)
		c, err := append(Sum(a).Pack(), Sum(b).Pack()...).Unpack()
		require.NoError(t, err)
		require.Equal(t, Sum(append(a, b...)), c)
	}
}

func TestDamagedFormIsRefused(t *testing.T) {
	for _, p := range []string{stored[:1], stored[:3], stored[:5], stored[:8], stored[:5] + "\x01", "\x06\xfe\xff\xff\xff\x0f"} {
		_, err := Packed(p).Unpack()
		require.ErrorContains(t, err, "read coverage", "%q", p)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add([]byte(stored + stored))
	f.Add([]byte(Coverage{{From: 0, To: math.MaxUint64, Times: -1}}.Pack()))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Packed(data).Unpack()
		if err != nil || slices.ContainsFunc(c, func(r Range) bool { return 2*r.Times/2 != r.Times }) { // no window holds a seq 2³⁰ times
			return
		}
		requireTidy(t, c)
		require.Empty(t, c.Minus(c))
		require.GreaterOrEqual(t, c.Gaps().Len(), int64(0))
		again, err := c.Pack().Unpack()
		require.NoError(t, err)
		require.Equal(t, c, again)
	})
}
