package kafka_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/traffic"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
)

const patience = 2 * time.Minute

// noon is the first event time of every test.
var noon = time.Date(2024, 5, 6, 12, 0, 0, 0, time.UTC)

// site is a project with one feed, whose partitions are never idle.
type site struct {
	*testing.T
	*pipelines.Project
	feed pipelines.Feed
	days []feed.Day
}

func newSite(t *testing.T, config kafka.Config) *site {
	f := pipelines.NewFeed(rig.Name())
	f.IdleAfter = 1000000 * time.Hour
	p, err := pipelines.Open(t.Context(), &pipelines.Config{Kafka: config, Store: rig.SQLite(t), Feeds: []pipelines.Feed{f}})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	day, err := f.Day(noon.Format(time.DateOnly))
	require.NoError(t, err)
	return &site{t, p, f, []feed.Day{day}}
}

// withTopic returns a site whose topic exists, and has one partition.
func withTopic(t *testing.T, settings map[string]*string, brokers ...string) *site {
	s := newSite(t, kafka.Config{Brokers: brokers})
	_, err := kadm.NewClient(s.client()).CreateTopic(t.Context(), 1, 1, settings, s.feed.Topic)
	require.NoError(t, err)
	s.await(func() bool { _, err := s.Kafka.Log(t.Context(), s.feed.Topic); return err == nil })
	return s
}

// eachBroker runs a test on a fake broker and on Apache Kafka.
func eachBroker(t *testing.T, settings map[string]*string, test func(*site)) {
	t.Parallel()
	t.Run("fake", func(t *testing.T) { test(withTopic(t, settings, fake(t, 1).ListenAddrs()...)) })
	t.Run("apache", func(t *testing.T) { test(withTopic(t, settings, apache(t))) })
}

func fake(t *testing.T, brokers int, options ...kfake.Opt) *kfake.Cluster {
	settings := kfake.BrokerConfigs(map[string]string{"log.retention.ms": "-1", "log.cleaner.backoff.ms": "100"})
	return rig.Fake(t, append(options, kfake.NumBrokers(brokers), settings)...)
}

func apache(t *testing.T) string {
	if os.Getenv(rig.KafkaEnv) == "" {
		t.Skip(rig.KafkaEnv + " is not set")
	}
	return os.Getenv(rig.KafkaEnv)
}

// together runs subtests that mostly wait all at once, which t.Parallel does only as far as there are cores.
func together[T any](t *testing.T, cases map[string]T, test func(*testing.T, T)) {
	var all sync.WaitGroup
	for name, c := range cases {
		all.Go(func() { t.Run(name, func(t *testing.T) { test(t, c) }) })
	}
	all.Wait()
}

// client returns a client that is not the product's.
func (s *site) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(s.Config.Kafka.Brokers...), kgo.DefaultProduceTopic(s.feed.Topic),
		kgo.MetadataMinAge(50*time.Millisecond))...)
	require.NoError(s, err)
	s.Cleanup(client.Close)
	return client
}

// records returns the frames of one source with the seqs from first to last, a second apart.
func records(first, last uint64) (all []*kgo.Record) {
	for seq := first; seq <= last; seq++ {
		at := noon.Add(time.Duration(seq) * time.Second)
		f := frame.Frame{Source: 1, Seq: seq, Time: at.UnixMilli(), Payload: fmt.Appendf(nil, "%0100d", seq)}
		all = append(all, &kgo.Record{Key: fmt.Append(nil, seq), Value: f.Append(nil), Timestamp: at})
	}
	return all
}

func (s *site) produce(client *kgo.Client, records ...*kgo.Record) {
	require.NoError(s, client.ProduceSync(s.Context(), records...).FirstErr())
}

// send writes faulty traffic with the product's own client.
func (s *site) send(partitions int, records int64) traffic.Answers {
	answers, err := traffic.Send(s.Context(), s.Kafka, s.feed.Feed, partitions, traffic.Options{
		Seed: 1, Records: records, Sources: 30, Start: feed.At(noon), Rate: 2, Size: 500, Backdate: true,
		Faults: traffic.Faults{Duplicates: 0.02, Conflicts: 0.02, Late: 0.02, Corrupt: 0.01},
	})
	require.NoError(s, err)
	return answers
}

// stream returns the counts of an attempt that catches up.
func (s *site) stream() block.Counts {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	states, err := s.Stream(ctx, []pipelines.Feed{s.feed}, pipelines.StreamOptions{UntilCaughtUp: true})
	require.NoError(s, err)
	require.NoError(s, ctx.Err(), "the stream stalled")
	return states[0].Counts
}

func (s *site) backfill() pipelines.DayResult {
	results, err := s.Backfill(s.Context(), s.feed, s.days, pipelines.BackfillOptions{})
	require.NoError(s, err)
	return results[0]
}

// counts asserts what each layer makes of the topic.
func (s *site) counts(want block.Counts) {
	s.Helper()
	require.Equal(s, want, s.stream(), "stream")
	require.Equal(s, pipelines.DayResult{Day: s.days[0], Outcome: pipelines.Published, Counts: want}, s.backfill())
}

func (s *site) messages() []oracle.Message {
	return oracle.ReadTopic(s, s.Config.Kafka.Brokers, s.feed.Topic)
}

// agrees asserts every row of both layers.
func (s *site) agrees() {
	s.Helper()
	require.NoError(s, s.Reconcile(s.Context(), s.feed, s.days))
	oracle.Check(s, s.Project, s.feed, s.days, s.messages())
}

func (s *site) await(done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(s, time.Now().Before(deadline), "waited in vain")
	}
}
