package pipelines_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
)

func TestEmptyPartitionHoldsWindowsOpenOnlyUntilItIsIdle(t *testing.T) {
	s := newScene(t, 2, "")
	s.send(sale(1, "10:00:00", "1"), sale(2, "11:00:00", "2"))
	s.catchUp()
	s.assertRows(lambda.Stream, "28 10:00 1m0s 1 total=1 open", "28 11:00 1m0s 1 total=2 open")
	s.configure("idle_after: 1h")
	s.catchUp()
	s.assertRows(lambda.Stream, "28 10:00 1m0s 1 total=1", "28 11:00 1m0s 1 total=2 open")
}

func TestSilentFeedFollowsTheClockAndClosesItsLastWindow(t *testing.T) {
	s := newScene(t, 2, "idle_after: 100ms")
	s.send(sale(1, "10:00:00", "1"))
	j := s.start()
	s.await("the final row", func() bool { return s.finalRows() == 1 })
	require.NoError(t, j.stop())
	s.assertRows(lambda.Stream, "28 10:00 1m0s 1 total=1")
}

func TestPartitionFarBehindIsNotIdle(t *testing.T) {
	s := newScene(t, 2, "idle_after: 1ms")
	// Each send is a batch, and an attempt's first commit takes only one: the partition has a backlog then.
	for seq, clock := range []string{"10:00:00", "10:20:00", "10:40:00"} {
		s.send(sale(uint64(seq), clock, "1").on(1))
	}
	s.send(sale(1, "23:00:00", "1"))
	assert.Equal(t, block.Counts{Accepted: 4}, s.catchUp())
}

func TestStoreThatStallsPastIdleAfterMakesNothingLate(t *testing.T) {
	t.Parallel()
	rig.EachStore(t, func(t *testing.T, url secret.Ref) {
		s := sceneOn(t, rig.Brokers(t), url, 2, "idle_after: 200ms")
		j := s.start()
		s.awaitCommits(1)
		stall, err := rig.SQL(t, url).Begin()
		require.NoError(t, err)
		_, err = stall.Exec(`UPDATE feeds SET pruned = pruned`)
		require.NoError(t, err)

		s.send(sale(1, "10:00:00", "1"), sale(1, "10:00:00", "1").on(1))
		time.Sleep(1500 * time.Millisecond) // longer than a job would take to follow the clock
		s.send(sale(2, "10:20:00", "1").on(1), sale(2, "23:00:00", "1"))
		require.NoError(t, stall.Rollback())
		assert.Equal(t, block.Counts{Accepted: 4}, s.awaitFrames(4))
		require.NoError(t, j.stop())
	})
}

func TestPartitionAddedWhileTheJobRunsIsReadFromItsStart(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"))
	j := s.start()
	s.awaitFrames(1)
	s.addPartitions(2)
	s.send(sale(1, "10:00:01", "2").on(1), sale(2, "10:00:02", "4").on(1))
	assert.Equal(t, block.Counts{Accepted: 3}, s.awaitFrames(3))
	require.NoError(t, j.stop())

	s.addPartitions(3) // and one between attempts
	s.send(sale(1, "10:00:03", "8").on(2))
	s.assertVerdict(s.settle(day1), lambda.Match, causes{})
	s.assertRows(lambda.Stream, "28 10:00 1m0s 4 total=15 open")
}

func TestRetriesAfterABrokerOutageAreNotLate(t *testing.T) {
	t.Parallel()
	cluster := rig.Fake(t, kfake.NumBrokers(1))
	var polls atomic.Int64 // how many more the broker answers
	cluster.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if cluster.KeepControl(); polls.Load() == 0 {
			return nil, errors.New("down"), true
		}
		polls.Add(-1)
		return nil, nil, false
	})
	s := sceneOn(t, cluster.ListenAddrs(), rig.SQLite(t), 1, "idle_after: 500ms")
	s.send(sale(1, "10:00:00", "1"))
	polls.Store(1)
	j := s.start()
	s.awaitFrames(1)
	time.Sleep(3 * s.feed.IdleAfter)

	before := s.state().Progress.Commit
	polls.Store(1) // the job is back before the senders, and finds the log as it left it
	s.await("a commit", func() bool { return s.state().Progress.Commit > before })
	s.send(sale(2, "10:00:01", "2"))
	polls.Store(1000)
	assert.Equal(t, block.Counts{Accepted: 2}, s.awaitFrames(2))
	require.NoError(t, j.stop())
}

func TestReachingTheEndOfAnOldLogMakesNothingLate(t *testing.T) {
	s := newScene(t, 1, "idle_after: 1h")
	s.send(sale(1, "10:00:00", "1"))
	j := s.start()
	s.awaitCommits(3)
	s.send(sale(2, "10:00:01", "2"))
	assert.Equal(t, block.Counts{Accepted: 2}, s.awaitFrames(2))
	require.NoError(t, j.stop())
}
