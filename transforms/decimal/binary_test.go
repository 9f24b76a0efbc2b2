package decimal

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func requireBinaryKeeps(t *testing.T, d Decimal) {
	t.Helper()
	data, err := d.MarshalBinary()
	require.NoError(t, err)
	var back Decimal
	require.NoError(t, back.UnmarshalBinary(data))
	require.Equal(t, d.String(), back.String())
	require.Error(t, back.UnmarshalBinary(data[:len(data)-1]))
}

func TestBinaryKeepsEveryNumber(t *testing.T) {
	requireBinaryKeeps(t, Decimal{})
	requireBinaryKeeps(t, New(math.MinInt64))
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		requireBinaryKeeps(t, mustParse(t, randomText(random)))
	}
}

func TestDamagedWideNumberIsNotZero(t *testing.T) {
	for _, data := range []string{"\xfe\x02x", "\xfe\x00", "\xfe\x01", "\xfe\x161e999999999"} {
		require.Error(t, new(Decimal).UnmarshalBinary([]byte(data)), "%q", data)
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	for _, data := range []string{"\xff", "\x02\x9c\x13", "\xfe\x061.5", "\x80\x02"} {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var d Decimal
		if d.UnmarshalBinary(data) == nil {
			requireBinaryKeeps(t, d)
		}
	})
}
