package ledger

import (
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/watermark"
)

// historyEvery is the number of commits between copies of the history. A restart adds the windows closed since.
const historyEvery = 64

// Shard is one part of a feed's ledger in the streaming job.
type Shard struct {
	*ledger
	index, shards int
	finalOnly     bool
	tracker       *watermark.Tracker
	spans         topic.Spans
	tallies       tally.Tallies // shard 0 holds them for all
	// historyAt is how far windows had closed when the history was last stored.
	historyAt feed.Time
}

// NewShard returns a shard that goes on from p. What the earlier attempts stored comes back through the Restore
// methods, which take everything and keep what belongs to this shard.
func NewShard(f feed.Feed, index int, p watermark.Progress) (*Shard, error) {
	l, err := newLedger(f)
	p.Partitions = slices.Clone(p.Partitions)
	return &Shard{
		ledger: l, index: index, shards: f.Shards, finalOnly: f.FinalOnly,
		tracker: watermark.NewTracker(f.Lateness, p), tallies: tally.Tallies{}, historyAt: feed.Earliest,
	}, err
}

// RestoreTotals takes back totals of a window that has no final rows.
func (s *Shard) RestoreTotals(span feed.Window, t totals.Totals) {
	if s.index == 0 {
		w := s.window(span.Start)
		w.inherited, w.unsent = t, true
	}
}

// RestoreEntry takes back an entry of the journal.
func (s *Shard) RestoreEntry(e Entry) error {
	return s.replay(e, func(id coverage.Identity) bool { return block.ShardOf(id, s.shards) == s.index })
}

// RestoreHistory takes back seqs of closed windows.
func (s *Shard) RestoreHistory(p coverage.Packed) error {
	c, err := p.Unpack()
	s.history.add(slices.DeleteFunc(c, func(r coverage.Range) bool { return !block.MayOwn(r, s.index, s.shards) }))
	return err
}

// RestoreClosed takes back the coverage of a window that closed after the history was stored.
func (s *Shard) RestoreClosed(start feed.Time, p coverage.Packed) error {
	if _, era := s.calendar.Window(start); !s.policy(era).makesHistory() {
		return nil
	}
	return s.RestoreHistory(p)
}

// Apply counts the next poll. It returns the shard's part of a commit if the poll ends one, else nil.
func (s *Shard) Apply(poll *block.Poll) *Commit {
	s.tracker.Begin(poll)
	for i := range poll.Fetches {
		f := &poll.Fetches[i]
		if f.Block != nil {
			s.count(f.Block, s.tracker.ClosedOn(f.Partition), poll.Now)
		}
		s.tracker.Read(f)
		for _, span := range f.Spans {
			s.spans.Add(span)
		}
		if s.index == 0 {
			s.tallies.Merge(f.Tallies)
			s.counts.Filtered += f.Tallies.Filtered()
		}
	}
	if poll.Commit == 0 {
		return nil
	}
	s.tracker.Settle(poll.Tick)
	c := s.commit()
	c.More = poll.More
	return c
}

func (s *Shard) commit() *Commit {
	c := &Commit{Counts: s.counts, Asides: s.asides, Versions: s.versions.Take(), Progress: s.tracker.Progress, Spans: s.spans.List, Tallies: s.tallies}
	c.Progress.Partitions = slices.Clone(c.Progress.Partitions)
	s.asides, s.spans, s.tallies = nil, topic.Spans{}, tally.Tallies{}

	number, ended := c.Progress.Commit, c.Progress.Watermark()
	var closed []coverage.Range
	for _, w := range s.windows {
		share := totals.Share{Window: w.Window, Shard: s.index, Commit: number, Peers: 1}
		if len(w.changed) > 0 {
			share.Totals, w.unsent = w.takeChanged(), true
			c.Changed, c.Journal = append(c.Changed, share), append(c.Journal, w.takeEntry())
		}
		switch {
		case w.End <= c.Progress.Closed:
			covered := s.close(w)
			if len(covered) == 0 && len(w.inherited) == 0 {
				continue
			}
			if w.makesHistory() {
				closed = append(closed, covered...)
			}
			share.Totals, share.Closing, share.Coverage = w.totals(), true, covered.Pack()
			c.Shares = append(c.Shares, share)
		case !s.finalOnly && w.End <= ended && w.unsent && number >= w.sent+w.wait:
			// A runner keeps every share of an accumulating window, so each wait is twice the last.
			share.Totals, w.unsent, w.sent, w.wait = w.totals(), false, number, max(1, 2*w.wait)
			c.Shares = append(c.Shares, share)
		}
	}
	s.history.add(coverage.Sum(closed))
	if number%historyEvery == 0 && c.Progress.Closed > s.historyAt {
		c.History, s.historyAt = new(s.history.pack()), c.Progress.Closed
	}
	return c
}
