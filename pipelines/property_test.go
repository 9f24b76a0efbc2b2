package pipelines_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
)

var seeds = flag.Uint64("seeds", 12, "how many random fault mixes to try")

// eachMix runs a test on n mixes. Every other one is on PostgreSQL, if that is at hand.
func eachMix(t *testing.T, first, n uint64, test func(*scene, *mix)) {
	t.Parallel()
	for seed := range n {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m, store := newMix(first+seed), rig.SQLite
			if seed%2 == 1 && os.Getenv(rig.PostgresEnv) != "" {
				store = rig.Postgres
			}
			settings := m.settings()
			t.Log(m.partitions, "partitions;", settings)
			test(sceneOn(t, rig.Brokers(t), store(t), m.partitions, settings), m)
		})
	}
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

func TestRandomFaultsAgreeWithTheOracle(t *testing.T) {
	eachMix(t, 0, *seeds, func(s *scene, m *mix) {
		counts := s.feedInParts(m, m.traffic(s.days(day2)[0].Start))
		s.publish(day1, day2)
		s.reconcile(day1, day2)
		messages := s.messages()
		oracle.Check(s.t, s.Project, s.feed, s.days(day1, day2), messages)
		assert.Equal(s.t, oracle.Stream(s.feed.Feed, messages).Counts, oracle.Counts(counts))
	})
}

// A rewind may go anywhere: into an open window, a closed one, or before the first.
func TestRandomRewindsChangeNothing(t *testing.T) {
	eachMix(t, 1<<32, *seeds/3, func(s *scene, m *mix) {
		events := m.traffic(s.days(day2)[0].Start)
		cut := 1 + m.IntN(len(events)-1)
		s.feedInParts(m, events[:cut])
		s.send(events[cut:]...)
		to := events[m.IntN(cut)].arrived - m.upTo(time.Minute)
		require.NoError(s.t, s.attempt(lambda.AttemptOptions{Rewind: &to}))
		s.settle(day1, day2)
	})
}

// The oracle cannot say which of two copies wins a race, or what a layer that is behind has seen. But nothing was
// lost, so no day may be a mismatch.
func TestRandomRacesAndLagsAreNeverAMismatch(t *testing.T) {
	eachMix(t, 2<<32, *seeds/3, func(s *scene, m *mix) {
		events := m.traffic(s.days(day2)[0].Start)
		for i := range events {
			events[i].partition = m.Int32N(m.partitions)
		}
		for part := range slices.Chunk(events, 1+len(events)/3) {
			s.send(part...)
			if m.IntN(3) > 0 {
				s.catchUp()
			}
			if m.IntN(3) > 0 {
				s.backfill(plainly, day1, day2)
			}
			s.assertNoMismatch()
		}
	})
}

func TestRandomRedefinitionsAreNeverAMismatch(t *testing.T) {
	eachMix(t, 3<<32, *seeds/3, func(s *scene, m *mix) {
		events, zone := m.traffic(s.days(day2)[0].Start), s.feed.Timezone
		for part := range slices.Chunk(events, 1+len(events)/2) {
			s.configure(m.settings())
			s.feed.Timezone = zone // or most days could not be compared
			s.t.Logf("%+v", s.feed.Feed)
			s.send(part...)
			require.NoError(s.t, s.attempt(redefine))
		}
		s.publish(day1, day2)
		oracle.CheckBatch(s.t, s.Project, s.feed, s.days(day1, day2), s.messages())
		s.assertNoMismatch()
	})
}

func (s *scene) assertNoMismatch() {
	s.t.Helper()
	for _, r := range []*lambda.Report{s.reconcile(day1, day2), s.report(day2)} {
		assert.NotEqual(s.t, lambda.Mismatch, r.Status, "%+v\n%+v", r.Worst[:min(1, len(r.Worst))], r.Samples[:min(1, len(r.Samples))])
	}
}
