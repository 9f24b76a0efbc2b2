package store

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

func TestCommitShowsOpenWindows(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st := s.begin()
		st.commit(sale(1, noon, "eu", "0.1"), sale(2, noon, "us", "5"))
		c := st.commit(sale(3, noon+second, "eu", "0.2"), sale(3, noon+second, "eu", "0.2"), junk(noon))

		assert.Equal(t, []string{`0s {"region":"eu"} 2 0.3`, `0s {"region":"us"} 1 5`}, s.totals(lambda.StreamRun))
		assert.Equal(t, coverage.Coverage{seqs(1, 3)}, s.coverage(lambda.StreamRun))
		assert.Equal(t, c.Asides, s.asides(lambda.AsideFilter{}))
		assert.Equal(t, c.Progress, s.state().Progress)
		assert.Equal(t, block.Counts{Accepted: 3, Duplicates: 1, DeadLetters: 1}, s.state().Counts)
		assert.Equal(t, []lambda.Span{{Span: topic.Span{Quarter: noon, Last: 4}, TopicID: topicID}}, s.spans(lambda.StreamRun, feed.Always))
	})
}

func TestRetriedCommitStoresNoRowTwice(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st := s.begin()
		first := st.commit(sale(1, noon, "eu", "1"), junk(noon))
		second := st.commit(sale(2, noon, "eu", "2"))
		rows := s.rows()

		require.NoError(t, st.Commit(t.Context(), second))
		require.NoError(t, st.Commit(t.Context(), first))
		assert.Equal(t, rows, s.rows())
		assert.Equal(t, []string{`0s {"region":"eu"} 2 3`}, s.totals(lambda.StreamRun))
		assert.Equal(t, second.Progress, s.state().Progress)
	})
}

func TestRacingCopiesOfACommitStoreOne(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st := s.begin()
		c := st.count(sale(1, noon, "eu", "1"))
		var copies errgroup.Group
		for range 4 {
			copies.Go(func() error { return st.Commit(t.Context(), c) })
		}
		require.NoError(t, copies.Wait())
		assert.EqualValues(t, 1, s.rows()["journal"])
	})
}

func TestCommitOnTheWrongPredecessorIsRefused(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st := s.begin()
		st.count(sale(1, noon, "eu", "1"))
		rows := s.rows()
		require.ErrorContains(t, st.Commit(t.Context(), st.count(sale(2, noon, "eu", "1"))), "commit 2 does not follow commit 0")
		assert.Equal(t, rows, s.rows())
	})
}

func TestCommitThatFailsMidwayLeavesNothing(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st := s.begin()
		st.Patience = worker.Patience(time.Millisecond)
		c := st.count(sale(1, noon, "eu", "1"), junk(noon))
		rows := s.rows()
		s.sql(`ALTER TABLE spans RENAME TO hidden`) // the last table that a commit writes
		require.ErrorContains(t, st.Commit(t.Context(), c), "store "+s.String())
		s.sql(`ALTER TABLE hidden RENAME TO spans`)
		assert.Equal(t, rows, s.rows())
		assert.Zero(t, s.state().Progress.Commit)

		require.NoError(t, st.Commit(t.Context(), c))
		assert.Len(t, s.totals(lambda.StreamRun), 1)
	})
}

func TestFencedAttemptChangesNothing(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		old := s.begin()
		old.commit(sale(1, noon, "eu", "1"))
		closing := old.commit(sale(2, noon+hour, "eu", "1"))
		s.begin()
		rows, before := s.rows(), s.state()

		require.ErrorIs(t, old.Commit(t.Context(), old.count(sale(3, noon+hour, "us", "1"))), lambda.ErrFenced)
		require.ErrorIs(t, old.Finalize(t.Context(), finalPanes(closing)), lambda.ErrFenced)
		require.ErrorIs(t, old.Restore(t.Context(), old.shard), lambda.ErrFenced)
		_, err := old.Pace(t.Context())
		require.ErrorIs(t, err, lambda.ErrFenced)
		require.NoError(t, s.Stop(t.Context(), old.Feed, old.Number))
		assert.Equal(t, rows, s.rows())
		assert.Equal(t, before, s.state())
	})
}

func TestFinalWindowNeverChanges(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s.begin().commit(sale(1, noon, "eu", "1"))
		st := s.begin()
		st.commit(sale(2, noon, "eu", "2"))
		panes := finalPanes(st.commit(sale(3, noon+hour, "eu", "4")))
		want := []string{`0s {"region":"eu"} 2 3`, `1h0m0s {"region":"eu"} 1 4`}
		assert.Equal(t, want, s.totals(lambda.StreamRun), "as shares of two attempts")

		require.NoError(t, st.Finalize(t.Context(), append(panes, panes...)))
		panes[0].Totals.Of("{}").Count++
		require.NoError(t, st.Finalize(t.Context(), panes))
		assert.Equal(t, want, s.totals(lambda.StreamRun))
		assert.Equal(t, coverage.Coverage{seqs(1, 3)}, s.coverage(lambda.StreamRun))
		assert.Subset(t, s.rows(), map[string]int64{"windows": 2, "coverage": 1, "journal": 1})
	})
}

func TestCommitOfMoreRowsThanOneStatementTakes(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		var messages []topic.Message
		for i := range 600 {
			messages = append(messages, sale(uint64(i), noon, strconv.Itoa(i), "1"), junk(noon))
		}
		s.begin().commit(messages...)
		assert.Len(t, s.totals(lambda.StreamRun), 600)
		assert.Len(t, s.asides(lambda.AsideFilter{}), 600)
	})
}
