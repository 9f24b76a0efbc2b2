package kafka

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/watermark"
)

const (
	// A commit of a backlog ends after commitTime, or once it has read its budget: at most commitBytes, and about
	// asideBytes of late records and dead letters, whose bytes cross the shuffle.
	commitTime  = time.Second
	commitBytes = 512 << 20
	asideBytes  = 8 << 20
	// maxLead is how far a partition may run ahead, in event time, of one that has a backlog. Every window between
	// the two stays open, and so in memory.
	maxLead = 30 * time.Second
	// shortestStall is the least pause between polls that counts as an outage though no poll failed.
	shortestStall = 5 * time.Second
)

// reader polls a topic for the endless source.
type reader struct {
	source *Source
	client *Client
	// budget is the bytes of the next commit, and counts what was stored when it was set.
	budget int
	counts block.Counts
}

// plan sets the budget by the share of frames that the last commits set aside. It grows only by steps.
func (r *reader) plan(stored block.Counts) {
	frames := stored.Frames() - r.counts.Frames()
	asides := stored.Late + stored.DeadLetters - r.counts.Late - r.counts.DeadLetters
	if r.counts, r.budget = stored, max(r.budget, asideBytes); frames > 0 {
		r.budget = int(min(commitBytes, 4*int64(r.budget), asideBytes*frames/max(1, asides)))
	}
}

// step is a poll, and the cursor after it.
type step struct {
	haul  *haul
	tick  topic.Tick
	asked feed.Time
	next  cursor
}

// readCommit hands on the polls of one commit, until hand refuses one. It reports whether a backlog is left.
func (r *reader) readCommit(ctx context.Context, c cursor, stored *watermark.Progress, hand func(cursor, *topic.Poll) bool) (more bool, err error) {
	var last *step
	from := c.Next
	for s, failed := range ahead(r.steps(ctx, c, stored)) {
		if err = failed; err != nil {
			break
		}
		if last, c = s, s.next; !hand(c, s.haul.poll(s.tick)) {
			return true, nil
		}
		s.haul.release()
	}
	var commit *topic.Poll
	if c.Broken = err != nil; last != nil {
		for i := range c.Next {
			more = more || c.hasBacklog(i)
		}
		more = more && !slices.Equal(from, c.Next) // a broker that sends nothing is not asked again at once
		// A partition was idle as of the moment before it was asked, however long the reply took.
		commit = &topic.Poll{Tick: topic.Tick{Number: c.Poll, Now: last.asked, Commit: c.Commit + 1, More: more}}
		c.Poll, c.Commit, c.Owed = c.Poll+1, c.Commit+1, more
	}
	hand(c, commit)
	return more, err
}

// steps polls until the commit is full, or there is nothing more to read.
func (r *reader) steps(ctx context.Context, c cursor, stored *watermark.Progress) iter.Seq2[*step, error] {
	return func(yield func(*step, error) bool) {
		l, err := r.client.layoutOf(ctx, r.source.Feed.Topic, r.source.From.TopicID)
		if err != nil {
			yield(nil, err)
			return
		}
		started, bytes, limit := time.Now(), 0, int32(partitionBytes)
		if c.Poll == 0 {
			// The SDK encodes the elements of a stage's first bundle to see their size, even between fused DoFns.
			bytes, limit = r.budget-1, 1
		}
		for more := true; more && bytes < r.budget && time.Since(started) < commitTime; {
			c = c.clone()
			for len(c.Next) < len(l.leaders) { // a new partition is read from its first offset
				c.Next, c.Stable = append(c.Next, 0), append(c.Stable, 0)
			}
			s := &step{asked: feed.Now()}
			if s.haul, err = r.client.fetch(ctx, l, rotate(wants(c, stored), c.Poll), limit); err != nil {
				yield(nil, err)
				return
			}
			s.tick = topic.Tick{Number: c.Poll, Now: feed.Now()}
			if gap := s.tick.Now.Sub(c.Polled); c.Polled != 0 && (c.Broken || gap > max(r.source.Feed.IdleAfter, shortestStall)) {
				s.tick.Outage = gap
			}
			moved, backlog := false, false
			for _, part := range s.haul.parts {
				i := int(part.Partition)
				moved, backlog, bytes = moved || part.Next > c.Next[i], backlog || part.Next < part.stable, bytes+part.bytes
				c.Next[i], c.Stable[i] = part.Next, part.stable
				if i < len(stored.Partitions) {
					part.Watermark = stored.Partitions[i].Watermark
				}
				if i < len(r.source.From.Redo) {
					part.Redo = r.source.From.Redo[i]
				}
			}
			c.Poll, c.Polled, c.Broken = c.Poll+1, s.tick.Now, false
			if more, s.next = moved && backlog, c; !yield(s, nil) {
				return
			}
		}
	}
}

// wants lists the partitions to poll: all but those with a backlog that are far ahead of another with one.
func wants(c cursor, stored *watermark.Progress) (all []want) {
	slowest := feed.Latest
	for i, p := range stored.Partitions {
		if c.hasBacklog(i) {
			slowest = min(slowest, p.Watermark)
		}
	}
	for i, next := range c.Next {
		if i >= len(stored.Partitions) || !c.hasBacklog(i) || stored.Partitions[i].Watermark <= slowest.Add(maxLead) {
			all = append(all, want{int32(i), next})
		}
	}
	return all
}

// diagnose names the partition and the offsets behind an error that says that something is gone. If the log holds
// every offset after all, as it may during a change of leader, it returns the error as it was.
func (r *reader) diagnose(ctx context.Context, c cursor, gone error) error {
	log, err := r.client.Log(ctx, r.source.Feed.Topic)
	if err != nil {
		return err
	}
	for i, b := range log.Partitions[:min(len(log.Partitions), len(c.Next))] {
		if replaced := log.ID != r.source.From.TopicID; replaced || c.Next[i] < b.Start || c.Next[i] > b.End {
			return &lambda.Loss{Topic: r.source.Feed.Topic, Partition: int32(i), Next: c.Next[i], Bounds: b, Replaced: replaced}
		}
	}
	return gone
}
