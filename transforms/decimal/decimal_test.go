package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustParse(t *testing.T, text string) Decimal {
	t.Helper()
	d, err := Parse([]byte(text))
	require.NoError(t, err, text)
	return d
}

func rat(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

// requireIs compares texts, so it also requires that d has no exponent, trailing zero or negative zero.
func requireIs(t *testing.T, want *big.Rat, d Decimal) {
	t.Helper()
	places, _ := want.FloatPrec()
	require.Equal(t, want.FloatString(places), d.String())
}

// randomText favours numbers at the edge of an int64.
func randomText(random *rand.Rand) string {
	digits := []string{"0", "1", "999999999999999999", "922337203685477580", "922337203685477581", "9223372036854775808",
		strconv.Itoa(random.IntN(1000)), strconv.FormatUint(random.Uint64N(1e18), 10)}[random.IntN(8)]
	point := len(digits) - random.IntN(2)*random.IntN(len(digits)+1)
	text := []string{"", "-"}[random.IntN(2)] + digits[:point] + "." + digits[point:]
	if random.IntN(30) == 0 {
		text += "e" + strconv.Itoa(random.IntN(60)-30)
	}
	return text
}

func TestTenthsAddUpInAnyOrder(t *testing.T) {
	a, b, c := mustParse(t, "0.1"), mustParse(t, "0.2"), mustParse(t, "0.3")
	assert.Equal(t, "0.6", a.Add(b).Add(c).String())
	assert.Equal(t, "0.6", c.Add(b).Add(a).String())
}

func TestArithmeticAgreesWithBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		sum, exact := New(0), new(big.Rat)
		for range 8 {
			text := randomText(random)
			d, r := mustParse(t, text), rat(text)
			order := exact.Cmp(r)
			require.Equal(t, order == 0, sum.Equal(d))
			requireIs(t, map[bool]*big.Rat{true: exact, false: r}[order < 0], sum.Min(d))
			requireIs(t, map[bool]*big.Rat{true: exact, false: r}[order > 0], sum.Max(d))
			requireIs(t, new(big.Rat).Sub(exact, r), sum.Sub(d))
			n := 1 + random.Int64N(20)
			requireIs(t, rat(new(big.Rat).Quo(r, big.NewRat(n, 1)).FloatString(18)), d.Div(n)) // both round half away from zero
			sum = sum.Add(d)
			requireIs(t, exact.Add(exact, r), sum)
		}
	}
}

func TestSumLeavesAnInt64(t *testing.T) {
	requireIs(t, rat("9223372036854775808"), New(math.MaxInt64).Add(New(1)))
	requireIs(t, rat("-18446744073709551616"), New(math.MinInt64).Add(New(math.MinInt64)))
	requireIs(t, rat("-9223372036854775807.5"), New(math.MinInt64).Add(mustParse(t, "0.5")))
}

func TestNullIsPassedOver(t *testing.T) {
	var null Decimal
	for _, d := range []Decimal{null, New(-1), New(1)} {
		for _, got := range []Decimal{null.Add(d), d.Add(null), null.Min(d), d.Min(null), null.Max(d), d.Max(null)} {
			assert.Equal(t, d, got)
		}
	}
	assert.False(t, null.Equal(New(0)))
	assert.True(t, null.OrZero().Equal(New(0)))
	assert.True(t, New(1).Div(0).IsNull())
}

func TestShortNumbersAllocateNothing(t *testing.T) {
	sum, text := New(0), []byte("-12.30")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		d, _ := Parse(text)
		sum = sum.Add(d).Min(d)
	}))
}
