package pipelines

import (
	"cmp"
	"context"
	"fmt"

	"github.com/plumbline/plumbline/io/encode"
	"github.com/plumbline/plumbline/io/files"
	"github.com/plumbline/plumbline/io/input"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// SendOptions are the choices in sending a file.
type SendOptions struct {
	input.Columns
	// As is the format of the messages, as encode.New takes it.
	As string
	// Partitions is for a topic that has to be made.
	Partitions int
}

// Sent is what was sent, and what the stream will make of it.
type Sent struct {
	Frames int64
	// Asides counts the frames that will be late or refused. Conflicts are not foreseen.
	Asides map[block.Reason]int64
	// First holds the first such frame for each reason. Its offset is its place in the file, from 1.
	First map[block.Reason]block.Aside
	// Unforeseen, unless nil, is why the forecast stopped short.
	Unforeseen error
}

// Send writes each row or frame of a file to a feed's topic. Those with one key keep their order. It encodes the whole
// file first, so a bad row stops it before anything is sent.
func (p *Project) Send(ctx context.Context, f Feed, file *files.File, o SendOptions) (*Sent, error) {
	reader, err := newReader(ctx, f, file, o)
	if err != nil {
		return nil, err
	}
	largest := 0
	for m, err := range reader.Messages(file) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		largest = max(largest, outgoing(m, 1).Size())
	}
	if err := reader.Number(ctx, p.Store); err != nil {
		return nil, err
	}
	partitions, err := p.Kafka.EnsureRoom(ctx, f.Topic, o.Partitions, largest+keyBytes)
	if err != nil {
		return nil, err
	}
	forecast, err := p.newForecast(ctx, f, partitions)
	if err != nil {
		return nil, err
	}
	out := p.Kafka.NewWriter(f.Topic)
	for m, err := range reader.Messages(file) {
		if err == nil {
			message := outgoing(m, partitions)
			forecast.add(ctx, message)
			err = out.Add(ctx, message)
		}
		if err != nil {
			return nil, err
		}
	}
	return forecast.done(ctx), out.Flush(ctx)
}

// keyBytes is the most that a key grows by when its source gets a number.
const keyBytes = 9

func newReader(ctx context.Context, f Feed, file *files.File, o SendOptions) (*input.Reader, error) {
	encoder, err := encode.Rows(f.Feed), error(nil)
	switch {
	case !file.IsFrames():
		encoder, err = encode.New(ctx, f.Feed, o.As)
	case o.As != "" && o.As != feed.Binary:
		err = fmt.Errorf("the file holds frames, which are sent as they are and not as %s", o.As)
	}
	if err != nil {
		return nil, err
	}
	return input.NewReader(f.Feed, o.Columns, encoder)
}

// outgoing places a message by its key, and spreads those that have none.
func outgoing(m topic.Message, partitions int) kafka.Message {
	out := kafka.Message{Partition: int(m.Offset-1) % partitions, Key: m.Key, Value: m.Value, Headers: m.Headers}
	if m.Key != nil {
		out.Partition = kafka.PartitionOf(m.Key, partitions)
	}
	return out
}
