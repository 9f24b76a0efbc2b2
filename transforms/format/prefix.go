package format

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/feed"
)

// Confluent's prefix is a zero and a schema's number, big-endian. In a header it may be a one and a GUID instead.
// For Protobuf, the message's indexes follow.
const (
	prefixLen     = 1 + 4
	guidPrefixLen = 1 + 16
)

func hasPrefix(data []byte) bool { return len(data) >= prefixLen && data[0] == 0 }

// cutPrefix returns the schema's id, and the bytes after it.
func cutPrefix(data []byte) (id SchemaID, rest []byte, err error) {
	switch {
	case hasPrefix(data):
		return SchemaID{Number: binary.BigEndian.Uint32(data[1:])}, data[prefixLen:], nil
	case len(data) >= guidPrefixLen && data[0] == 1:
		return SchemaID{GUID: [16]byte(data[1:])}, data[guidPrefixLen:], nil
	default:
		return id, nil, errors.New("the header __value_schema_id holds no schema's id")
	}
}

// readPrefixed reads a message that names its schema's id.
func (r *Reader) readPrefixed(ctx context.Context, m message) error {
	if r.name == feed.Auto && (m.format == "" || m.format == feed.Binary) {
		m.format, r.content.Format = "", Unknown
	}
	prefix := m.id
	if prefix == nil {
		prefix = m.data
	}
	id, rest, err := cutPrefix(prefix)
	if err != nil {
		return err
	}
	// What follows the id in a header is at most the indexes.
	body := func(rest []byte) []byte {
		if m.id != nil {
			return m.data
		}
		return rest
	}
	var w *written
	if r.registry != nil {
		if w, err = r.lookUp(ctx, id); w == nil {
			return err
		}
		if r.name != feed.Auto && w.format != r.name {
			return fmt.Errorf("schema %s is %s, which `format: auto` reads", id, w.format)
		}
		if m.format = w.format; err != nil {
			r.content.Format = w.format
			return err
		}
	} else if m.format == "" {
		if m.format = r.onlyFormat(body(rest)); m.format == "" {
			return fmt.Errorf("it names schema %s, and the feed has no `registry` to tell its format", id)
		}
	}
	switch r.content.Format = m.format; {
	case m.format == feed.JSON:
		r.json(body(rest))
		return nil
	case m.format == feed.Protobuf:
		d, rest, err := r.indexed(w, rest, m.version)
		if err != nil {
			return err
		}
		return r.decode(d, body(rest))
	case w != nil:
		return r.decode(w.avro, body(rest))
	default:
		return r.readBareAvro(body(rest), m.version)
	}
}

// onlyFormat returns the one format that the bytes after a prefix can have without a registry, or "".
func (s *schemas) onlyFormat(body []byte) string {
	switch files := len(s.avro) + len(s.protobuf); {
	case isObject(body) && (files == 0 || jx.Valid(body)):
		return feed.JSON
	case files > 0 && files == len(s.avro):
		return feed.Avro
	case files > 0 && files == len(s.protobuf):
		return feed.Protobuf
	default:
		return ""
	}
}
