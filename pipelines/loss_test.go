package pipelines_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
)

var (
	plainly    = pipelines.BackfillOptions{}
	forced     = pipelines.BackfillOptions{Force: true}
	acceptLoss = lambda.AttemptOptions{AcceptLoss: true}
)

func TestRetentionPassesTheStoredOffset(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"))
	s.catchUp()
	s.send(sale(2, "11:00:00", "2"), sale(3, "12:00:00", "4"), sale(4, "13:00:00", "8"), sale(5, "29 10:00:00", "16"))
	s.expire(3)

	require.ErrorContains(t, s.attempt(lambda.AttemptOptions{}), "partition 0: the stream is at offset 1, but the log starts at offset 3")
	assert.EqualValues(t, 1, s.state().Attempt, "a refused attempt changes nothing")
	assert.Contains(t, s.assertOutcome(pipelines.Failed, plainly, day1), "retention")

	require.NoError(t, s.attempt(acceptLoss))
	s.catchUp() // the flag is needed once
	const hole = "retention took offsets 1 to 2 of partition 0 before the stream read them"
	assert.Equal(t, hole, s.assertOutcome(pipelines.Failed, forced, day1))
	s.publish(day2)
	r := s.reconcile(day1, day2)
	s.assertVerdict(r, lambda.Incomplete, causes{})
	assert.Contains(t, r.Notes, hole)
	assert.EqualValues(t, 2, r.Stream.Count)
	s.assertVerdict(s.report(day2), lambda.Match, causes{})
	require.ErrorContains(t, s.attempt(lambda.AttemptOptions{Rewind: new(at("10:00:00"))}), "cannot rewind")
}

func TestHoleShowsInADayThatWasPublishedInTime(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"))
	s.catchUp()
	s.send(sale(2, "11:00:00", "2"), sale(3, "12:00:00", "4"))
	s.publish(day1)
	s.expire(2)
	require.NoError(t, s.attempt(acceptLoss))
	r := s.reconcile(day1)
	s.assertVerdict(r, lambda.Incomplete, causes{lambda.Unread: 1})
	assert.Len(t, r.Losses, 1)
	s.assertOutcome(pipelines.Skipped, plainly, day1)
	s.assertOutcome(pipelines.Failed, forced, day1)
	assert.Len(t, s.rows(lambda.Batch, ""), 3, "a failed recompute leaves the published run")
}

func TestBackfillAloneRefusesADayThatRetentionMayHaveCut(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(2, "11:00:00", "2"), sale(3, "29 10:00:00", "4"))
	s.expire(1)
	results := s.backfill(plainly, day1, day2)
	assert.Equal(t, pipelines.Failed, results[0].Outcome)
	assert.Contains(t, results[0].Note, "retention has taken partition 0 up to offset 1")
	assert.Equal(t, pipelines.Published, results[1].Outcome, "a day that fails stops no other")
}

func TestStreamVouchesThatWhatExpiredWasOfAnotherDay(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(2, "29 10:00:00", "2"))
	s.catchUp()
	s.expire(1)
	assert.Contains(t, s.assertOutcome(pipelines.Failed, plainly, day1), "had frames that belong here from offset 0")
	s.publish(day2)
}

func TestTopicIsDeletedAndMadeAgain(t *testing.T) {
	s := newScene(t, 2, "")
	s.send(sale(1, "27 10:00:00", "1"), sale(2, "10:00:00", "2"), sale(1, "10:00:00", "2").on(1))
	s.settle("2026-03-27")
	s.replaceTopic(1)
	// The new log is longer than the old one, so offsets alone would not tell.
	s.send(sale(3, "12:00:00", "4"), sale(4, "13:00:00", "8"), sale(5, "29 10:00:00", "16"))

	require.ErrorContains(t, s.attempt(lambda.AttemptOptions{}),
		"partition 0: the stream is at offset 2, but the topic was replaced, and now holds offsets 0 to 3")
	assert.Contains(t, s.assertOutcome(pipelines.Failed, plainly, day1), "replaced")

	require.NoError(t, s.attempt(acceptLoss))
	assert.EqualValues(t, 3, s.state().Counts.Accepted)
	s.assertOutcome(pipelines.Skipped, plainly, "2026-03-27")
	s.assertOutcome(pipelines.Failed, forced, "2026-03-27")
	s.assertOutcome(pipelines.Failed, plainly, day1)
	s.publish(day2)
	s.assertVerdict(s.reconcile("2026-03-27", day1, day2), lambda.Match, causes{})
	assert.Contains(t, s.report(day1).Notes, "partition 1 was replaced when the stream had read it to offset 1")
	s.assertVerdict(s.report(day2), lambda.Match, causes{})
}

func TestRunningJobStopsWhenItsTopicIsReplaced(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"))
	j := s.start()
	s.awaitFrames(1)
	s.replaceTopic(1)
	s.send(sale(2, "10:00:01", "2"), sale(3, "10:00:02", "4"))
	require.ErrorContains(t, j.wait(), "partition 0: the stream is at offset 1, but the topic was replaced")
	s.assertRows(lambda.Stream, "28 10:00 1m0s 1 total=1 open")
}

func TestOpenTransactionFailsABackfillAndAnAbortedOneIsNeverCounted(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"))
	producer := s.client(kgo.TransactionalID(rig.Name()), kgo.TransactionTimeout(patience))
	defer producer.Close()
	require.NoError(t, producer.BeginTransaction())
	s.sendBy(producer, sale(2, "10:00:01", "2"))
	s.send(sale(3, "10:00:02", "4"))

	assert.Contains(t, s.assertOutcome(pipelines.Failed, plainly, day1), "a transaction is open on partition 0 at offset 1")
	assert.EqualValues(t, 1, s.catchUp().Accepted)
	s.assertVerdict(s.reconcile(day1), lambda.Incomplete, causes{})

	require.NoError(t, producer.EndTransaction(t.Context(), kgo.TryAbort))
	s.await("the abort", func() bool { return len(s.messages()) == 2 })
	s.assertVerdict(s.settle(day1), lambda.Match, causes{})
	s.assertRows(lambda.Batch, "28 10:00 1m0s 2 total=5")
}
