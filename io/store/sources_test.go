package store

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func (s *site) number(sources ...string) map[string]uint32 {
	s.t.Helper()
	numbers, err := s.Number(s.t.Context(), s.feed.Name, sources)
	require.NoError(s.t, err)
	return numbers
}

// twins returns two names that start from the same number.
func twins() (a, b string) {
	seen := map[uint32]string{}
	for i := 0; ; i++ {
		name := "till-" + strconv.Itoa(i)
		numbers, _, _ := assign(Names{}, []string{name})
		if twin, ok := seen[numbers[name]]; ok {
			return twin, name
		}
		seen[numbers[name]] = name
	}
}

func TestSourcesKeepTheirNumbers(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		sources := []string{"7", "007", "4294967295", "4294967296", "-1", "O'Hara; --", "Ünï", "ünï", "a", "a ", strings.Repeat("x", MaxName)}
		numbers := s.number(append(sources, "a")...)
		assert.Subset(t, numbers, map[string]uint32{"7": 7, "4294967295": math.MaxUint32})
		assert.Len(t, slices.Compact(slices.Sorted(maps.Values(numbers))), len(sources))

		slices.Reverse(sources)
		assert.Equal(t, numbers, s.number(sources...))
		names := look(s, (*Tx).Names)
		for _, source := range sources {
			assert.Equal(t, source, names.Of(decimal(numbers[source])))
			assert.Equal(t, decimal(numbers[source]), names.Source(source))
		}
	})
}

func TestNamesThatHashAlikeGetTwoNumbersAtOnce(t *testing.T) {
	a, b := twins()
	conform(t, func(t *testing.T, s *site) {
		names, got := []string{a, b, a, b, a, b}, make([]uint32, 6)
		var senders errgroup.Group
		for i, name := range names {
			senders.Go(func() error {
				numbers, err := s.Number(t.Context(), "orders", []string{name})
				got[i] = numbers[name]
				return err
			})
		}
		require.NoError(t, senders.Wait())
		assert.NotEqual(t, got[0], got[1])
		assert.Equal(t, slices.Repeat(got[:2], 3), got)
	})
}

func TestNameAndNumberNeverShare(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		taken := decimal(s.number("till")["till"])
		_, err := s.Number(t.Context(), "orders", []string{taken})
		require.ErrorContains(t, err, `the number that "till" was given`)

		clicks := s.other("clicks")
		clicks.number(taken)
		assert.NotEqual(t, taken, decimal(clicks.number("till")["till"]))
	})
}

func TestEmptyNameHoldsItsNumber(t *testing.T) {
	numbers, _, err := assign(Names{}, []string{"till"})
	require.NoError(t, err)
	numbers, _, err = assign(Names{decimal(numbers["till"]): ""}, []string{"till"})
	require.NoError(t, err)
	assert.NotEqual(t, numbers[""], numbers["till"])
}

func TestNameThatIsNoTextIsRefused(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		for _, name := range []string{"a\x00", "\xff", strings.Repeat("x", MaxName+1)} {
			_, err := s.Number(t.Context(), "orders", []string{"good", name})
			require.ErrorContains(t, err, "is not text of at most 1000 bytes")
		}
		assert.Empty(t, look(s, (*Tx).Names))
	})
}
