package pipelines_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
)

var seeds = flag.Uint64("seeds", 12, "how many random fault mixes to try")

func TestRandomFaultsAgreeWithTheOracle(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newMix(seed)
			agreeWithOracle(m.scene(t, rig.SQLite), m)
		})
	}
	t.Run("postgres", func(t *testing.T) {
		m := newMix(*seeds)
		agreeWithOracle(m.scene(t, rig.Postgres), m)
	})
}

func (m *mix) scene(t *testing.T, store func(testing.TB) secret.Ref) *scene {
	t.Parallel()
	settings := m.settings()
	t.Log(m.partitions, "partitions;", settings)
	return sceneOn(t, rig.Brokers(t), store(t), m.partitions, settings)
}

// feedInParts sends a log in a few parts, with an attempt after each, and returns the sum of their counts.
func (s *scene) feedInParts(m *mix, events []event) (counts block.Counts) {
	for part := range slices.Chunk(events, 1+len(events)/(1+m.IntN(3))) {
		s.send(part...)
		s.feed.Shards = pick(m, 1, 1, 2, 5)
		counts = counts.Plus(s.catchUp())
	}
	return counts
}

func agreeWithOracle(s *scene, m *mix) {
	counts := s.feedInParts(m, m.traffic(s.days(day2)[0].Start))
	s.publish(day1, day2)
	s.reconcile(day1, day2)
	messages := s.messages()
	oracle.Check(s.t, s.Project, s.feed, s.days(day1, day2), messages)
	assert.Equal(s.t, oracle.Stream(s.feed.Feed, messages).Counts, oracle.Counts(counts))
}

// A rewind may go anywhere: into an open window, a closed one, or before the first.
func TestRandomRewindsChangeNothing(t *testing.T) {
	t.Parallel()
	for seed := range max(1, *seeds/3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newMix(1<<32 + seed)
			s := m.scene(t, rig.SQLite)
			midnight := s.days(day2)[0].Start
			events := m.traffic(midnight)
			cut := 1 + m.IntN(len(events)-1)
			s.feedInParts(m, events[:cut])
			s.send(events[cut:]...)
			to := events[m.IntN(cut)].arrived - m.upTo(time.Minute)
			assert.NoError(t, s.attempt(lambda.AttemptOptions{Rewind: &to}))
			s.settle(day1, day2)
		})
	}
}
