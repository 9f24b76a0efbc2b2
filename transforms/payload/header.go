package payload

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/instant"
)

// header is the fields that give an unframed record what a frame has in its header. The methods that read them take
// the frame, or nil: on a topic of mixed formats a record may come in one, which then stands in for a missing field.
type header struct {
	source, epoch, seq, time field
	id                       []field
	joined                   jx.Writer
}

func (fs *fields) header(h feed.Header) header {
	named := header{source: fs.name(h.Source), epoch: fs.name(h.Epoch), seq: fs.name(h.Seq), time: fs.name(h.Time)}
	for _, name := range h.ID {
		named.id = append(named.id, fs.name(name))
	}
	return named
}

// Time returns the event time of an unframed record. The timestamp of its envelope, unless nil, stands in for a
// missing field of that name.
func (r *Reader) Time(f *frame.Frame, envelope []byte) (feed.Time, error) {
	if r.header.time.name == "" {
		return r.message.Timestamp, nil
	}
	text, err := r.required(r.header.time)
	switch missing := errors.Is(err, errMissing); {
	case missing && envelope != nil && r.header.time.name == "timestamp":
		text = envelope
	case missing && f != nil:
		return feed.Time(f.Time), nil
	case err != nil:
		return 0, err
	}
	t, err := instant.Parse(string(text), r.zone)
	if err != nil {
		return 0, fmt.Errorf("field %s is %w", r.header.time.name, err)
	}
	return feed.At(t), nil
}

// Seq returns the identity of an unframed record that has a seq. With no field for it, the source is 0.
func (r *Reader) Seq(f *frame.Frame) (source []byte, epoch uint32, seq uint64, err error) {
	h := &r.header
	if f != nil && r.text(h.seq) == nil {
		return strconv.AppendUint(nil, uint64(f.Source), 10), f.Epoch, f.Seq, nil
	}
	if source = soleSource; h.source.name != "" {
		source, err = r.required(h.source)
	}
	if err == nil && r.text(h.epoch) != nil {
		seq, err = r.whole(h.epoch, math.MaxUint32)
		epoch = uint32(seq)
	}
	if err == nil {
		seq, err = r.whole(h.seq, math.MaxUint64)
	}
	return source, epoch, seq, err
}

var soleSource = []byte("0")

// whole reads a whole number, which may be spelled 12.0 or 1.2e1.
func (r *Reader) whole(f field, most uint64) (uint64, error) {
	text, err := r.required(f)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(string(text), 10, 64)
	if err != nil {
		number, _ := decimal.Parse(text) // what is no number is null, and has no digits
		n, err = strconv.ParseUint(number.String(), 10, 64)
	}
	if err != nil || n > most {
		return 0, f.misread(text, fmt.Errorf("not a whole number from 0 to %d", most))
	}
	return n, nil
}

// ID returns the id of an unframed record. Several fields make a JSON list of strings.
func (r *Reader) ID() ([]byte, error) {
	h := &r.header
	if len(h.id) == 1 {
		return r.required(h.id[0])
	}
	h.joined.Reset()
	for i, f := range h.id {
		text, err := r.required(f)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			h.joined.ArrStart()
		} else {
			h.joined.Comma()
		}
		h.joined.ByteStr(text)
	}
	h.joined.ArrEnd()
	return h.joined.Buf, nil
}
