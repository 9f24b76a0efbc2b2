package format

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format/avro"
	"github.com/plumbline/plumbline/transforms/format/protobuf"
	"github.com/plumbline/plumbline/transforms/worker"
)

// subject is where a feed's schemas of one format are registered.
type subject struct {
	registry Registry // or nil
	name     string
	// schema is the one to write with: the feed's newest file, else the subject's latest, else one with no text.
	schema feed.Schema
	// id is that of schema, or zero if it is a file.
	id SchemaID
}

// subjectOf finds the subject TOPIC-value, or TOPIC-FORMAT-value if another format has that one.
func subjectOf(ctx context.Context, f feed.Feed, format string) (s subject, err error) {
	if s.registry, err = openRegistry(f.Registry, worker.Brief); s.registry != nil {
		for _, s.name = range []string{f.Topic + "-value", f.Topic + "-" + format + "-value"} {
			if s.id, s.schema, err = s.registry.Latest(ctx, s.name); err != nil || s.schema.Format == format {
				break
			}
			err = fmt.Errorf("the subject %s holds a schema that is not %s", s.name, format)
		}
		if errors.Is(err, ErrNoSchema) {
			s.id, s.schema, err = SchemaID{}, feed.Schema{}, nil
		}
	}
	if files := filesOf(f.Format, format); len(files) > 0 {
		s.id, s.schema = SchemaID{}, files[len(files)-1]
	}
	return s, err
}

// prefix returns Confluent's prefix, or nil without a registry. It first registers a file as text.
func (s subject) prefix(ctx context.Context, text feed.Schema) (prefix []byte, err error) {
	if s.registry == nil {
		return nil, nil
	}
	id := s.id
	if id == (SchemaID{}) {
		id, err = s.registry.Add(ctx, s.name, text)
	}
	return binary.BigEndian.AppendUint32([]byte{0}, id.Number), err
}

func avroEncoder(ctx context.Context, f feed.Feed, zone *time.Location) ([]byte, encoder, error) {
	s, err := subjectOf(ctx, f, feed.Avro)
	if err != nil || s.schema.Text == "" {
		return nil, new(avro.Packer).Append, err
	}
	schema, err := avro.Parse(s.schema)
	if err != nil {
		return nil, nil, err
	}
	prefix, err := s.prefix(ctx, feed.Schema{Format: feed.Avro, Text: schema.String()})
	return prefix, avro.NewWriter(schema, zone).Append, err
}

func protoEncoder(ctx context.Context, f feed.Feed, zone *time.Location) ([]byte, encoder, error) {
	s, err := subjectOf(ctx, f, feed.Protobuf)
	if err != nil {
		return nil, nil, err
	}
	if s.schema.Text == "" {
		return nil, nil, fmt.Errorf("writing protobuf needs a .proto file as the feed's `schema`, or a `registry` that has the subject %s", cmp.Or(s.name, f.Topic+"-value"))
	}
	schema, err := protobuf.Parse(s.schema)
	if err != nil {
		return nil, nil, err
	}
	m, err := schema.Message(f.Format.Message)
	if err != nil {
		return nil, nil, err
	}
	prefix, err := s.prefix(ctx, s.schema)
	if prefix != nil {
		prefix = m.AppendIndexes(prefix)
	}
	return prefix, func(dst, json []byte) ([]byte, error) { return m.Write(dst, json, zone) }, err
}
