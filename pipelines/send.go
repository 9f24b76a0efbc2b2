package pipelines

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/plumbline/plumbline/io/files"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/frame"
)

// frameOverhead is more than a frame, its key and its Kafka batch add to a payload.
const frameOverhead = 256

// SendOptions are the choices in sending a file.
type SendOptions struct {
	// Rows says which columns are which. The feed supplies its fields and its zone.
	Rows files.Options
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
}

// Send writes each row or frame of a file to a feed's topic, in order and keyed by source. It reads the whole file
// first, so a bad row stops it before anything is sent.
func (p *Project) Send(ctx context.Context, f Feed, file *files.File, o SendOptions) (*Sent, error) {
	calendar, err := f.Calendar()
	if err != nil {
		return nil, err
	}
	o.Rows.Fields, o.Rows.Numbers, o.Rows.Zone = f.Fields(), f.Measured(), calendar.Zone()
	messages, largest := frameMessages(file), 0
	if file.IsFrames() {
		for m, err := range messages {
			if largest = max(largest, len(m.Value)); err != nil {
				return nil, err
			}
		}
	} else if messages, largest, err = p.rowMessages(ctx, f, file, o.Rows); err != nil {
		return nil, err
	}
	partitions, err := p.Kafka.Ensure(ctx, f.Topic, o.Partitions)
	if err != nil {
		return nil, err
	}
	// Without the right to see the topic's settings, the broker's own refusal has to do.
	if settings, err := p.Kafka.Settings(ctx, f.Topic); err == nil && settings.MaxMessage > 0 && largest+frameOverhead > settings.MaxMessage {
		return nil, fmt.Errorf("a frame takes %d bytes, and max.message.bytes of topic %s is %d; nothing was sent", largest, f.Topic, settings.MaxMessage)
	}
	forecast, err := p.newForecast(ctx, f, partitions)
	if err != nil {
		return nil, err
	}
	out := p.Kafka.NewWriter(f.Topic)
	for m, err := range messages {
		if err == nil {
			m.Partition = kafka.PartitionOf(m.Key, partitions)
			forecast.add(m)
			err = out.Add(ctx, m)
		}
		if err != nil {
			return nil, err
		}
	}
	return forecast.done(), out.Flush(ctx)
}

// frameMessages gives each frame a message, and each stretch of damage too, so that it becomes a dead letter.
func frameMessages(file *files.File) iter.Seq2[kafka.Message, error] {
	return func(yield func(kafka.Message, error) bool) {
		raw, err := file.Raw()
		if err != nil {
			yield(kafka.Message{}, err)
			return
		}
		key := []byte("0")
		for s, err := range frame.All(raw) {
			if err != nil {
				yield(kafka.Message{}, err)
				return
			}
			if s.Damage == 0 {
				key = sourceKey(s.Frame.Source)
			}
			if !yield(kafka.Message{Key: key, Value: bytes.Clone(s.Bytes)}, nil) {
				return
			}
		}
	}
}

func sourceKey(source uint32) []byte { return strconv.AppendUint(nil, uint64(source), 10) }

// rowMessages checks every row and numbers the sources. It returns the rows as frames, and the size of the largest.
func (p *Project) rowMessages(ctx context.Context, f Feed, file *files.File, o files.Options) (iter.Seq2[kafka.Message, error], int, error) {
	sources, largest := map[string]bool{}, 0
	for row, err := range file.Rows(o) {
		if err != nil {
			return nil, 0, err
		}
		if len(row.Payload)+frameOverhead > frame.MaxSize {
			return nil, 0, fmt.Errorf("line %d: the row does not fit in a frame of 16MiB", row.Line)
		}
		sources[row.Source], largest = true, max(largest, len(row.Payload))
	}
	numbers, err := p.Store.Number(ctx, f.Name, slices.Sorted(maps.Keys(sources)))
	return func(yield func(kafka.Message, error) bool) {
		for row, err := range file.Rows(o) {
			one := frame.Frame{Source: numbers[row.Source], Seq: row.Seq, Time: row.Time.UnixMilli(), Payload: row.Payload}
			if !yield(kafka.Message{Key: sourceKey(one.Source), Value: one.Append(nil)}, err) {
				return
			}
		}
	}, largest, err
}
