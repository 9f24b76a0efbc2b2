package ledger

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// model is the ledger's rules, on a map that forgets nothing.
type model struct {
	results
	restarts bool
	seen     map[event]event
	ranges   map[feed.Time][]coverage.Range
	offset   int64
}

func newModel(f feed.Feed) *model {
	return &model{results: newResults(), restarts: f.Restarts, seen: map[event]event{}, ranges: map[feed.Time][]coverage.Range{}}
}

func (m *model) count(closed feed.Time, events ...event) {
	for _, e := range events {
		start, key := e.time-e.time%minute, event{Identity: e.Identity}
		if m.restarts {
			key.time = e.time
		}
		switch first, known := m.seen[key]; {
		case start+minute <= closed:
			m.asides[m.offset] = block.Late
			m.counts.Late++
		case known && first == e:
			m.counts.Duplicates++
		case known:
			m.asides[m.offset] = block.Conflict
			m.counts.DeadLetters++
		default:
			m.seen[key] = e
			m.accept(start, e)
		}
		m.offset++
	}
}

func (m *model) accept(start feed.Time, e event) {
	if m.counts.Accepted++; m.totals[start] == nil {
		m.totals[start] = totals.Totals{}
	}
	m.totals[start].Of(e.group()).Merge(&totals.Total{
		Count: 1, Checksum: totals.SeedOf(e.Sender).Term(e.Seq, e.fingerprint()),
		Measures: []totals.Measure{{Name: "revenue", Op: feed.Sum, N: 1, Value: decimal.New(e.payload)}},
	})
	m.ranges[start] = append(m.ranges[start], e.Range())
	m.coverage[start] = coverage.Sum(m.ranges[start]).Pack()
}

// traffic makes events whose seqs crowd around the edges of pages, of stripes and of a uint64.
type traffic struct {
	*rand.Rand
	sent []event
}

func (tr *traffic) next(now feed.Time, n int) []event {
	for range n {
		e := seq([]uint64{0, 1000, 1 << 40, 1<<63 - 100, math.MaxUint64 - 199}[tr.IntN(5)]+tr.Uint64N(200), now-feed.Time(tr.IntN(16))*minute/4-feed.Time(tr.IntN(2)), tr.Int64N(9))
		e.Source, e.Epoch = strconv.Itoa(tr.IntN(2)), tr.Uint32N(2)
		if len(tr.sent) > 0 {
			switch old := tr.sent[max(0, len(tr.sent)-1-tr.IntN(30))]; tr.IntN(8) {
			case 0, 1:
				e = old
			case 2:
				e.Identity, e.time = old.Identity, old.time
			case 3:
				e.Identity, e.payload = old.Identity, old.payload
			case 4:
				e.Sender, e.Seq, e.time = old.Sender, old.Seq+1, old.time
			}
		}
		tr.sent = append(tr.sent, e)
	}
	return tr.sent[len(tr.sent)-n:]
}

func TestShardsAgreeWithTheModelThroughRestarts(t *testing.T) {
	for seed := range uint64(30) {
		f, tr := orders(), traffic{Rand: rand.New(rand.NewPCG(seed, 1))}
		f.Restarts = seed%3 == 0
		j, m, closed := newJob(t, f, 1+tr.IntN(3)), newModel(f), feed.Earliest
		for i := range feed.Time(150) {
			now := noon + i*minute/4
			events := tr.next(now, tr.IntN(20))
			m.count(closed, events...)
			j.commit(now, events...)
			if closed = now - 2*minute; seed%2 == 0 && tr.IntN(10) == 0 {
				j.restart(1 + tr.IntN(4))
			}
		}
		j.commit(noon + 1000*minute)
		require.Equal(t, m.results, j.results, "seed %d", seed)
		require.Positive(t, min(m.counts.Accepted, m.counts.Duplicates, m.counts.Late, m.counts.DeadLetters))
		for _, s := range j.shards {
			require.Zero(t, len(s.windows)+len(s.pages), "memory follows the open windows")
			require.Equal(t, f.Restarts, s.history.size == 0)
		}
	}
}

func TestRecountCountsTheEarliestCopyInAnyOrder(t *testing.T) {
	for seed := range uint64(30) {
		f, tr := orders().Batch(), traffic{Rand: rand.New(rand.NewPCG(seed, 2))}
		f.Restarts = seed%3 == 0
		events, m := tr.next(noon, 300), newModel(f)
		m.count(feed.Earliest, events...)

		inOrder, shuffled := blockOf(0, events...), block.NewBuilder(1)
		for _, i := range tr.Perm(len(events)) {
			// The timestamp rises as the partition falls, so it must be the first to decide.
			inOrder.Records[i].Timestamp, inOrder.Records[i].Partition = feed.Time(i/50), int32(9-i/50)
			shuffled.Copy(inOrder, i)
		}
		c, err := Recount(f, shuffled.Done(), noon)
		require.NoError(t, err)
		got := newResults()
		got.take(t, c)
		got.counts = c.Counts
		require.Equal(t, m.results, got, "seed %d", seed)
	}
}
