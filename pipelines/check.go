package pipelines

import (
	"bytes"
	"context"
	"slices"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/watermark"
	"github.com/plumbline/plumbline/transforms/worker"
)

// Check shows each frame of a sample with the verdict that the stream would give it, if the sample were the whole
// topic, and returns their counts. The reason of an accepted record is empty. Nothing is stored.
func Check(ctx context.Context, f feed.Feed, sample *kafka.Sample, show func(decode.Seen) error) (counts block.Counts, err error) {
	decoder, err := decode.New(f, worker.Brief)
	if err != nil {
		return counts, err
	}
	t, err := newTrial(f, sample.Partitions)
	if err != nil {
		return counts, err
	}
	var frames []decode.Seen
	decoder.Watch = func(s decode.Seen) {
		s.JSON, s.Values = bytes.Clone(s.JSON), slices.Clone(s.Values)
		frames = append(frames, s)
	}
	for _, m := range sample.Messages {
		frames = frames[:0]
		at := &t.partitions[m.Partition]
		decoded, err := decoder.Fetch(ctx, &topic.Fetch{Extent: at.Extent, Watermark: at.Watermark, Messages: []topic.Message{m.Message}}, t.tick.Now)
		if err != nil {
			return counts, err
		}
		records := 0
		for _, s := range frames {
			if s.Reason == "" {
				s.Reason, s.Detail = t.judge(*at, decoded.Block, records)
				records++
			}
			if counts = counts.Plus(countOf(s.Reason)); err == nil {
				err = show(s)
			}
		}
		if at.Watermark = decoded.Watermark; err != nil {
			return counts, err
		}
	}
	return counts, nil
}

// trial is a ledger that commits after each record, since a commit tells only counts.
type trial struct {
	shard      *ledger.Shard
	partitions []block.Fetch
	tick       topic.Tick
	duplicates int64
}

func newTrial(f feed.Feed, partitions int) (t *trial, err error) {
	t = &trial{tick: topic.Tick{Now: feed.Now()}}
	progress := watermark.Progress{Closed: feed.Earliest}
	for i := range partitions { // each has a backlog, so none is idle
		t.partitions = append(t.partitions, block.Fetch{Extent: topic.Extent{Partition: int32(i), End: 1}, Watermark: feed.Earliest})
		progress.Partitions = append(progress.Partitions, watermark.Partition{End: 1, Watermark: feed.Earliest})
	}
	f.Shards = 1
	t.shard, err = ledger.NewShard(f, 0, progress)
	return t, err
}

// judge gives the verdict on the record at index i of b.
func (t *trial) judge(at block.Fetch, b *block.Block, i int) (block.Reason, string) {
	at.Block = &block.Block{Senders: b.Senders, Groups: b.Groups, Records: b.Records[i : i+1], Values: b.ValuesOf(i), Width: b.Width}
	t.tick.Commit++
	commit, before := t.shard.Apply(&block.Poll{Tick: t.tick, Fetches: []block.Fetch{at}}), t.duplicates
	switch t.duplicates = commit.Counts.Duplicates; {
	case t.duplicates > before:
		return block.Duplicate, ""
	case len(commit.Asides) > 0:
		return commit.Asides[0].Reason, commit.Asides[0].Detail
	default:
		return "", ""
	}
}

func countOf(reason block.Reason) block.Counts {
	switch reason {
	case "":
		return block.Counts{Accepted: 1}
	case block.Duplicate:
		return block.Counts{Duplicates: 1}
	case block.Late:
		return block.Counts{Late: 1}
	case block.Filtered:
		return block.Counts{Filtered: 1}
	default:
		return block.Counts{DeadLetters: 1}
	}
}
