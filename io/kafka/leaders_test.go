package kafka_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/block"
)

const brokers, partitions = 3, 6

// moveLeaders gives every partition another leader just before each of the next few requests that match, so that
// those go to the wrong broker. It returns the number of moves that are still to come.
func (s *site) moveLeaders(cluster *kfake.Cluster, key kmsg.Key, matches func(kmsg.Request) bool) *atomic.Int32 {
	left := new(atomic.Int32)
	left.Store(2)
	cluster.ControlKey(key.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if left.Load() > 0 && matches(request) {
			left.Add(-1)
			for p := range int32(partitions) {
				if err := cluster.MoveTopicPartition(s.feed.Topic, p, (cluster.LeaderFor(s.feed.Topic, p)+1)%brokers); err != nil {
					s.Error(err)
				}
			}
		}
		return nil, nil, false
	})
	return left
}

func TestLeaderMoves(t *testing.T) {
	t.Parallel()
	cluster := fake(t, brokers)
	s := newSite(t, kafka.Config{Brokers: cluster.ListenAddrs()})
	always := func(kmsg.Request) bool { return true }
	asked := func(r kmsg.Request) kmsg.FetchRequestTopicPartition {
		fetch, _ := r.(*kmsg.FetchRequest)
		return fetch.Topics[0].Partitions[0]
	}
	refill := func(r kmsg.Request) bool { return asked(r).PartitionMaxBytes == kafka.RefillBytes }
	during := func(step func(), moves ...*atomic.Int32) {
		step()
		for _, left := range moves {
			require.Zero(t, left.Load())
		}
	}

	var sent block.Counts
	during(func() { sent = s.send(partitions, 20000).Counts }, s.moveLeaders(cluster, kmsg.Produce, always))
	messages := s.messages()
	during(func() { require.Equal(t, sent, s.stream()) }, s.moveLeaders(cluster, kmsg.Fetch, refill),
		s.moveLeaders(cluster, kmsg.Fetch, func(r kmsg.Request) bool { return !refill(r) && asked(r).FetchOffset > 0 }))
	during(func() { s.backfill() }, s.moveLeaders(cluster, kmsg.ListOffsets, always), s.moveLeaders(cluster, kmsg.Fetch, refill),
		s.moveLeaders(cluster, kmsg.Fetch, func(r kmsg.Request) bool { return !refill(r) }))
	oracle.CheckStream(t, s.Project, s.feed, messages)
	oracle.CheckBatch(t, s.Project, s.feed, s.days, messages)
}

func TestOnlyConfiguredBrokerDies(t *testing.T) {
	t.Parallel()
	cluster := fake(t, brokers)
	others := cluster.ListenAddrs()[:brokers-1]
	s := withTopic(t, nil, cluster.ListenAddrs()[brokers-1])
	require.NoError(t, cluster.MoveTopicPartition(s.feed.Topic, 0, brokers-1))
	s.running()

	require.NoError(t, cluster.RemoveNode(brokers-1))
	sender := newSite(t, kafka.Config{Brokers: others})
	sender.feed = s.feed
	sender.produce(sender.client(), records(11, 20)...)
	s.commits(20)
}

func TestPartitionAddedUnderARunningJob(t *testing.T) {
	eachBroker(t, nil, func(s *site) {
		s.running()
		_, err := kadm.NewClient(s.client()).CreatePartitions(s.Context(), 1, s.feed.Topic)
		require.NoError(s, err)
		require.NoError(s, s.Kafka.Write(s.Context(), s.feed.Topic, []kafka.Message{{Partition: 1, Value: records(11, 11)[0].Value}}))
		s.commits(11)
	})
}
