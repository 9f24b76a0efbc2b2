package store

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

func TestDayAppearsOnlyWhenPublished(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		b := s.startRun(day(0), sale(1, noon, "eu", "1"), sale(2, noon+hour, "eu", "2"), junk(noon))
		require.ErrorContains(t, b.publish(), "counted 2 records and 1 dead letters, but its rows hold 0 and 0")
		require.NoError(t, b.PutPanes(t.Context(), finalPanes(b.commit)))
		require.ErrorContains(t, b.publish(), "its rows hold 2 and 0")
		require.NoError(t, b.write())
		assert.Empty(t, s.published(feed.Always))

		require.NoError(t, b.publish())
		assert.Equal(t, []lambda.Run{*b.run}, s.published(feed.Window{Start: noon, End: noon + 1}))
		assert.Empty(t, s.published(day(-1).Window))
		assert.Empty(t, s.published(day(1).Window))
		assert.Equal(t, []string{`0s {"region":"eu"} 1 1`, `1h0m0s {"region":"eu"} 1 2`}, s.totals(b.ID))
		assert.Equal(t, coverage.Coverage{seqs(1, 2)}, s.coverage(b.ID))
		assert.Empty(t, s.totals(lambda.StreamRun))
	})
}

func TestRepeatedWritesOfARunStoreNoRowTwice(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		b := s.backfill(day(0), sale(1, noon, "eu", "1"), junk(noon))
		rows := s.rows()
		b.commit.Shares, b.commit.Asides, b.spans = slices.Repeat(b.commit.Shares, 2), slices.Repeat(b.commit.Asides, 2), slices.Repeat(b.spans, 2)
		require.NoError(t, b.write())
		require.NoError(t, b.publish())
		assert.Equal(t, rows, s.rows())
		assert.Equal(t, []string{`0s {"region":"eu"} 1 1`}, s.totals(b.ID))
	})
}

func TestPublishingReplacesTheDaysEarlierRuns(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		next := s.backfill(day(1), sale(9, noon+24*hour, "eu", "1"))
		s.backfill(day(0), sale(1, noon, "eu", "1"), junk(noon))
		rows := s.rows()
		overtaken := s.startRun(day(0), sale(1, noon, "eu", "2"), junk(noon))
		require.NoError(t, overtaken.write())
		last := s.backfill(day(0), sale(1, noon, "eu", "3"), junk(noon))

		require.ErrorIs(t, overtaken.write(), ErrOvertaken)
		require.ErrorIs(t, overtaken.publish(), ErrOvertaken)
		assert.Equal(t, []lambda.Run{*last.run, *next.run}, s.published(feed.Always))
		assert.Equal(t, rows, s.rows())
	})
}

func TestRunsAtOnceLeaveTheLastWhole(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s.backfill(day(0), sale(1, noon, "eu", "0"), junk(noon))
		rows := s.rows()
		var runs []*batch
		for i := range 5 {
			runs = append(runs, s.startRun(day(0), sale(1, noon, "eu", strconv.Itoa(i)), junk(noon)))
		}
		var jobs errgroup.Group
		for _, b := range runs {
			jobs.Go(func() error {
				if err := cmp.Or(b.write(), b.publish()); !errors.Is(err, ErrOvertaken) {
					return err
				}
				return nil
			})
		}
		require.NoError(t, jobs.Wait())
		assert.Equal(t, []lambda.Run{*runs[4].run}, s.published(feed.Always))
		assert.Equal(t, []string{`0s {"region":"eu"} 1 4`}, s.totals(runs[4].ID))
		assert.Equal(t, rows, s.rows())
	})
}

func TestReaderKeepsItsRunWhileAnotherIsPublished(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		old := s.backfill(day(0), sale(1, noon, "eu", "1"))
		weights := look(s, func(tx *Tx) (map[feed.Time]int64, error) {
			_, err := tx.Published(feed.Always)
			require.NoError(t, err)
			s.backfill(day(0))
			return tx.Weights(old.ID, feed.Always)
		})
		assert.Equal(t, map[feed.Time]int64{noon: 1}, weights)
		assert.Empty(t, s.totals(old.ID))
	})
}
