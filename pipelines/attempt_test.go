package pipelines_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

func TestStartAppliesToTheFirstAttemptOnly(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		start  feed.Time
		status lambda.Status
		want   causes
	}{
		"earliest": {0, lambda.Match, causes{}},
		"a time":   {at("11:00:00"), lambda.Incomplete, causes{lambda.Unread: 1}},
		"latest":   {feed.Latest, lambda.Incomplete, causes{lambda.Unread: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 1, "")
			s.send(sale(1, "10:00:00", "1"), sale(2, "11:00:00", "2"))
			require.NoError(t, s.attempt(lambda.AttemptOptions{Start: c.start}))
			assert.Equal(t, 2-c.want[lambda.Unread], s.state().Counts.Accepted)
			s.send(sale(3, "12:00:00", "4"))
			require.NoError(t, s.attempt(lambda.AttemptOptions{Start: feed.Latest}))
			assert.EqualValues(t, 1, s.state().Counts.Accepted)
			s.publish(day1)
			s.assertVerdict(s.reconcile(day1), c.status, c.want)

			require.NoError(t, s.attempt(lambda.AttemptOptions{Rewind: new(at("00:00:00"))}))
			s.assertVerdict(s.reconcile(day1), lambda.Match, causes{})
		})
	}
}

func TestRewindTakesInLateRecordsUnderALongerLateness(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "09:00:00", "1"), sale(2, "10:00:00", "2"), sale(3, "11:00:00", "4"), sale(4, "10:00:01", "8"), sale(5, "09:00:01", "16"))
	s.catchUp()
	s.configure("allowed_lateness: 90m")
	require.NoError(t, s.attempt(lambda.AttemptOptions{Rewind: new(at("10:00:30"))}))
	assert.Equal(t, block.Counts{Accepted: 3}, s.state().Counts, "what belongs before the rewind is not judged again")
	s.assertRows(lambda.Stream, "28 09:00 1m0s 1 total=1", "28 10:00 1m0s 2 total=10 open", "28 11:00 1m0s 1 total=4 open")
	assert.Equal(t, []string{"late 1/5"}, s.reasons())
}

func TestShardCountChangesWhileWindowsAreOpen(t *testing.T) {
	s := newScene(t, 1, "")
	var events []event
	for round, shards := range []int{3, 1, 4} {
		for source := range uint32(8) {
			e := sale(uint64(round), "10:00:00", "1")
			e.Source = source
			events = append(events, e)
		}
		s.send(events...) // with every earlier record again
		s.feed.Shards = shards
		assert.Equal(t, block.Counts{Accepted: 8, Duplicates: int64(8 * round)}, s.catchUp())
	}
	s.send(sale(9, "11:00:00", "1"))
	s.feed.Shards = 2
	s.settle(day1)
	s.assertRows(lambda.Stream, "28 10:00 1m0s 24 total=24", "28 11:00 1m0s 1 total=1 open")
	assert.Equal(t, 1, s.finalRows())
}

func TestSecondJobFencesTheFirst(t *testing.T) {
	t.Parallel()
	rig.EachStore(t, func(t *testing.T, url secret.Ref) {
		s := sceneOn(t, rig.Brokers(t), url, 1, "")
		s.send(sale(1, "10:00:00", "1"))
		first := s.start()
		s.awaitFrames(1)

		s.configure("window: 5m")
		require.Error(t, s.attempt(lambda.AttemptOptions{}))
		s.send(sale(2, "10:00:01", "2"))
		s.awaitFrames(2) // a job that is refused takes nothing over

		s.configure("")
		second := s.start()
		s.send(sale(3, "11:00:00", "4"))
		require.ErrorContains(t, first.wait(), lambda.ErrFenced.Error())
		s.awaitFrames(1)
		require.NoError(t, second.stop())
		s.assertVerdict(s.settle(day1), lambda.Match, causes{})
	})
}

func TestOffsetsAreNotedForLagTools(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(2, "10:00:01", "2"))
	admin := kadm.NewClient(s.client())
	defer admin.Close()
	s.await("the group's offset", func() bool { // a new broker takes a while to have a coordinator
		s.catchUp()
		offsets, err := admin.FetchOffsets(t.Context(), pipelines.Group(s.feed.Name))
		return err == nil && offsets[s.feed.Topic][0].At == 2
	})
}

func TestFeedsOfOneJobShareNothing(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(1, "10:00:01", "2"))
	other := s.feed
	other.Name, other.Restarts, other.Shards = "other", true, 2
	states, err := s.Stream(t.Context(), []pipelines.Feed{s.feed, other}, pipelines.StreamOptions{UntilCaughtUp: true})
	require.NoError(t, err)
	assert.Equal(t, block.Counts{Accepted: 1, DeadLetters: 1}, states[0].Counts)
	assert.Equal(t, block.Counts{Accepted: 2}, states[1].Counts)
	s.settle(day1)
	s.feed = other
	s.settle(day1)
}
