package drill

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/kafka"
)

func TestEachRiskySettingIsNamed(t *testing.T) {
	safe := kafka.Settings{Replicas: 3, MinInSync: 2, Retention: 7 * 24 * time.Hour, RetentionBytes: -1, CleanupPolicy: "delete"}
	require.Empty(t, Risks(safe))
	forever := safe
	forever.Retention = -time.Millisecond
	require.Empty(t, Risks(forever))

	for warning, change := range map[string]func(*kafka.Settings){
		"replication factor is 2":          func(s *kafka.Settings) { s.Replicas = 2 },
		"min.insync.replicas is 1":         func(s *kafka.Settings) { s.MinInSync = 1 },
		"unclean.leader.election":          func(s *kafka.Settings) { s.UncleanElection = true },
		"retention.ms is 1d":               func(s *kafka.Settings) { s.Retention = 24 * time.Hour },
		"retention.bytes is 1.0 GiB":       func(s *kafka.Settings) { s.RetentionBytes = 1 << 30 },
		"cleanup.policy is compact,delete": func(s *kafka.Settings) { s.CleanupPolicy = "compact,delete" },
	} {
		s := safe
		change(&s)
		require.Len(t, Risks(s), 1, warning)
		require.Contains(t, Risks(s)[0], warning)
	}
}
