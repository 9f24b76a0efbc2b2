package feed

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFloorGoesDownBefore1970(t *testing.T) {
	for from, want := range map[Time]Time{0: 0, 999: 0, 1000: 1000, -1: -1000, -1000: -1000, -1001: -2000} {
		assert.Equal(t, want, from.Floor(time.Second))
	}
	assert.Equal(t, Time(-1), At(time.Unix(0, -1)))
}

func TestEndsOfTimeDoNotOverflow(t *testing.T) {
	assert.Greater(t, Latest.Add(Forever), Latest)
	assert.Less(t, Earliest.Add(-Forever), Earliest)
	assert.Equal(t, Forever, Latest.Sub(Earliest))
}

func TestWindowHoldsItsStartAndNotItsEnd(t *testing.T) {
	w := Window{10, 20}
	assert.Equal(t, []bool{false, true, true, false}, []bool{w.Holds(9), w.Holds(10), w.Holds(19), w.Holds(20)})
	assert.Equal(t, []bool{false, true, false}, []bool{w.Overlaps(Window{0, 10}), w.Overlaps(Window{19, 30}), w.Overlaps(Window{20, 30})})
}

// A dead letter's detail writes whatever time a frame claims.
func FuzzTimeString(f *testing.F) {
	for _, seed := range []int64{0, -1, 1772366400123, math.MinInt64, math.MaxInt64} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, millis int64) {
		text := Time(millis).String()
		require.True(t, strings.HasSuffix(text, "Z"))
		if year := Time(millis).UTC().Year(); year >= 0 && year <= 9999 {
			require.Equal(t, Time(millis), at(t, text))
		}
	})
}
