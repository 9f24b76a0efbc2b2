package latest

import (
	"bytes"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

func rank(t *testing.T, version string, at feed.Time, fingerprint uint64) Rank {
	r, err := AppendRank(nil, []byte(version), time.UTC, at, fingerprint)
	require.NoError(t, err, version)
	return r
}

func TestVersionsRankAsNumbersAndTimes(t *testing.T) {
	for _, ascending := range [][]string{
		{"-1e30", "-10", "-9.51", "-9.5", "-9", "-0.1", "0", "0.05", "0.5", "2", "9", "10", "10.01", "18446744073709551616"},
		{"1969-12-31T23:59:59.5Z", "2026-03-01T10:00:00+02:00", "2026-03-01 09:00:00", "2026-03-01T09:00:00.000000001Z"},
	} {
		for i := 1; i < len(ascending); i++ { // the ties would be broken the other way
			assert.Negative(t, bytes.Compare(rank(t, ascending[i-1], 9, 9), rank(t, ascending[i], 1, 1)), ascending[i])
		}
	}
	for _, spelling := range []string{"012", "12.0", "1.2e1", "+12"} {
		assert.Equal(t, rank(t, "12", 0, 0), rank(t, spelling, 0, 0), spelling)
	}
	_, err := AppendRank(nil, []byte("v2"), time.UTC, 0, 0)
	assert.ErrorIs(t, err, errNoVersion)
}

func TestTieGoesToTheLaterEventAndThenTheHigherFingerprint(t *testing.T) {
	assert.Negative(t, bytes.Compare(rank(t, "1", -1, 9), rank(t, "1", 1, 1)))
	assert.Negative(t, bytes.Compare(rank(t, "1", 1, 1), rank(t, "1", 1, 2)))
}

func FuzzRank(f *testing.F) {
	f.Add("-0.10", "-0.1001")
	f.Add("99", "1e2")
	f.Fuzz(func(t *testing.T, a, b string) {
		var numbers [2]big.Rat
		for i, text := range []string{a, b} {
			d, err := decimal.Parse([]byte(text))
			if err != nil {
				_, _ = AppendRank(nil, []byte(text), time.UTC, 0, 0) // it may be a time, and must not panic
				return
			}
			numbers[i].SetString(d.String())
		}
		require.Equal(t, numbers[0].Cmp(&numbers[1]), bytes.Compare(rank(t, a, 0, 0), rank(t, b, 0, 0)))
	})
}
