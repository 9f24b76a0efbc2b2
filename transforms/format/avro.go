package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format/avro"
)

// avroVersion is a schema file, and the reader of its records into the newest file's fields.
type avroVersion struct {
	schema *avro.Schema
	reader decoder
}

type avroReader struct{ *avro.Reader }

func (r avroReader) Read(dst, record []byte) (json []byte, unknown []string, err error) {
	json, err = r.Append(dst, record)
	return json, r.Unknown(), err
}

func avroVersions(files []feed.Schema) ([]avroVersion, error) {
	versions := make([]avroVersion, len(files))
	for i, file := range slices.Backward(files) {
		s, err := avro.Parse(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		versions[i].schema = s
		versions[i].reader = avroReader{avro.NewReader(s, versions[len(files)-1].schema)}
	}
	return versions, nil
}

func (s *schemas) newestAvro() *avro.Schema {
	if len(s.avro) == 0 {
		return nil
	}
	return s.avro[len(s.avro)-1].schema
}

func hasAvroMagic(data []byte) bool {
	_, _, single := avro.SingleObject(data)
	return single || avro.IsContainer(data)
}

// readAvro reads Avro in any of its wrappings. A bare record can start like each of them, so the config breaks the tie:
// with a registry, a payload that starts with two zeros is taken for prefixed, and without, any payload for bare. The
// other reading is tried if that one fails.
func (r *Reader) readAvro(ctx context.Context, m message) error {
	var err error
	switch {
	case m.id != nil:
		return r.readPrefixed(ctx, m)
	case hasPrefix(m.data) && (r.registry == nil || m.data[1] != 0):
		if err = r.readBareAvro(m.data, m.version); err == nil {
			return nil
		}
		behind := r.readPrefixed(ctx, m)
		if behind == nil || r.registry != nil {
			return behind
		}
		return fmt.Errorf("%w, and it is no record behind a schema's id either, which a `registry` would look up", err)
	case hasPrefix(m.data):
		err = r.readPrefixed(ctx, m)
	case avro.IsContainer(m.data):
		if err = r.decode(&r.containers, m.data); err == nil {
			// A container's sync marker is random, so that no two copies of it are equal.
			r.content.Payload = r.containers.binary
		}
	case hasAvroMagic(m.data):
		err = r.readSingleObject(m.data)
	default:
		return r.readBareAvro(m.data, m.version)
	}
	if err != nil && !errors.Is(err, ErrRegistry) && r.readBareAvro(m.data, m.version) == nil {
		r.content.Format = feed.Avro
		return nil
	}
	return err
}

// readBareAvro reads a record by the file of its version, or else by the newest file that it fits exactly.
func (r *Reader) readBareAvro(record []byte, version int) (err error) {
	switch {
	case len(r.avro) == 0:
		return errors.New("it names no schema, and the feed has no .avsc file as its `schema`")
	case len(r.avro) > 1 && version > len(r.avro):
		return fmt.Errorf("its version is %d, and the feed's `schema` lists %d Avro files", version, len(r.avro))
	case len(r.avro) > 1 && version > 0:
		return r.decode(r.avro[version-1].reader, record)
	}
	for _, v := range slices.Backward(r.avro) {
		failed := r.decode(v.reader, record)
		if failed == nil {
			return nil
		}
		err = cmp.Or(err, failed)
	}
	return err
}

func (r *Reader) readSingleObject(data []byte) error {
	fingerprint, record, _ := avro.SingleObject(data)
	for _, v := range slices.Backward(r.avro) {
		if v.schema.Fingerprint() == fingerprint {
			return r.decode(v.reader, record)
		}
	}
	return fmt.Errorf("its schema has the fingerprint %016x, and no file in the feed's `schema` has", fingerprint)
}

// containerReader reads a container that holds one record.
type containerReader struct {
	avro.Containers
	in     bytes.Reader
	binary []byte // the last record as it was written
}

func (c *containerReader) Read(dst, container []byte) (json []byte, unknown []string, err error) {
	c.in.Reset(container)
	for record, err := range c.Records(&c.in) {
		if err != nil {
			return nil, nil, err
		}
		if json != nil {
			return nil, nil, errors.New("the container holds several records, and a message must be one")
		}
		dst, c.binary = append(dst, record.JSON...), append(c.binary[:0], record.Binary...)
		json, unknown = dst, record.Unknown
	}
	if json == nil {
		return nil, nil, errors.New("the container holds no record")
	}
	return json, unknown, nil
}
