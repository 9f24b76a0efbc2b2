package spell

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoByteSlipsPastTheWideCheck(t *testing.T) {
	for c := range 256 {
		for at := range 19 {
			text := []byte(strings.Repeat("a", 19))
			text[at] = byte(c)
			quoted, err := String(nil, text)
			if c >= 0x80 {
				require.ErrorIs(t, err, ErrNotUTF8)
				continue
			}
			var back string
			require.NoError(t, json.Unmarshal(quoted, &back))
			require.Equal(t, string(text), back)
		}
	}
}

func TestDecimalsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		n, scale := int64(r.Uint64())>>(10+r.IntN(54))*[]int64{1, 1000}[r.IntN(2)], r.Int32N(30)-5
		wide := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(n>>63)), uint64(n))
		text, err := Decimal([]byte("0"), wide, int64(scale))
		require.NoError(t, err)
		require.Equal(t, "0"+decimal.New(n, -scale).String(), string(text))
	}
}

func TestEdgesStayValidJSON(t *testing.T) {
	for want, got := range map[string][]byte{
		`"1969-12-31T23:59:59.999Z"`: Timestamp(nil, -1, time.Millisecond),
		`"9999-12-31T23:59:59"`:      LocalTimestamp(nil, lastSecond*1000, time.Millisecond),
		"253402300800000":            Timestamp(nil, (lastSecond+1)*1000, time.Millisecond),
		"9223372036854775807":        LocalTimestamp(nil, math.MaxInt64, time.Microsecond),
		`"0000-01-01"`:               Date(nil, firstSecond/daySeconds),
		"2147483647":                 Date(nil, math.MaxInt32),
		"86400000":                   Clock(nil, 86_400_000, time.Millisecond),
		"0.1":                        Float(nil, float64(float32(0.1)), 32),
		"100000000000000000000":      Float(nil, 1e20, 64),
		"1e+21":                      Float(nil, 1e21, 64),
		`"NaN"`:                      Float(nil, math.NaN(), 64),
	} {
		assert.Equal(t, want, string(got))
	}
}
