// Package encode writes an event as a feed's producers would: in one of its formats, and in a frame if it has those.
package encode

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
)

// frameOverhead is more than a frame adds to a payload.
const frameOverhead = 128

// Encoder writes messages in one way. It is not safe for concurrent use.
type Encoder struct {
	// Framed is set if each message is a frame.
	Framed bool
	// Typed is set if a schema gives each field a type.
	Typed   bool
	writer  *format.Writer // nil for JSON as it is
	headers topic.Headers
}

// New returns an encoder to a format, which the feed must be able to read. Empty means the feed's own, and JSON if
// that is auto. Binary means frames of JSON.
func New(ctx context.Context, f feed.Feed, as string) (e *Encoder, err error) {
	own := cmp.Or(f.Format.Name, feed.JSON)
	if as == "" && own == feed.Auto {
		as = feed.JSON
	}
	as = cmp.Or(as, own)
	switch {
	case as == own, own == feed.Auto:
	case !f.Unframed && own == feed.JSON && as == feed.Binary:
	default:
		return nil, fmt.Errorf("feed %s reads %s, and not %s: leave --as out, or give the feed `format: auto`", f.Name, own, as)
	}
	e = &Encoder{Framed: !f.Unframed || as == feed.Binary, Typed: as == feed.Avro || as == feed.Protobuf}
	if as != feed.Binary && own != feed.JSON {
		e.writer, err = format.NewWriter(ctx, as, f)
	}
	return e, err
}

// Rows returns an encoder for messages that never reach a topic. They stay JSON, whatever the feed's format is.
func Rows(f feed.Feed) *Encoder { return &Encoder{Framed: !f.Unframed, headers: format.RowHeaders} }

// Payload returns a JSON object in the encoder's format, valid until the next call, and the headers that say which
// format that is.
func (e *Encoder) Payload(object []byte) (payload []byte, headers topic.Headers, err error) {
	if payload, headers = object, e.headers; e.writer != nil {
		payload, headers, err = e.writer.Write(object)
	}
	if err == nil && len(payload)+frameOverhead > frame.MaxSize {
		err = errors.New("the row does not fit in a message of 16MiB")
	}
	return payload, headers, err
}

// Seal returns the value of the message for an event whose payload is in the encoder's format. The caller may keep it.
func (e *Encoder) Seal(event frame.Frame) []byte {
	if e.Framed {
		return event.Append(make([]byte, 0, len(event.Payload)+40))
	}
	return append([]byte{}, event.Payload...) // never nil, which would be a tombstone
}
