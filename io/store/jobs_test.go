package store

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/watermark"
	"github.com/plumbline/plumbline/transforms/worker"
)

// This file makes the calls that the stream, the batch and the reconciliation make, with no runner or broker.

const topicID = "topic-1"

// sale is a message from source 7 that arrives at its event time.
func sale(seq uint64, at feed.Time, region, amount string) topic.Message {
	f := frame.Frame{Source: 7, Seq: seq, Time: int64(at), Payload: fmt.Appendf(nil, `{"region":"%s","amount":%s}`, region, amount)}
	return topic.Message{Timestamp: at, Value: f.Append(nil)}
}

func junk(at feed.Time) topic.Message { return topic.Message{Timestamp: at, Value: []byte("junk")} }

func seqs(from, to uint64) coverage.Range {
	return coverage.Range{Sender: coverage.Sender{Source: "7"}, From: from, To: to, Times: 1}
}

// decode reads messages from an offset of partition 0 on.
func (s *site) decode(offset int64, messages []topic.Message) block.Fetch {
	d, err := decode.New(s.feed, worker.Brief)
	require.NoError(s.t, err)
	in := topic.Fetch{Watermark: feed.Earliest}
	for _, m := range messages {
		m.Offset, offset = offset, offset+1
		in.Messages = append(in.Messages, m)
	}
	in.Next, in.End = offset, offset+1 // never idle
	out, err := d.Fetch(s.t.Context(), &in, day(1000).Start)
	require.NoError(s.t, err)
	return out
}

// stream is an attempt, and its ledger.
type stream struct {
	Attempt
	site     *site
	shard    *ledger.Shard
	progress watermark.Progress
}

// plan goes on from the stored state, less what lies from discard on.
func (s *site) plan(discard feed.Time) Planner {
	return func(_ int, view lambda.View, _ feed.Time) (lambda.Plan, error) {
		state, err := view.State()
		if state.Attempt == 0 {
			state.Origin = lambda.Origin{Topic: s.feed.Topic, TopicID: topicID, Eras: s.feed.Eras()}
			state.Progress = watermark.Progress{Closed: feed.Earliest, Partitions: []watermark.Partition{{Watermark: feed.Earliest}}}
		}
		return lambda.Plan{State: state, Discard: discard}, err
	}
}

func (s *site) begin() *stream {
	s.t.Helper()
	st, err := s.resume()
	require.NoError(s.t, err)
	return st
}

func (s *site) resume() (*stream, error) {
	plans, err := s.Begin(s.t.Context(), []string{s.feed.Name}, s.plan(feed.Latest))
	require.NoError(s.t, err)
	st := &stream{Attempt: Attempt{s.handle, plans[0].Attempt, topicID}, site: s, progress: plans[0].Progress}
	st.shard, err = ledger.NewShard(s.feed, 0, st.progress)
	require.NoError(s.t, err)
	return st, st.Restore(s.t.Context(), st.shard)
}

// count returns the commit that follows from messages, and stores nothing.
func (st *stream) count(messages ...topic.Message) *ledger.Commit {
	c := st.shard.Apply(&block.Poll{
		Tick:    topic.Tick{Now: day(1000).Start, Commit: st.progress.Commit + 1},
		Fetches: []block.Fetch{st.site.decode(st.progress.Partitions[0].Next, messages)},
	})
	st.progress = c.Progress
	return c
}

// commit stores the commit that follows from messages.
func (st *stream) commit(messages ...topic.Message) *ledger.Commit {
	st.site.t.Helper()
	c := st.count(messages...)
	require.NoError(st.site.t, st.Commit(st.site.t.Context(), c))
	return c
}

// read commits messages, and makes final the windows that they close.
func (st *stream) read(messages ...topic.Message) *ledger.Commit {
	st.site.t.Helper()
	c := st.commit(messages...)
	require.NoError(st.site.t, st.Finalize(st.site.t.Context(), finalPanes(c)))
	return c
}

func finalPanes(c *ledger.Commit) (panes []*totals.Pane) {
	for _, s := range c.Shares {
		if s.Closing {
			panes = append(panes, &totals.Pane{Window: s.Window, Totals: s.Totals, Final: true, Coverage: s.Coverage})
		}
	}
	return panes
}

// batch is a run that has started.
type batch struct {
	Run
	site   *site
	run    *lambda.Run
	commit *ledger.Commit
	spans  []topic.Span
}

