package kafka_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/kafka"
)

func TestSettings(t *testing.T) {
	settings := map[string]*string{
		"retention.ms": new("3600000"), "retention.bytes": new("-1"), "max.message.bytes": new("5000"),
		"cleanup.policy": new("compact"), "min.insync.replicas": new("1"), "unclean.leader.election.enable": new("true"),
	}
	eachBroker(t, settings, func(s *site) {
		got, err := s.Kafka.Settings(s.Context(), s.feed.Topic)
		require.NoError(s, err)
		require.Equal(s, kafka.Settings{
			Partitions: 1, Replicas: 1, MinInSync: 1, Retention: time.Hour, RetentionBytes: -1, MaxMessage: 5000,
			CleanupPolicy: "compact", UncleanElection: true,
		}, got)
	})
}

func TestTopicThatCannotBeMade(t *testing.T) {
	eachBroker(t, nil, func(s *site) {
		_, err := s.Kafka.Ensure(s.Context(), s.feed.Topic+"-empty", 0)
		require.ErrorContains(s, err, "INVALID_PARTITIONS")
	})
}
