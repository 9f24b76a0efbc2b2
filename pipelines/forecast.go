package pipelines

import (
	"context"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// forecastBytes is how much of a partition is judged at once.
const forecastBytes = 256 << 10

// forecast runs messages through the stream's own decoder, from the stream's last commit, to see what it will set aside.
type forecast struct {
	Sent
	decoder *decode.Decoder
	pending []topic.Fetch // by partition
	bytes   []int
}

func (p *Project) newForecast(ctx context.Context, f Feed, partitions int) (*forecast, error) {
	state, err := p.State(ctx, f.Name)
	if err != nil {
		return nil, err
	}
	c := &forecast{
		Sent:    Sent{Asides: map[block.Reason]int64{}, First: map[block.Reason]block.Aside{}},
		pending: make([]topic.Fetch, partitions), bytes: make([]int, partitions),
	}
	for i := range c.pending {
		if c.pending[i].Watermark = feed.Earliest; i < len(state.Progress.Partitions) {
			c.pending[i].Watermark = max(state.Progress.Partitions[i].Watermark, state.Progress.Closed.Add(f.AllowedLateness))
		}
	}
	c.decoder, err = decode.New(f.Feed, worker.Brief)
	return c, err
}

func (c *forecast) add(ctx context.Context, m kafka.Message) {
	c.Frames++
	pending := &c.pending[m.Partition]
	pending.Messages = append(pending.Messages, topic.Message{Offset: c.Frames, Timestamp: feed.Now(), Value: m.Value, Key: m.Key, Headers: m.Headers})
	if c.bytes[m.Partition] += m.Size(); c.bytes[m.Partition] > forecastBytes {
		c.judge(ctx, m.Partition)
	}
}

func (c *forecast) judge(ctx context.Context, partition int) {
	var judged block.Fetch
	if c.Unforeseen == nil { // to stop the sending would leave a file half sent
		judged, c.Unforeseen = c.decoder.Fetch(ctx, &c.pending[partition], feed.Now())
	}
	c.pending[partition], c.bytes[partition] = topic.Fetch{Watermark: judged.Watermark}, 0
	if c.Unforeseen != nil {
		return
	}
	for _, a := range judged.Block.Asides {
		if c.Asides[a.Reason]++; c.Asides[a.Reason] == 1 || a.Offset < c.First[a.Reason].Offset {
			c.First[a.Reason] = a
		}
	}
}

func (c *forecast) done(ctx context.Context) *Sent {
	for partition := range c.pending {
		c.judge(ctx, partition)
	}
	return &c.Sent
}
