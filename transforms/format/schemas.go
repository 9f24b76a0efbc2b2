package format

import (
	"context"
	"errors"
	"fmt"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format/avro"
	"github.com/plumbline/plumbline/transforms/format/protobuf"
	"github.com/plumbline/plumbline/transforms/worker"
)

// maxWritten is how many of the registry's schemas a Reader keeps compiled.
const maxWritten = 1000

// schemas is those of a feed's files and of its registry.
type schemas struct {
	avro     []avroVersion  // oldest first
	protobuf []protoVersion // oldest first
	// named is whether the feed names its Protobuf message.
	named      bool
	containers containerReader
	registry   Registry // or nil
	written    map[SchemaID]*written
}

// written is a schema of the registry.
type written struct {
	format string
	// err says why it cannot be used.
	err      error
	avro     decoder
	protobuf *protobuf.Schema
	messages map[*protobuf.Message]decoder
}

func newSchemas(f feed.Format, registry feed.Registry, p worker.Patience) (s *schemas, err error) {
	s = &schemas{named: f.Message != "", written: map[SchemaID]*written{}}
	if s.avro, err = avroVersions(filesOf(f, feed.Avro)); err != nil {
		return nil, err
	}
	if s.protobuf, err = protoVersions(filesOf(f, feed.Protobuf), f.Message); err != nil {
		return nil, err
	}
	s.containers.Reader = s.newestAvro()
	s.registry, err = openRegistry(registry, p)
	return s, err
}

func filesOf(f feed.Format, format string) (files []feed.Schema) {
	for _, file := range f.Schemas {
		if file.Format == format {
			files = append(files, file)
		}
	}
	return files
}

// lookUp returns a schema of the registry, compiled to read into the feed's newest file.
func (s *schemas) lookUp(ctx context.Context, id SchemaID) (*written, error) {
	if w := s.written[id]; w != nil {
		return w, w.err
	}
	text, err := s.registry.Schema(ctx, id)
	if errors.Is(err, ErrRegistry) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("schema %s: %w", id, err)
	}
	w := &written{format: text.Format, messages: map[*protobuf.Message]decoder{}}
	switch text.Format {
	case feed.Avro:
		var parsed *avro.Schema
		if parsed, w.err = avro.Parse(text); w.err == nil {
			w.avro = avroReader{avro.NewReader(parsed, s.newestAvro())}
		}
	case feed.Protobuf:
		w.protobuf, w.err = protobuf.Parse(text)
	}
	if w.err != nil {
		w.err = fmt.Errorf("schema %s: %w", id, w.err)
	}
	if len(s.written) >= maxWritten {
		clear(s.written)
	}
	s.written[id] = w
	return w, w.err
}
