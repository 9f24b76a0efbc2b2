package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
)

// auto reads a message whose format, if it has one, is that of its content type.
func (r *Reader) auto(ctx context.Context, m message) error {
	// Producers call any bytes octet-stream, and an envelope JSON.
	vague := m.format == "" || m.format == feed.Binary
	switch {
	case !vague && m.format != feed.JSON:
		return r.read(ctx, m)
	case m.id != nil || hasPrefix(m.data):
		return r.readPrefixed(ctx, m)
	case isObject(m.data):
		if r.json(m.data); r.envelope.parse(r.content.JSON, r.labels) {
			r.content.JSON = nil
			return r.open(ctx)
		}
		return nil
	case vague && hasAvroMagic(m.data):
		m.format = feed.Avro
	case m.format == "":
		r.content.Format = Unknown
		return errors.New("not a JSON object, and no prefix, content-type header or envelope names its format")
	}
	return r.read(ctx, m)
}

// Explain adds to a payload's error the setting that would read it, if it looks like another format than the feed's.
func (r *Reader) Explain(err error, payload []byte, headers topic.Headers) error {
	if looks, setting := r.guess(payload, headers); setting != "" {
		return fmt.Errorf("%w; it looks like %s, which `%s` reads", err, looks, setting)
	}
	return err
}

func (r *Reader) guess(payload []byte, headers topic.Headers) (looks, setting string) {
	label, id := readHeaders(headers)
	labelled, text := r.format(label), bytes.TrimPrefix(payload, byteOrderMark)
	unless := func(reads, looks string) (string, string) {
		if r.name == reads || r.name == feed.Auto {
			return "", ""
		}
		return looks, "format: " + reads
	}
	var frames frame.Scanner
	frames.Reset(payload)
	switch {
	case string(label) == rowType:
		return "", ""
	case frames.Scan() && frames.Damage == 0:
		return "a frame", "framing: frames"
	case isObject(text) && r.envelope.parse(text, r.labels):
		return unless(feed.Auto, "an envelope")
	case isObject(text) && jx.Valid(text):
		return unless(feed.JSON, "JSON")
	case hasPrefix(payload) && isObject(payload[prefixLen:]) && jx.Valid(payload[prefixLen:]):
		return unless(feed.JSON, "JSON behind a schema's id")
	case (id != nil || hasPrefix(payload) && payload[1] == 0) && r.name != feed.Avro && r.name != feed.Protobuf:
		if r.registry == nil && r.name != feed.Auto {
			return "Avro or Protobuf behind a schema's id", "format: auto` with a `registry"
		}
		return unless(feed.Auto, "Avro or Protobuf behind a schema's id")
	case hasAvroMagic(payload):
		return unless(feed.Avro, "Avro")
	case labelled != "" && labelled != feed.Binary:
		return unless(labelled, labelled+", by its content type")
	case r.name != feed.CSV && looksLikeCSV(text):
		return "CSV", "format: csv"
	default:
		return "", ""
	}
}

func looksLikeCSV(text []byte) bool {
	text = bytes.TrimSpace(text)
	binary := func(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) }
	return bytes.ContainsAny(text, ",;\t|") && !bytes.ContainsAny(text[:1], "{[<") && utf8.Valid(text) && !bytes.ContainsFunc(text, binary)
}
