package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Writable lists what a Writer can write.
var Writable = []string{feed.JSON, feed.Avro, feed.Protobuf, feed.CSV, Envelope, Envelope + "+" + Gzip, Envelope + "+" + Snappy}

// encoder appends the payload of a JSON object to dst.
type encoder func(dst, json []byte) ([]byte, error)

// Writer turns JSON objects into payloads that a feed of that format reads, as does one whose format is auto. It is
// not safe for concurrent use.
type Writer struct {
	prefix  []byte
	encode  encoder
	headers topic.Headers
}

// NewWriter returns a Writer of one of Writable. For Avro or Protobuf it adds f's newest schema file to f's registry.
func NewWriter(ctx context.Context, as string, f feed.Feed) (w *Writer, err error) {
	zone, err := time.LoadLocation(f.Timezone)
	if err != nil {
		return nil, err
	}
	w = &Writer{}
	media := "application/json"
	switch as {
	case feed.JSON:
		w.encode = func(dst, json []byte) ([]byte, error) { return append(dst, json...), nil }
	case feed.Avro:
		media = "application/avro"
		w.prefix, w.encode, err = avroEncoder(ctx, f, zone)
	case feed.Protobuf:
		media = "application/x-protobuf"
		w.prefix, w.encode, err = protoEncoder(ctx, f, zone)
	case feed.CSV:
		media = "text/csv"
		w.encode, err = csvEncoder(f.Format)
	case Envelope, Envelope + "+" + Gzip, Envelope + "+" + Snappy:
		_, compression, _ := strings.Cut(as, "+")
		w.encode = envelopeEncoder(compression)
	default:
		err = fmt.Errorf("the format to write must be one of %s, not %q", strings.Join(Writable, ", "), as)
	}
	if err != nil {
		return nil, err
	}
	w.headers = w.headers.With(contentType, []byte(media))
	return w, nil
}

// Write returns the value and the headers of the message for one JSON object. The value is the caller's to keep.
func (w *Writer) Write(json []byte) (value []byte, headers topic.Headers, err error) {
	if !isObject(json) {
		return nil, nil, errors.New("not a JSON object")
	}
	value, err = w.encode(append(make([]byte, 0, len(w.prefix)+len(json)), w.prefix...), json)
	return value, w.headers, err
}

// envelopeEncoder writes JSON in an envelope: inline, or compressed and in base64.
func envelopeEncoder(compression string) encoder {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	return func(dst, json []byte) ([]byte, error) {
		w := jx.Writer{Buf: dst}
		w.RawStr(`{"format":"json","version":1,"timestamp":`)
		w.Str(time.Now().UTC().Format(time.RFC3339Nano))
		if compression != "" {
			w.RawStr(`,"compression":"` + compression + `"`)
		}
		switch w.RawStr(`,"payload":`); {
		case compression == "":
			w.Raw(json)
		case len(json) > MaxUnpacked:
			return nil, errTooLarge
		case compression == Snappy:
			w.Base64(snappy.Encode(nil, json))
		default:
			packed.Reset()
			zipper.Reset(&packed)
			_, err := zipper.Write(json)
			if err = errors.Join(err, zipper.Close()); err != nil {
				return nil, err
			}
			w.Base64(packed.Bytes())
		}
		return append(w.Buf, '}'), nil
	}
}
