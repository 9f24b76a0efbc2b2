package store

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

func (s *site) pruneBefore(detail, totals feed.Day) []Pruned {
	s.t.Helper()
	c := Cutoffs{detail, totals}
	forecast := look(s, func(tx *Tx) ([]Pruned, error) { return tx.CountOld(c) })
	pruned, err := s.Prune(s.t.Context(), s.feed.Name, c)
	require.NoError(s.t, err)
	require.Equal(s.t, forecast, pruned)
	return pruned
}

// The tables are those that the database lists, so a new one fails here until a day fills it and Prune bounds it.
func TestPruneBoundsEveryTable(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st, clicks := s.begin(), s.other("clicks")
		clicks.begin().live(0)
		st.live(0)
		entities := s.entities().begin()
		entities.update(0)
		oneDay, updates := s.rows(), entities.site.rows()
		for table, n := range oneDay {
			require.NotZero(t, n+updates[table], "a day leaves no row in %s", table)
		}
		for n := 1; n <= 3; n++ {
			// What a backfill and a reconciliation leave when they are killed.
			require.NoError(t, s.startRun(day(n-1), sale(1, day(n-1).Start, "eu", "1"), junk(day(n-1).Start)).write())
			s.putDifferences(s.startCheck(), difference(day(n-1).Start, 1))
			st.live(n)
			s.pruneBefore(day(n), day(n))
			assert.Equal(t, oneDay, s.rows())
			entities.update(n)
			entities.site.pruneBefore(day(n), day(n))
			assert.Equal(t, updates, entities.site.rows())
		}
		assert.Equal(t, oneDay, clicks.rows())
		assert.Zero(t, clicks.state().Pruned)
	})
}

func TestTotalsOutliveDetail(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s.begin().live(0)
		stream, report := s.totals(lambda.StreamRun), s.report(day(0))
		s.pruneBefore(day(1), day(0))
		assert.Subset(t, s.rows(), map[string]int64{"asides": 0, "coverage": 0, "differences": 0})
		assert.Equal(t, stream, s.totals(lambda.StreamRun))
		assert.Equal(t, report, s.report(day(0)))
		assert.Len(t, s.totals(s.published(feed.Always)[0].ID), 2)

		s.pruneBefore(day(0), day(0))
		assert.Equal(t, day(1).Start, s.state().Pruned, "it never goes back")
	})
}

func TestPruneLeavesOpenWindowsToTheStream(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s.begin().live(0)
		s.pruneBefore(day(9), day(9))
		assert.Equal(t, []string{`1h0m0s {"region":"us"} 1 4`}, s.totals(lambda.StreamRun))
		c := s.begin().read(sale(4, noon+hour, "us", "4"), sale(1, noon+hour, "us", "1"))
		assert.Equal(t, block.Counts{Duplicates: 1, DeadLetters: 1}, c.Counts)
	})
}

func TestPruneCutsAtTheMillisecond(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		for _, at := range []feed.Time{noon + 30*minute, -30 * minute, 0} {
			s = s.other(at.String())
			s.putAsides(block.Aside{At: at - 2*hour}, block.Aside{At: at - 1}, block.Aside{At: at})
			cutoff := feed.Day{Window: feed.Window{Start: at}}
			assert.Contains(t, s.pruneBefore(cutoff, cutoff), Pruned{"asides", 2})
			assert.Equal(t, at, s.asides(lambda.AsideFilter{})[0].At)
		}
	})
}

func TestPruneLeavesNoPartOfAPublishedDay(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s.backfill(day(0), sale(1, noon-hour, "eu", "1"), sale(2, noon+hour, "eu", "1"))
		s.backfill(day(1), sale(3, noon+24*hour, "eu", "1"))
		inAnotherZone := feed.Day{Window: feed.Window{Start: noon}}
		s.pruneBefore(inAnotherZone, inAnotherZone)
		assert.Empty(t, s.published(day(0).Window))

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		s.sql(`ALTER TABLE spans RENAME TO hidden`) // Prune gets this far, and is interrupted
		interrupted := make(chan error)
		go func() {
			_, err := s.Prune(ctx, "orders", Cutoffs{day(2), day(2)})
			interrupted <- err
		}()
		for s.rows()["windows"] > 0 {
			time.Sleep(time.Millisecond)
		}
		cancel()
		require.Error(t, <-interrupted)
		assert.Empty(t, s.published(feed.Always))
	})
}
