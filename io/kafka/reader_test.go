package kafka_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/pipelines"
)

// running starts the streaming job, and returns once it has committed ten frames. The result waits for the error that
// must end it.
func (s *site) running() (failure func() error) {
	s.produce(s.client(), records(1, 10)...)
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err = s.Stream(ctx, []pipelines.Feed{s.feed}, pipelines.StreamOptions{})
	}()
	s.Cleanup(func() {
		cancel()
		<-ended
	})
	s.commits(10)
	return func() error {
		<-ended
		require.NoError(s, ctx.Err(), "the job went on")
		return err
	}
}

func (s *site) commits(frames int64) {
	s.await(func() bool {
		state, err := s.State(s.Context(), s.feed.Name)
		return err == nil && state.Counts.Frames() == frames
	})
}

func TestRetentionPassesARunningJob(t *testing.T) {
	s, cluster := newFakeSite(t)
	failure := s.running()
	outage := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.NotLeaderForPartition, Count: -1})
	s.produce(s.client(), records(11, 30)...)
	require.NoError(t, cluster.DeleteRecords(s.feed.Topic, 0, 25))
	outage.Remove()
	require.ErrorContains(t, failure(), "partition 0: the stream is at offset 10, but the log starts at offset 25")
}

// An unclean election does this. The fake cannot cut a log short, so it says that it has.
func TestLogCutShortUnderARunningJob(t *testing.T) {
	s, cluster := newFakeSite(t)
	failure := s.running()
	cluster.ControlKey(kmsg.ListOffsets.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		request, _ := r.(*kmsg.ListOffsetsRequest)
		response, _ := r.ResponseKind().(*kmsg.ListOffsetsResponse)
		response.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: s.feed.Topic, Partitions: []kmsg.ListOffsetsResponseTopicPartition{{Offset: 7}}}}
		return response, nil, request.Topics[0].Partitions[0].Timestamp == -1 // the end
	})
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.OffsetOutOfRange, Count: -1})
	require.ErrorContains(t, failure(), "partition 0: the stream is at offset 10, but the log ends at offset 7")
}

func TestOffsetOutOfRangeForAMoment(t *testing.T) {
	s, cluster := newFakeSite(t)
	s.running()
	stale := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.OffsetOutOfRange})
	s.produce(s.client(), records(11, 20)...)
	s.commits(20)
	require.NotZero(t, stale.Hits())
}

func TestTopicReplacedUnderARunningJob(t *testing.T) {
	eachBroker(t, nil, func(s *site) {
		failure := s.running()
		require.NoError(s, s.Kafka.Delete(s.Context(), s.feed.Topic))
		s.await(func() bool {
			_, err := kadm.NewClient(s.client()).CreateTopic(s.Context(), 1, 1, nil, s.feed.Topic)
			return err == nil
		})
		require.ErrorContains(s, failure(), "partition 0: the stream is at offset 10, but the topic was replaced")
	})
}

// It takes as long as a job waits out a refusal, so it runs only with the real servers.
func TestRightsTakenFromARunningJob(t *testing.T) {
	apache(t)
	s, cluster := newFakeSite(t)
	failure := s.running()
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	require.ErrorContains(t, failure(), "TOPIC_AUTHORIZATION_FAILED")
}
