// Package decode turns messages into blocks: it finds the frames, fingerprints and checks them, reads their
// payloads, and sets aside those that are refused or plainly late. It keeps no state between fetches.
package decode

import (
	"context"
	"fmt"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/payload"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// Decoder decodes the fetches of one feed. It is not safe for concurrent use.
type Decoder struct {
	// Watch, unless nil, is shown each frame.
	Watch func(Seen)

	feed      feed.Feed
	calendar  *feed.Calendar
	formats   *format.Reader
	eras      []era
	versioned bool
	scanner   frame.Scanner
	senders   senders

	// The fetch in hand.
	ctx       context.Context
	err       error
	redo      topic.Redo
	out       *block.Builder
	spans     topic.Spans
	tallies   tallies
	watermark feed.Time

	// The frame in hand.
	message *topic.Message
	arrived feed.Time
	record  block.Record
	content *format.Content // nil until its payload has been opened
	unknown []string
	values  []decimal.Decimal
	version latest.Version
}

// era reads records under one of the feed's definitions.
type era struct {
	*payload.Reader
	since feed.Time
	// opaque is set if no payload need be opened.
	opaque bool
}

// New returns a decoder for f, which waits that long for a schema registry. It fails at a bad schema, rule or expression.
func New(f feed.Feed, p worker.Patience) (d *Decoder, err error) {
	d = &Decoder{feed: f}
	if d.calendar, err = feed.NewCalendar(f); err != nil {
		return nil, err
	}
	if d.formats, err = format.NewReader(f.Format, f.Registry, p); err != nil {
		return nil, fmt.Errorf("feed %s: %w", f.Name, err)
	}
	width, since := 0, feed.Earliest
	for _, e := range f.Eras() {
		reader, err := payload.NewReader(e.Definition, f.Checks)
		if err != nil {
			return nil, fmt.Errorf("feed %s: %w", f.Name, err)
		}
		d.eras = append(d.eras, era{reader, since, reader.Opaque() && f.Format.Name == ""})
		width, since, d.versioned = max(width, len(e.Measures)), e.Until, d.versioned || e.Latest.Key != ""
	}
	d.values, d.out = make([]decimal.Decimal, width), block.NewBuilder(width)
	return d, nil
}

// Fetch decodes a fetch that was read at now. The result shares no bytes with it. It fails only if a schema registry
// gives no answer.
func (d *Decoder) Fetch(ctx context.Context, in *topic.Fetch, now feed.Time) (block.Fetch, error) {
	d.begin(ctx, len(in.Messages))
	d.redo, d.watermark = in.Redo, in.Watermark
	for i := 0; i < len(in.Messages) && d.err == nil; i++ {
		m := &in.Messages[i]
		d.decode(m, topic.Position{Partition: in.Partition, Offset: m.Offset}, topic.Arrived(m.Timestamp, now))
	}
	out := block.Fetch{Extent: in.Extent, Watermark: d.watermark, Spans: d.spans.List, Tallies: d.tallies.done(), Block: d.out.Done()}
	if len(in.Messages) > 0 {
		out.Oldest, out.Newest = max(1, topic.Arrived(in.Messages[0].Timestamp, now)), max(1, d.arrived)
	}
	return out, d.err
}

// Again decodes asides afresh, as if each had arrived at its event time. It returns those that make a record, each
// beside that record in the block.
func (d *Decoder) Again(ctx context.Context, asides []*block.Aside) (passed []int, b *block.Block, err error) {
	d.begin(ctx, len(asides))
	for i := 0; i < len(asides) && d.err == nil; i++ {
		a := asides[i]
		d.decode(&topic.Message{Timestamp: a.Time, Value: a.Frame, Key: a.Key, Headers: a.Headers}, a.Position, a.Time)
		for len(passed) < len(d.out.Records) {
			passed = append(passed, i)
		}
	}
	return passed, d.out.Done(), d.err
}

func (d *Decoder) begin(ctx context.Context, messages int) {
	d.ctx, d.err, d.redo, d.watermark = ctx, nil, topic.Redo{}, feed.Earliest
	d.spans, d.tallies = topic.Spans{}, tallies{all: tally.Tallies{}}
	d.out.Restart(messages)
	d.senders.reset(&d.out.Senders)
}

// decode gives the verdict on each frame of a message.
func (d *Decoder) decode(m *topic.Message, at topic.Position, arrived feed.Time) {
	d.message, d.arrived = m, arrived
	d.record.Partition, d.record.Offset, d.record.Index, d.record.Timestamp = at.Partition, at.Offset, at.Index, m.Timestamp
	switch {
	case m.Refused != "":
		d.refuse(block.Oversize, m.Refused, nil)
	case m.Value == nil:
	case len(m.Value) == 0:
		d.refuse(block.Malformed, "the message is empty", nil)
	case !holdsFrames(&d.feed, m.Value):
		d.unframed(nil, m.Value, m.Value)
	default:
		s := &d.scanner
		for s.Reset(m.Value); s.Scan(); d.record.Index++ {
			switch {
			case s.Damage != 0:
				d.refuse(reasonOf(s.Damage), s.Damage.String(), s.Bytes)
			case d.feed.Unframed:
				d.unframed(&s.Frame, s.Frame.Payload, s.Bytes)
			default:
				d.framed(&s.Frame, s.Bytes)
			}
		}
	}
}

// holdsFrames reports whether a message is read as frames.
func holdsFrames(f *feed.Feed, value []byte) bool {
	return !f.Unframed || f.ReadsFrames() && frame.HasMagic(value)
}

func reasonOf(damage frame.Damage) block.Reason {
	switch damage {
	case frame.BadCRC:
		return block.CRC
	case frame.TooLong:
		return block.Oversize
	default:
		return block.Malformed
	}
}
