// Package format turns a payload of any format into one JSON object, on which fields, rules and versions then work.
package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

var byteOrderMark = []byte("\xEF\xBB\xBF")

// Content is what a payload holds.
type Content struct {
	// Format is the payload's format, or after an error the one that it failed in.
	Format string
	// Payload is the payload out of its envelope, which is what is fingerprinted.
	Payload []byte
	// JSON is nil for a binary payload. That of a JSON payload is not checked.
	JSON []byte
	// Unknown names the fields that the feed's schema lacks.
	Unknown []string
	// Timestamp is the text of the envelope's, or nil. It stands in for a time field of that name that the payload lacks.
	Timestamp []byte
}

// decoder appends the JSON of a payload to dst, and names the fields that are unknown to the feed.
type decoder interface {
	Read(dst, payload []byte) (json []byte, unknown []string, err error)
}

// Reader reads the payloads of one feed. It is not safe for concurrent use.
type Reader struct {
	name string
	labels
	*schemas
	csv      *csvReader
	envelope envelope
	unpacker unpacker
	content  Content
	buf      []byte
}

// NewReader fails on a bad schema or an unknown format. It does no I/O. Read waits out an outage of the registry with p.
func NewReader(f feed.Format, registry feed.Registry, p worker.Patience) (_ *Reader, err error) {
	r := &Reader{name: cmp.Or(f.Name, feed.JSON), labels: labels{customs(), map[string]string{}}}
	if !slices.Contains(Names(), r.name) {
		return nil, fmt.Errorf("format must be one of %s, not %q", strings.Join(Names(), ", "), r.name)
	}
	if r.csv, err = newCSVReader(f); err != nil {
		return nil, err
	}
	if r.schemas, err = newSchemas(f, registry, p); err != nil {
		return nil, err
	}
	if r.name == feed.Protobuf && r.registry == nil && len(r.protobuf) == 0 {
		return nil, errNoProto
	}
	return r, nil
}

// Read returns a payload's content, which is never nil, and is valid until the next call. An error says what is wrong
// with the payload, unless it is ErrRegistry.
func (r *Reader) Read(ctx context.Context, payload []byte, headers topic.Headers) (*Content, error) {
	if r.content = (Content{Format: r.name, Payload: payload}); r.name == feed.JSON {
		r.json(payload)
		return &r.content, nil
	}
	var err error
	switch label, id := readHeaders(headers); {
	case string(label) == rowType:
		r.json(payload)
	case r.name == feed.Auto:
		err = r.auto(ctx, message{data: payload, format: r.format(label), id: id})
	default:
		err = r.read(ctx, message{data: payload, format: r.name, id: id})
	}
	if err != nil {
		r.content.JSON, r.content.Unknown = nil, nil
		if !errors.Is(err, ErrRegistry) {
			err = r.Explain(fmt.Errorf("%s%w", failure(r.content.Format), err), payload, headers)
		}
	}
	return &r.content, err
}

func failure(format string) string {
	if format == Unknown {
		return ""
	}
	return "as " + format + ": "
}

// message is a payload, and what is said about it by its feed, headers or envelope.
type message struct {
	data   []byte
	format string // or "" if nothing says
	// id, unless nil, is the prefix, which came in a header.
	id []byte
	// version, unless 0, is the number of its schema file.
	version int
}

// read reads a message whose format is known.
func (r *Reader) read(ctx context.Context, m message) error {
	switch r.content.Format = m.format; m.format {
	case feed.JSON:
		r.json(m.data)
		return nil
	case feed.Binary:
		return nil
	case feed.Avro:
		return r.readAvro(ctx, m)
	case feed.Protobuf:
		return r.readProtobuf(ctx, m)
	case feed.CSV:
		return r.decode(r.csv, m.data)
	default:
		return r.decode(r.customs[m.format], m.data)
	}
}

// json drops any prefix and byte-order mark, with which no JSON starts.
func (r *Reader) json(data []byte) {
	if hasPrefix(data) && isObject(data[prefixLen:]) {
		data = data[prefixLen:]
	}
	if data == nil {
		data = []byte{}
	}
	r.content.Format, r.content.JSON = feed.JSON, bytes.TrimPrefix(data, byteOrderMark)
}

// isObject reports whether data starts as a JSON object does.
func isObject(data []byte) bool {
	for _, b := range bytes.TrimPrefix(data, byteOrderMark) {
		if b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b == '{'
		}
	}
	return false
}

func (r *Reader) decode(d decoder, data []byte) error {
	if r.buf == nil { // since nil JSON means a binary payload
		r.buf = make([]byte, 0, 512)
	}
	json, unknown, err := d.Read(r.buf[:0], data)
	if err == nil {
		r.buf, r.content.JSON, r.content.Unknown = json, json, unknown
	}
	return err
}
