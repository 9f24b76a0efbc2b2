package pipelines_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

func TestCausesAndStatuses(t *testing.T) {
	t.Parallel()
	one, closing := sale(1, "10:00:00", "1"), sale(9, "11:00:00", "99")
	rival := sale(1, "10:00:00", "3").arriving(at("09:59:59")) // later in the log, and yet the batch's choice
	late := []event{closing, one}
	for name, c := range map[string]struct {
		settings string
		events   []event
		status   lambda.Status
		want     causes
	}{
		"no frames":              {"", nil, lambda.Match, causes{}},
		"a late duplicate":       {"", []event{one, closing, one}, lambda.Match, causes{}},
		"different copies":       {"", []event{one, rival}, lambda.Explained, causes{lambda.Duplicate: 1}},
		"a late rival":           {"", []event{one, closing, rival}, lambda.Explained, causes{lambda.Duplicate: 1}},
		"drift at the tolerance": {"tolerance: 50%", late, lambda.Explained, causes{lambda.Late: 1}},
		"drift in records":       {"tolerance: 49%", late, lambda.Suspect, causes{lambda.Late: 1}},
		"drift in a sum":         {"tolerance: 60%", []event{closing, sale(1, "10:00:00", "200")}, lambda.Suspect, causes{lambda.Late: 1}},
		"too many dead letters":  {"max_dead_letters: 49%", []event{one, {raw: []byte("junk")}}, lambda.Suspect, causes{}},
		"a field never seen":     {"measures: {total: {sum: amout}}", []event{one}, lambda.Suspect, causes{}},
		"an earlier life is late, and a later one is sent again": {
			"restarts: allow", []event{sale(1, "10:00:30", "2"), closing, one, sale(1, "10:00:30", "2")}, lambda.Explained, causes{lambda.Late: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 1, c.settings)
			s.send(c.events...)
			s.assertVerdict(s.settle(day1), c.status, c.want)
		})
	}
}

func TestDayThatCouldNotBeCheckedIsNeverAMatch(t *testing.T) {
	s := newScene(t, 1, "")
	incomplete := func(r *lambda.Report, want causes, note string) {
		t.Helper()
		s.assertVerdict(r, lambda.Incomplete, want)
		assert.Contains(t, r.Notes, note)
	}
	const unread = "one layer has not read all that the other has"
	s.send(sale(1, "10:00:00", "1"))
	incomplete(s.report(day1), causes{}, "the day has not been reconciled")
	incomplete(s.reconcile(day1), causes{}, "no run is published")
	s.publish(day1)
	incomplete(s.reconcile(day1), causes{lambda.Unread: 1}, unread)
	s.catchUp()
	s.assertVerdict(s.reconcile(day1), lambda.Match, causes{})

	s.send(sale(2, "11:00:00", "2"), sale(3, "10:00:01", "4")) // one on time, and one late
	s.catchUp()
	incomplete(s.reconcile(day1), causes{lambda.Unread: 2}, unread)
	s.publish(day1)
	s.reconcile(day1)
	s.assertOutcome(pipelines.Published, forced, day1)
	incomplete(s.report(day1), causes{lambda.Late: 1}, "a run has been published since this report was made")
}

func TestGapsAreWhatNoLayerHasFilled(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(5, "10:00:01", "1"), sale(6, "29 10:00:00", "1"), sale(9, "29 10:00:01", "1"), sale(8, "29 10:00:02", `"x"`))
	s.catchUp()
	assert.Equal(t, []string{"1/2-4", "1/7-8"}, s.gaps(feed.Always), "a dead letter fills nothing")
	assert.Equal(t, []string{"1/7-8"}, s.gaps(s.days(day2)[0].Window))
	s.send(sale(3, "10:00:00", "1"))
	s.publish(day1)
	assert.Equal(t, []string{"1/2-2", "1/4-4", "1/7-8"}, s.gaps(feed.Always))
}

func TestPrunedDaysKeepTheirReportsAndTheStreamGoesOn(t *testing.T) {
	s := newScene(t, 1, "")
	const day0 = "2026-03-27"
	s.send(sale(1, "27 10:00:00", "1"), sale(3, "10:00:00", "2"), sale(5, "29 10:00:00", "4"), sale(4, "10:00:01", "8"))
	s.settle(day0, day1)
	_, err := s.Store.Prune(t.Context(), s.feed.Name, store.Cutoffs{Detail: s.days(day2)[0], Totals: s.days(day1)[0]})
	require.NoError(t, err)
	s.assertRows(lambda.Serving, "28 10:00 1m0s 2 total=10", "29 10:00 1m0s 1 total=4 open")
	assert.Empty(t, s.asides())
	s.assertVerdict(s.reconcile(day0, day1), lambda.Incomplete, causes{})
	s.assertVerdict(s.report(day1), lambda.Explained, causes{lambda.Late: 1})
	s.assertOutcome(pipelines.Skipped, plainly, day1)

	s.send(sale(2, "27 11:00:00", "16"), sale(6, "29 10:00:01", "32"))
	s.catchUp()
	assert.Empty(t, s.gaps(feed.Always), "what has been pruned is not missing")
	s.publish(day2)
	s.assertVerdict(s.reconcile(day2), lambda.Match, causes{})

	s.assertOutcome(pipelines.Published, forced, day1)
	r := s.reconcile(day1)
	s.assertVerdict(r, lambda.Incomplete, causes{})
	assert.Equal(t, []string{"its late records, dead letters and coverage have been pruned"}, r.Notes)
}

func TestRivalThatTheBatchHasNotReadIsNoMismatch(t *testing.T) {
	s := newScene(t, 2, "")
	first := sale(1, "10:00:00", "1")
	first.partition = 1
	s.send(first)
	s.publish(day1)
	s.send(sale(1, "10:00:00", "3"))
	s.catchUp() // which takes partition 0 first
	s.assertRows(lambda.Stream, "28 10:00 1m0s 1 total=3 open")
	s.assertVerdict(s.reconcile(day1), lambda.Incomplete, causes{lambda.DeadLetter: 1, lambda.Unread: 1})
}
