package ledger

import (
	"cmp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/watermark"
)

const (
	minute feed.Time = 60_000
	noon   feed.Time = 1772366400000 // on 1 March 2026
)

// event is a record. Its payload is a number: the value, the group modulo 3, and the fingerprint.
type event struct {
	coverage.Identity
	time    feed.Time
	payload int64
}

func seq(n uint64, at feed.Time, payload int64) event {
	return event{coverage.Identity{Sender: coverage.Sender{Source: "7"}, Seq: n}, at, payload}
}

// fingerprint has 32 bits, where a CRC-32C has them.
func (e event) fingerprint() uint64 { return uint64(e.payload) << 32 }

func (e event) group() string { return strconv.FormatInt(e.payload%3, 10) }

func orders() feed.Feed {
	f := feed.New("orders")
	f.Measures, f.OutOfOrderness, f.AllowedLateness = []feed.Measure{{Name: "revenue", Op: feed.Sum}}, 0, 2*time.Minute
	return f
}

func blockOf(offset int64, events ...event) *block.Block {
	b := block.NewBuilder(1)
	for i, e := range events {
		b.Records = append(b.Records, block.Record{
			Seq: e.Seq, Fingerprint: e.fingerprint(), Time: e.time, Offset: offset + int64(i), Sender: b.Sender(e.Sender), Group: b.Group([]byte(e.group())),
		})
		b.Values = append(b.Values, decimal.New(e.payload))
	}
	return b.Done()
}

// results is what a layer shows.
type results struct {
	counts   block.Counts
	asides   map[int64]block.Reason // by offset
	totals   map[feed.Time]totals.Totals
	coverage map[feed.Time]coverage.Packed
}

func newResults() results {
	return results{asides: map[int64]block.Reason{}, totals: map[feed.Time]totals.Totals{}, coverage: map[feed.Time]coverage.Packed{}}
}

// take adds the asides and the closing shares of a commit.
func (r *results) take(t *testing.T, c *Commit) {
	for _, a := range c.Asides {
		r.asides[a.Offset] = a.Reason
	}
	windows := map[feed.Time]*totals.Accumulator{}
	for _, s := range c.Shares {
		if s.Closing {
			windows[s.Window.Start] = cmp.Or(windows[s.Window.Start], new(totals.Accumulator))
			windows[s.Window.Start].Add(s)
		}
	}
	for start, shares := range windows {
		pane, err := shares.Pane()
		require.NoError(t, err)
		require.True(t, pane.Final)
		require.NotContains(t, r.totals, start, "a window closes once")
		r.totals[start], r.coverage[start] = pane.Totals, pane.Coverage
	}
}

// job runs the shards of a feed with one partition, and keeps what a store would.
type job struct {
	results
	t       *testing.T
	feed    feed.Feed
	shards  []*Shard
	attempt int
	before  block.Counts // of earlier attempts

	progress  watermark.Progress
	journal   []Entry
	shares    map[shareKey]*totals.Total
	history   coverage.Packed
	historyAt feed.Time
}

type shareKey struct {
	window         feed.Window
	attempt, shard int
	group          string
}

func newJob(t *testing.T, f feed.Feed, shards int) *job {
	j := &job{results: newResults(), t: t, feed: f, shares: map[shareKey]*totals.Total{}}
	j.progress = watermark.Progress{Closed: feed.Earliest, Partitions: []watermark.Partition{{Watermark: feed.Earliest}}}
	j.restart(shards)
	return j
}

func (j *job) restart(shards int) {
	j.feed.Shards, j.shards, j.attempt, j.before = shards, nil, j.attempt+1, j.counts
	open := map[feed.Window]totals.Totals{}
	for key, total := range j.shares {
		if j.totals[key.window.Start] == nil {
			if open[key.window] == nil {
				open[key.window] = totals.Totals{}
			}
			open[key.window].Of(key.group).Merge(total)
		}
	}
	for i := range shards {
		s, err := NewShard(j.feed, i, j.progress)
		require.NoError(j.t, err)
		for range 2 { // as when a restore is tried again
			require.NoError(j.t, s.RestoreHistory(j.history))
			for start, covered := range j.coverage {
				if start+minute > j.historyAt {
					require.NoError(j.t, s.RestoreClosed(start, covered))
				}
			}
			for _, e := range j.journal {
				if open[e.Window] != nil {
					require.NoError(j.t, s.RestoreEntry(e))
				}
			}
			for w, groups := range open {
				s.RestoreTotals(w, groups)
			}
		}
		j.shards = append(j.shards, s)
	}
}

// commit counts events, and then moves the watermark.
func (j *job) commit(watermark feed.Time, events ...event) *Commit {
	offset := j.progress.Partitions[0].Next
	blocks, next := blockOf(offset, events...).Shard(len(j.shards)), offset+int64(len(events))
	var parts []*Commit
	for i, s := range j.shards {
		fetch := block.Fetch{Extent: topic.Extent{Next: next}, Watermark: watermark, Block: blocks[i]}
		require.Nil(j.t, s.Apply(&block.Poll{Fetches: []block.Fetch{fetch}}))
		parts = append(parts, s.Apply(&block.Poll{Tick: topic.Tick{Commit: j.progress.Commit + 1}}))
	}
	c := Join(parts)
	j.take(j.t, c)
	j.progress, j.counts, j.journal = c.Progress, j.before.Plus(c.Counts), append(j.journal, c.Journal...)
	for _, s := range c.Changed {
		for group, total := range s.Totals {
			j.shares[shareKey{s.Window, j.attempt, s.Shard, group}] = total
		}
	}
	if c.History != nil {
		j.history, j.historyAt = *c.History, c.Progress.Closed
	}
	return c
}
