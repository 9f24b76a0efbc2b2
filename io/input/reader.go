// Package input reads files as a feed's messages: for send to write to the topic, and for a backfill to read in
// place of it.
package input

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/plumbline/plumbline/io/encode"
	"github.com/plumbline/plumbline/io/files"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Reader turns each row or frame of a file into a message. It is not safe for concurrent use.
type Reader struct {
	feed    feed.Feed
	options files.Options
	encoder *encode.Encoder
	sources
}

// NewReader returns a reader whose rows are written by an encoder.
func NewReader(f feed.Feed, c Columns, e *encode.Encoder) (*Reader, error) {
	options, err := c.options(f, e)
	return &Reader{feed: f, options: options, encoder: e, sources: sources{seen: map[string]bool{}}}, err
}

// Messages yields a file's messages from the start. The offset is the place in the file, from 1, and the timestamp is
// the event time, or feed.Earliest if there is none. It ends at the first error, which does not name the file.
func (r *Reader) Messages(file *files.File) iter.Seq2[topic.Message, error] {
	read := r.rows
	if file.IsFrames() {
		read = r.frames
	}
	return func(yield func(topic.Message, error) bool) {
		offset := int64(0)
		err := read(file, func(m topic.Message) bool {
			offset++
			m.Offset = offset
			return yield(m, nil)
		})
		if err != nil {
			yield(topic.Message{}, err)
		}
	}
}

// frames gives each stretch of damage a message too, so that it becomes a dead letter.
func (r *Reader) frames(file *files.File, yield func(topic.Message) bool) error {
	if !r.feed.ReadsFrames() {
		return fmt.Errorf("the file holds frames, which feed %s reads only with `framing: frames` or `format: auto`", r.feed.Name)
	}
	raw, err := file.Raw()
	if err != nil {
		return err
	}
	key := sourceKey(0)
	for s, err := range frame.All(raw) {
		if err != nil {
			return err
		}
		at := feed.Earliest
		if s.Damage == 0 {
			key, at = sourceKey(s.Frame.Source), feed.Time(s.Frame.Time)
		}
		if !yield(topic.Message{Timestamp: at, Key: key, Value: bytes.Clone(s.Bytes)}) {
			break
		}
	}
	return nil
}

func sourceKey(source uint32) []byte { return strconv.AppendUint(nil, uint64(source), 10) }

func (r *Reader) rows(file *files.File, yield func(topic.Message) bool) error {
	for row, err := range file.Rows(r.spelled(file)) {
		if err != nil {
			return err
		}
		m, err := r.message(row)
		if err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
		if !yield(m) {
			break
		}
	}
	return nil
}

// spelled finds the spelling of the time that a schema takes. A timestamp must get RFC 3339, since it would take Unix
// seconds for its own unit, and a plain integer refuses that.
func (r *Reader) spelled(file *files.File) files.Options {
	o := r.options
	if !r.encoder.Typed || o.Into.Time == "" {
		return o
	}
	try := func(times files.TimeSpelling) error {
		o.Times = times
		for row, err := range file.Rows(o) {
			if row.Excused {
				continue
			} else if err == nil {
				_, _, err = r.encoder.Payload(row.Payload)
			}
			return err
		}
		return nil
	}
	// If both fail, something else is wrong too, and the error that does not blame the time says what.
	blames := func(err error) bool { return err != nil && strings.Contains(err.Error(), o.Into.Time) }
	if text, number := try(files.RFC3339), try(files.Unix); text == nil || number != nil && !blames(text) {
		o.Times = files.RFC3339
	}
	return o
}

func (r *Reader) message(row files.Row) (m topic.Message, err error) {
	if r.options.Time == "" {
		row.Time = time.Now()
	}
	event := frame.Frame{Seq: row.Seq, Time: row.Time.UnixMilli()}
	if m = (topic.Message{Timestamp: feed.Time(event.Time), Key: row.Key}); row.Excused {
		m.Timestamp = feed.Earliest
	}
	if !r.feed.Unframed {
		if event.Source, err = r.number(row.Source); err != nil {
			return m, err
		}
		if m.Key == nil {
			m.Key = sourceKey(event.Source)
		}
	}
	event.Payload, m.Headers, err = r.encoder.Payload(row.Payload)
	m.Value = r.encoder.Seal(event)
	for name, value := range row.Headers.All() {
		m.Headers = m.Headers.With(string(name), value)
	}
	return m, err
}
