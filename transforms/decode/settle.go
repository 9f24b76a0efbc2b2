package decode

import (
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/tally"
)

// refuse settles bytes that are no frame.
func (d *Decoder) refuse(reason block.Reason, detail string, raw []byte) {
	d.record.Sender, d.record.Seq, d.record.Time, d.content = nobody, 0, 0, nil
	window, _ := d.calendar.Window(d.arrived)
	d.settle(verdict{reason, detail}, d.arrived, window, raw)
}

// settle judges the lateness of the frame in hand, which belongs to time at in a window, and accounts for it.
func (d *Decoder) settle(v verdict, at feed.Time, window feed.Window, raw []byte) {
	r := &d.record
	if v.reason == "" || v.reason == block.Filtered && at == r.Time {
		// A filtered record moves the watermark too, or a partition that has no others would hold every window open.
		d.watermark = max(d.watermark, d.feed.Watermark(r.Time, d.arrived))
		if v.reason == "" && window.End <= d.feed.Closed(d.watermark) {
			v.reason = block.Late
		}
	}
	if r.Offset >= d.redo.Offset || at >= d.redo.Since { // else it was accounted for before a rewind
		d.spans.Note(at, r.Partition, r.Offset)
		if d.content != nil {
			d.tallyFormat(v, window)
		}
		d.put(v, at, window, raw)
	}
	if d.Watch != nil {
		d.show(v)
	}
	d.unknown, d.version.Rank = nil, nil
}

func (d *Decoder) put(v verdict, at feed.Time, window feed.Window, raw []byte) {
	r := &d.record
	switch v.reason {
	case "":
		d.out.Records = append(d.out.Records, *r)
		if d.out.Values = append(d.out.Values, d.values...); d.versioned {
			d.out.Versions = append(d.out.Versions, d.keptVersion())
		}
	case block.Filtered:
		if d.tallies.of(window).Filtered++; r.Sender != nobody && d.feed.Identity() == feed.BySeq {
			d.tallies.pass(window, d.identity())
		}
	default:
		a := block.Aside{Reason: v.reason, Detail: v.detail, Position: r.Position(), Arrived: d.arrived, At: at, Identity: d.identity(), Time: r.Time}
		if keep(&a, raw, d.message); v.reason == block.Late && d.versioned {
			a.Version = new(d.keptVersion())
		}
		d.out.Asides = append(d.out.Asides, a)
	}
}

func (d *Decoder) keptVersion() latest.Version {
	if d.version.Rank == nil {
		return latest.Version{}
	}
	return d.version.Clone()
}

func (d *Decoder) identity() coverage.Identity {
	if d.record.Sender == nobody {
		return coverage.Identity{}
	}
	return d.out.Identity(&d.record)
}

func (d *Decoder) tallyFormat(v verdict, window feed.Window) {
	f := d.tallies.format(window, d.content.Format)
	if f.Frames++; v.reason == block.Payload {
		f.Failures++
	}
	for _, field := range d.content.Unknown {
		f.AddUnknown(field, 1)
	}
	for _, field := range d.unknown {
		f.AddUnknown(field, 1)
	}
}

// tallies gathers the tallies of a fetch, and keeps at hand the last that was asked for.
type tallies struct {
	all  tally.Tallies
	seqs map[feed.Time][]coverage.Range

	window  feed.Window
	tally   *tally.Tally
	name    string
	counted *tally.Format
}

func (t *tallies) of(w feed.Window) *tally.Tally {
	if w != t.window {
		t.window, t.tally, t.counted = w, t.all.Of(w.Start), nil
	}
	return t.tally
}

func (t *tallies) format(w feed.Window, name string) *tally.Format {
	if formats := t.of(w).Formats; t.counted == nil || name != t.name {
		t.name, t.counted = name, formats.Of(name)
	}
	return t.counted
}

func (t *tallies) pass(w feed.Window, id coverage.Identity) {
	if t.seqs == nil {
		t.seqs = map[feed.Time][]coverage.Range{}
	}
	t.seqs[w.Start] = append(t.seqs[w.Start], id.Range())
}

func (t *tallies) done() tally.Tallies {
	for start, ranges := range t.seqs {
		t.all[start].Seqs = coverage.Sum(ranges).Pack()
	}
	return t.all
}
