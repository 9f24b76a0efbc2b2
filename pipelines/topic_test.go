package pipelines_test

import (
	"context"
	"errors"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// client returns a new client, which knows the topic as it is now.
func (s *scene) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(s.Config.Kafka.Brokers...), kgo.DefaultProduceTopic(s.feed.Topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(50*time.Millisecond), kgo.UnknownTopicRetries(-1))...)
	require.NoError(s.t, err)
	return client
}

func (s *scene) admin(do func(context.Context, *kadm.Client) error) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience) // it is used in a cleanup too
	defer cancel()
	admin := kadm.NewClient(s.client())
	defer admin.Close()
	require.NoError(s.t, do(ctx, admin))
}

func (s *scene) createTopic(partitions int32) {
	s.admin(func(ctx context.Context, admin *kadm.Client) error {
		_, err := admin.CreateTopic(ctx, partitions, 1, map[string]*string{"retention.ms": new("-1")}, s.feed.Topic)
		return err
	})
	s.awaitPartitions(int(partitions))
}

func (s *scene) awaitPartitions(n int) {
	s.await("the topic's partitions", func() bool {
		log, err := s.Kafka.Log(s.t.Context(), s.feed.Topic)
		return err == nil && len(log.Partitions) == n
	})
}

func (s *scene) deleteTopic() {
	s.admin(func(ctx context.Context, admin *kadm.Client) error {
		_, err := admin.DeleteTopic(ctx, s.feed.Topic)
		return err
	})
}

// replaceTopic deletes the topic and makes it again.
func (s *scene) replaceTopic(partitions int32) {
	s.deleteTopic()
	s.createTopic(partitions)
}

func (s *scene) addPartitions(total int) {
	s.admin(func(ctx context.Context, admin *kadm.Client) error {
		added, err := admin.UpdatePartitions(ctx, total, s.feed.Topic)
		return errors.Join(err, added.Error())
	})
	s.awaitPartitions(total)
}

// expire does what retention does, to the offsets of partition 0 that lie before one.
func (s *scene) expire(before int64) {
	s.admin(func(ctx context.Context, admin *kadm.Client) error {
		offsets := kadm.Offsets{}
		offsets.AddOffset(s.feed.Topic, 0, before, -1)
		deleted, err := admin.DeleteRecords(ctx, offsets)
		return errors.Join(err, deleted.Error())
	})
}