func (s site) startRun(d feed.Day, messages ...topic.Message) *batch {
	s.t.Helper()
	s.feed = s.feed.Batch()
	fetch := s.decode(0, messages)
	c, err := ledger.Recount(s.feed, fetch.Block, day(1000).Start)
	require.NoError(s.t, err)
	run := &lambda.Run{Day: d, Definition: s.feed.Definition, Checks: s.feed.Checks, TopicID: topicID, Read: []lambda.Range{{To: fetch.Next}}}
	require.NoError(s.t, s.StartRun(s.t.Context(), s.feed.Name, run))
	run.Counts = c.Counts
	return &batch{Run{s.handle, run.ID}, &s, run, c, fetch.Spans}
}

func (b *batch) write() error {
	if err := b.PutPanes(b.site.t.Context(), finalPanes(b.commit)); err != nil {
		return err
	}
	return b.PutAsides(b.site.t.Context(), b.commit.Asides)
}

func (b *batch) publish() error {
	return b.site.Publish(b.site.t.Context(), b.Feed, b.run, b.spans, nil)
}

func (s *site) backfill(d feed.Day, messages ...topic.Message) *batch {
	s.t.Helper()
	b := s.startRun(d, messages...)
	require.NoError(s.t, b.write())
	require.NoError(s.t, b.publish())
	return b
}

func (s *site) published(in feed.Window) []lambda.Run {
	return look(s, func(tx *Tx) ([]lambda.Run, error) { return tx.Published(in) })
}

func (s *site) startCheck() Check {
	number, err := s.StartCheck(s.t.Context(), s.feed.Name)
	require.NoError(s.t, err)
	return Check{s.handle, number}
}

func (s *site) putDifferences(c Check, differences ...lambda.Differences) {
	s.t.Helper()
	fn := &writeDifferencesFn{Check: c}
	for i := range differences {
		require.NoError(s.t, fn.ProcessElement(s.t.Context(), &differences[i], nil))
	}
	require.NoError(s.t, fn.FinishBundle(s.t.Context(), nil))
}

func (s *site) putReport(c Check, r *lambda.Report) {
	s.t.Helper()
	require.NoError(s.t, (&writeReportFn{c}).ProcessElement(s.t.Context(), r, nil))
}

// reconcile compares the layers of a day, and stores what it finds.
func (s *site) reconcile(d feed.Day) {
	s.t.Helper()
	check, found := s.startCheck(), new(lambda.Findings)
	var facts *lambda.Facts
	var cells []*lambda.Cell
	read := &readLayersFn{s.handle, s.feed, []feed.Day{d}}
	require.NoError(s.t, read.ProcessElement(s.t.Context(), nil, func(f *lambda.Facts) { facts = f }, func(c *lambda.Cell) { cells = append(cells, c) }))
	for _, c := range cells {
		more, differences, err := lambda.Explain(s.t.Context(), &lambda.Decoders{Feed: s.feed}, c)
		require.NoError(s.t, err)
		found.Merge(more)
		s.putDifferences(check, differences...)
	}
	r := lambda.Conclude(facts, found, lambda.Limits{MaxDeadLetters: 1})
	r.Checked = d.End
	s.putReport(check, r)
}

func (s *site) report(d feed.Day) *lambda.Report {
	return look(s, func(tx *Tx) (*lambda.Report, error) { return tx.Report(d.Date) })
}

func (s *site) differences(d feed.Day) []lambda.Differences {
	return gather(s, func(tx *Tx, yield func(lambda.Differences) error) error { return tx.Differences(d.Date, yield) })
}

// live takes day n through both layers and a reconciliation, which leaves rows in every table. The day has a late
// record, a dead letter, a duplicate, and a last window that is still open.
func (st *stream) live(n int) {
	s, at, seq := st.site, day(n).Start+12*hour, uint64(10*n)
	s.t.Helper()
	log := []topic.Message{
		sale(seq+1, at, "eu", "0.1"), sale(seq+2, at+second, "eu", "0.2"), sale(seq+2, at+second, "eu", "0.2"), junk(at),
		sale(seq+4, at+hour, "us", "4"), sale(seq+3, at+2*second, "eu", "3"),
	}
	first := st.progress.Partitions[0].Next
	st.read(log[:4]...)
	st.skipToHistory()
	st.read(log[4:]...)
	s.backfill(day(n), append(make([]topic.Message, first), log...)...) // tombstones keep the offsets alike
	s.reconcile(day(n))
	_, err := s.Number(s.t.Context(), s.feed.Name, []string{"till"})
	require.NoError(s.t, err)
}

// skipToHistory numbers the next commit so that it is one that stores the history.
func (st *stream) skipToHistory() {
	st.progress.Commit |= 63
	st.site.sql(fmt.Sprintf(`UPDATE feeds SET commit_no = %d WHERE feed = '%s'`, st.progress.Commit, st.Feed))
}
