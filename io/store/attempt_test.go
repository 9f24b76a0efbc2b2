package store

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

func TestRestoredLedgerRemembers(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st := s.begin()
		st.read(sale(1, noon, "eu", "1"))
		st.skipToHistory()
		require.NotNil(t, st.read(sale(2, noon+hour, "eu", "2")).History) // seq 1 is in the history,
		st.read(sale(3, noon+2*hour, "eu", "3"))                          // 2 only in the coverage,
		st.commit(sale(4, noon+3*hour, "eu", "4"))                        // 3 in a window that closed with no final rows

		now := noon + 3*hour
		c := s.begin().read(
			sale(1, now, "eu", "1"), sale(2, now, "eu", "2"), sale(3, now, "eu", "3"), sale(4, now, "eu", "9"),
			sale(4, now, "eu", "4"), sale(5, now, "eu", "5"), sale(6, noon, "eu", "6"))
		assert.Equal(t, block.Counts{Accepted: 1, Duplicates: 1, Late: 1, DeadLetters: 4}, c.Counts)
		assert.Equal(t, []string{
			`0s {"region":"eu"} 1 1`, `1h0m0s {"region":"eu"} 1 2`, `2h0m0s {"region":"eu"} 1 3`, `3h0m0s {"region":"eu"} 2 9`,
		}, s.totals(lambda.StreamRun))
		assert.EqualValues(t, 3, s.rows()["coverage"], "the window that had closed is final now")
	})
}

func TestRestoreFindsAWindowOf26Hours(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s.feed.Timezone, s.feed.Window = "Antarctica/Troll", 24*time.Hour
		start := feed.At(time.Date(2026, 10, 24, 22, 0, 0, 0, time.UTC))
		st := s.begin()
		st.skipToHistory()
		st.read(sale(1, start+26*hour-minute, "eu", "1"))
		st.read(sale(2, start+27*hour, "eu", "1"))
		assert.Equal(t, block.Counts{DeadLetters: 1}, s.begin().read(sale(1, start+27*hour, "eu", "1")).Counts)
	})
}

func TestDamagedStateIsNotRestored(t *testing.T) {
	for name, damage := range map[string]string{
		"share":   `UPDATE windows SET count = count + 1 WHERE share <> 0`,
		"pages":   `UPDATE journal SET pages = substr(pages, 1, 5)`,
		"marks":   `UPDATE journal SET marks = substr(marks, 1, 5)`,
		"history": `UPDATE history SET ranges = substr(ranges, 1, 2)`,
	} {
		t.Run(name, func(t *testing.T) {
			conform(t, func(t *testing.T, s *site) {
				s.begin().live(0)
				s.sql(damage)
				_, err := s.resume()
				require.ErrorContains(t, err, "stream --rewind")
			})
		})
	}
}

func TestRefusedPlanFencesNoFeed(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		running, refusal := s.begin(), errors.New("refused")
		running.commit(sale(1, noon, "eu", "1"))
		var newests []feed.Time
		_, err := s.Begin(t.Context(), []string{"orders", "clicks"}, func(i int, view lambda.View, newest feed.Time) (lambda.Plan, error) {
			if newests = append(newests, newest); i == 1 {
				return lambda.Plan{}, refusal
			}
			return s.plan(feed.Earliest)(i, view, newest)
		})
		require.ErrorIs(t, err, refusal)
		require.EqualError(t, err, "feed clicks: refused")
		assert.Equal(t, []feed.Time{noon + minute, feed.Earliest}, newests)
		running.commit(sale(2, noon, "eu", "1"))
		assert.Equal(t, []string{`0s {"region":"eu"} 2 2`}, s.totals(lambda.StreamRun))
	})
}

func TestAttemptsThatBeginAtOnceDiffer(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		numbers := make([]int64, 4)
		var jobs errgroup.Group
		for i := range numbers {
			jobs.Go(func() error {
				plans, err := s.Begin(t.Context(), []string{"orders"}, s.plan(feed.Latest))
				if err == nil {
					numbers[i] = plans[0].Attempt
				}
				return err
			})
		}
		require.NoError(t, jobs.Wait())
		assert.ElementsMatch(t, []int64{1, 2, 3, 4}, numbers)
	})
}

func TestStopReachesOnlyItsAttempt(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st := s.begin()
		require.NoError(t, s.Stop(t.Context(), st.Feed, st.Number))
		st.commit(sale(1, noon, "eu", "1"))
		paced, err := st.Pace(t.Context())
		require.NoError(t, err)
		assert.True(t, paced.Stopping)

		s.begin()
		assert.False(t, s.state().Stopping)
		assert.Zero(t, s.state().Counts)
	})
}

func TestRewindDiscardsOnlyItsPartOfTheStreamLayer(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st, clicks := s.begin(), s.other("clicks")
		st.live(0)
		st.live(1)
		clicks.begin().live(1)
		run, untouched := s.published(day(1).Window)[0].ID, clicks.rows()

		_, err := s.Begin(t.Context(), []string{"orders"}, s.plan(day(1).Start))
		require.NoError(t, err)
		assert.Equal(t, []string{`0s {"region":"eu"} 2 0.3`, `1h0m0s {"region":"us"} 1 4`}, s.totals(lambda.StreamRun))
		assert.Equal(t, coverage.Coverage{seqs(1, 2), seqs(4, 4)}, s.coverage(lambda.StreamRun))
		assert.Len(t, s.asides(lambda.AsideFilter{}), 2)
		assert.Len(t, s.totals(run), 2)
		assert.Len(t, s.asides(lambda.AsideFilter{Run: run}), 1)
		assert.Equal(t, untouched, clicks.rows())

		c := s.begin().read(sale(1, noon+48*hour, "eu", "1"), sale(11, noon+48*hour, "eu", "1"))
		assert.Equal(t, block.Counts{Accepted: 1, DeadLetters: 1}, c.Counts, "only the discarded seq is forgotten")
	})
}
