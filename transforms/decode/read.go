package decode

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/frame"
)

// verdict is why a frame is no record. The zero value means that it is one so far.
type verdict struct {
	reason block.Reason
	detail string
}

func because(reason block.Reason, err error) verdict {
	if err == nil {
		return verdict{}
	}
	return verdict{reason, err.Error()}
}

// framed reads a frame whose CRC holds.
func (d *Decoder) framed(f *frame.Frame, raw []byte) {
	r := &d.record
	r.Sender, r.Seq, r.Time, d.content = d.senders.byNumber(f.Source, f.Epoch), f.Seq, feed.Time(f.Time), nil
	at, v := d.place()
	window, i := d.calendar.Window(at)
	e := &d.eras[i]
	var intact bool
	switch r.Fingerprint, intact = f.Fingerprint(e.Fingerprint); {
	case len(raw) > d.feed.MaxFrame:
		v = d.oversize(raw)
	case !intact:
		v = notTheSenders(f)
	case v.reason != "":
	case e.opaque:
		v = d.group(e)
	default:
		if v = d.open(e, f, f.Payload); v.reason == "" {
			v = d.read(e, verdict{})
		}
	}
	d.settle(v, at, window, raw)
}

// unframed reads a record whose identity and time are in its fields. If it came in a frame, that is f.
func (d *Decoder) unframed(f *frame.Frame, payload, raw []byte) {
	r, newest := &d.record, &d.eras[len(d.eras)-1]
	r.Sender, r.Seq, r.Time, d.content = nobody, 0, 0, nil
	var v verdict
	switch {
	case len(raw) > d.feed.MaxFrame:
		v = d.oversize(raw)
	case f != nil && !f.Intact():
		v = notTheSenders(f)
	default:
		v = d.open(newest, f, payload)
	}
	at, fault := d.arrived, verdict{}
	if v.reason == "" {
		at, fault = d.identify(newest, f)
	}
	window, i := d.calendar.Window(at)
	e := &d.eras[i]
	if v.reason == "" && e != newest {
		v = d.open(e, f, payload)
	}
	if v.reason == "" {
		if d.content != nil {
			payload = d.content.Payload
		}
		r.Fingerprint = e.Fingerprint.Short(payload)
		v = d.read(e, fault)
	}
	d.settle(v, at, window, raw)
}

func (d *Decoder) oversize(raw []byte) verdict {
	return verdict{block.Oversize, fmt.Sprintf("%d bytes, and max_frame is %d", len(raw), d.feed.MaxFrame)}
}

func notTheSenders(f *frame.Frame) verdict {
	return verdict{block.Fingerprint, "the payload does not have the sender's " + f.Algorithm.String() + " fingerprint"}
}

// place checks the event time, and returns the time that the frame belongs to.
func (d *Decoder) place() (feed.Time, verdict) {
	switch t := d.record.Time; {
	case t < d.feed.MinTime:
		return d.arrived, verdict{block.TooOld, fmt.Sprintf("the event time %s is before min_time, %s", t, d.feed.MinTime)}
	case t > d.arrived.Add(d.feed.MaxFuture):
		return d.arrived, verdict{block.Future, fmt.Sprintf("the event time %s is over %s past the arrival time", t, d.feed.MaxFuture)}
	default:
		return t, verdict{}
	}
}

// open turns a payload into JSON, if the feed looks into it, and loads the era's reader.
func (d *Decoder) open(e *era, f *frame.Frame, payload []byte) verdict {
	if !e.WantsJSON() && d.feed.Format.Name == "" {
		return because(block.Payload, e.Load(nil, d.message))
	}
	var err error
	if d.content, err = d.formats.Read(d.ctx, payload, d.message.Headers); err != nil {
		if errors.Is(err, format.ErrRegistry) {
			d.err = err
		}
		return because(block.Payload, err)
	}
	if f != nil && d.content.JSON == nil && e.WantsJSON() { // frames are the binary format, and hold JSON
		d.content.JSON = payload
	}
	if err := e.Load(d.content.JSON, d.message); err != nil {
		return because(block.Payload, d.formats.Explain(err, payload, d.message.Headers))
	}
	return verdict{}
}

// identify reads the identity and time of an unframed record. It returns the time that the record belongs to.
func (d *Decoder) identify(e *era, f *frame.Frame) (at feed.Time, v verdict) {
	r := &d.record
	var stamped []byte
	if d.content != nil {
		stamped = d.content.Timestamp
	}
	t, err := e.Time(f, stamped)
	if err != nil {
		return d.arrived, because(block.Payload, err)
	}
	r.Time = t
	at, v = d.place()
	var source []byte
	var epoch uint32
	switch e.Identity() {
	case feed.BySeq:
		if source, epoch, r.Seq, err = e.Seq(f); err == nil {
			r.Sender = d.senders.byName(source, epoch)
		}
	case feed.ByID:
		if source, err = e.ID(); err == nil {
			r.Sender = d.senders.add(string(source), 0)
		}
	case feed.ByPosition:
		r.Sender, r.Seq = d.senders.byNumber(uint32(r.Partition), uint32(r.Index)), uint64(r.Offset)
	}
	return at, cmp.Or(v, because(block.Payload, err))
}

// read goes on with a payload that is open. A fault in its identity or time counts only if it is not filtered, since
// a topic may hold other kinds of message, such as heartbeats.
func (d *Decoder) read(e *era, fault verdict) verdict {
	filtered, err := e.Filtered()
	switch {
	case filtered:
		return verdict{reason: block.Filtered}
	case fault.reason != "":
		return fault
	case err == nil:
		d.unknown, err = e.Check()
	}
	if err != nil {
		return because(block.Rule, err)
	}
	r := &d.record
	if err = e.Values(d.values); err == nil && d.versioned {
		d.version, err = e.Version(r.Time, r.Fingerprint)
		d.version.Since, d.version.Time, d.version.Position = max(e.since, d.calendar.DayOfWindow().Start), r.Time, r.Position()
	}
	if err != nil {
		return because(block.Payload, err)
	}
	return d.group(e)
}

func (d *Decoder) group(e *era) verdict {
	r := &d.record
	known := &d.senders.groups[r.Sender]
	if known.era != e || !e.opaque {
		group, err := e.Group(d.out.Senders[r.Sender].Source)
		if err != nil {
			return because(block.Payload, err)
		}
		known.era, known.index = e, d.out.Group(group)
	}
	r.Group = known.index
	return verdict{}
}
