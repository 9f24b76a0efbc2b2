// Package decode turns messages into blocks: it finds the frames, fingerprints and checks them, reads their
// payloads, and sets aside those that are refused or plainly late. It keeps no state between fetches.
package decode

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/payload"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Decoder decodes the fetches of one feed. It is not safe for concurrent use.
type Decoder struct {
	feed     feed.Feed
	calendar *feed.Calendar
	readers  []*payload.Reader // one for each era
	values   []decimal.Decimal
	scanner  frame.Scanner
	senders  map[uint64]int32   // source and epoch, to the sender's index in out
	recent   [4096]recentSender // in front of the map, which would take a twentieth of the time
	fetches  uint32
	groups   []lastGroup // by sender

	// The fetch in hand.
	in        *topic.Fetch
	out       *block.Builder
	spans     topic.Spans
	watermark feed.Time
	arrived   feed.Time
	record    block.Record
}

type recentSender struct {
	key   uint64
	fetch uint32
	index int32
}

// lastGroup is the group of a sender's last record. With an opaque payload, that of its next is the same.
type lastGroup struct {
	reader *payload.Reader
	index  int32
}

// New returns a decoder for f.
func New(f feed.Feed) (*Decoder, error) {
	calendar, err := feed.NewCalendar(f)
	d := &Decoder{feed: f, calendar: calendar, senders: map[uint64]int32{}}
	width := 0
	for _, era := range f.Eras() {
		d.readers = append(d.readers, payload.NewReader(era.Definition))
		width = max(width, len(era.Measures))
	}
	d.values = make([]decimal.Decimal, width)
	return d, err
}

// Fetch decodes a fetch that was read at now. The result shares no bytes with it.
func (d *Decoder) Fetch(in *topic.Fetch, now feed.Time) block.Fetch {
	clear(d.senders)
	d.fetches++
	d.in, d.out, d.spans, d.watermark = in, block.NewBuilder(len(d.values)), topic.Spans{}, in.Watermark
	d.out.Records = block.NewRecords(len(in.Messages))
	d.out.Values = block.NewValues(len(in.Messages) * len(d.values))
	for i := range in.Messages {
		d.message(&in.Messages[i], now)
	}
	out := block.Fetch{Extent: in.Extent, Watermark: d.watermark, Spans: d.spans.List, Block: d.out.Done()}
	if len(in.Messages) > 0 {
		out.Oldest, out.Newest = max(1, topic.Arrived(in.Messages[0].Timestamp, now)), max(1, d.arrived)
	}
	return out
}

func (d *Decoder) message(m *topic.Message, now feed.Time) {
	d.arrived = topic.Arrived(m.Timestamp, now)
	d.record = block.Record{Partition: d.in.Partition, Offset: m.Offset, Timestamp: m.Timestamp}
	switch {
	case m.Refused != "":
		d.damaged(block.Oversize, m.Refused, nil)
	case m.Value != nil && len(m.Value) == 0:
		d.damaged(block.Malformed, "the message is empty", nil)
	}
	s := &d.scanner
	for s.Reset(m.Value); s.Scan(); d.record.Index++ {
		switch s.Damage {
		case 0:
			d.frame(&s.Frame, s.Bytes)
		case frame.BadCRC:
			d.damaged(block.CRC, s.Damage.String(), s.Bytes)
		case frame.TooLong:
			d.damaged(block.Oversize, s.Damage.String(), s.Bytes)
		default:
			d.damaged(block.Malformed, s.Damage.String(), s.Bytes)
		}
	}
}

// frame gives the verdict on a frame whose CRC holds: checks first, then lateness.
func (d *Decoder) frame(f *frame.Frame, raw []byte) {
	r := &d.record
	r.Sender, r.Seq, r.Time = d.sender(f), f.Seq, feed.Time(f.Time)
	at := r.Time
	reason, detail := d.checkTime()
	if reason != "" {
		at = d.arrived
	}
	window, era := d.calendar.Window(at)
	var intact bool
	r.Fingerprint, intact = f.Fingerprint(d.readers[era].Fingerprint)
	switch {
	case len(raw) > d.feed.MaxFrame:
		reason, detail = block.Oversize, fmt.Sprintf("%d bytes, and max_frame is %d", len(raw), d.feed.MaxFrame)
	case !intact:
		reason, detail = block.Fingerprint, "the payload does not have the sender's "+f.Algorithm.String()+" fingerprint"
	case reason == "":
		reason, detail = d.readPayload(f, era)
	}
	if reason == "" {
		d.watermark = max(d.watermark, d.feed.Watermark(r.Time, d.arrived))
		if window.End <= d.feed.Closed(d.watermark) {
			reason = block.Late
		}
	}
	switch {
	case !d.claim(at):
	case reason == "":
		d.out.Records = append(d.out.Records, *r)
		d.out.Values = append(d.out.Values, d.values...)
	default:
		aside := d.out.SetAside(r, d.arrived, reason, detail)
		aside.At, aside.Frame = at, bytes.Clone(raw)
		d.out.Asides = append(d.out.Asides, aside)
	}
}

func (d *Decoder) checkTime() (block.Reason, string) {
	switch t := d.record.Time; {
	case t < d.feed.MinTime:
		return block.TooOld, fmt.Sprintf("the event time %s is before min_time, %s", t, d.feed.MinTime)
	case t > d.arrived.Add(d.feed.MaxFuture):
		return block.Future, fmt.Sprintf("the event time %s is over %s past the arrival time", t, d.feed.MaxFuture)
	default:
		return "", ""
	}
}

func (d *Decoder) readPayload(f *frame.Frame, era int) (block.Reason, string) {
	r, reader := &d.record, d.readers[era]
	known := &d.groups[r.Sender]
	if known.reader != reader || !reader.Opaque() {
		group, err := reader.Read(d.out.Senders[r.Sender].Source, f.Payload, d.values)
		if err != nil {
			return block.Payload, err.Error()
		}
		known.reader, known.index = reader, d.out.Group(group)
	}
	r.Group = known.index
	return "", ""
}

func (d *Decoder) sender(f *frame.Frame) int32 {
	key := uint64(f.Source)<<32 | uint64(f.Epoch)
	recent := &d.recent[f.Source%uint32(len(d.recent))]
	if recent.key == key && recent.fetch == d.fetches {
		return recent.index
	}
	i, known := d.senders[key]
	if !known {
		i = int32(len(d.out.Senders))
		d.senders[key], d.groups = i, append(d.groups[:i], lastGroup{})
		d.out.Senders = append(d.out.Senders, coverage.Sender{Source: strconv.FormatUint(uint64(f.Source), 10), Epoch: f.Epoch})
	}
	*recent = recentSender{key, d.fetches, i}
	return i
}

func (d *Decoder) damaged(reason block.Reason, detail string, raw []byte) {
	if d.claim(d.arrived) {
		d.out.Asides = append(d.out.Asides, block.Aside{
			Reason: reason, Detail: detail, Position: d.record.Position(),
			Arrived: d.arrived, At: d.arrived, Frame: append([]byte{}, raw...),
		})
	}
}

// claim notes that the frame in hand belongs to time at. It reports false for a frame that was accounted for
// before a rewind.
func (d *Decoder) claim(at feed.Time) bool {
	if d.record.Offset < d.in.Redo.Offset && at < d.in.Redo.Since {
		return false
	}
	d.spans.Note(at, d.in.Partition, d.record.Offset)
	return true
}
