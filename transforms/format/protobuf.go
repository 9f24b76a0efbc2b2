package format

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format/protobuf"
)

var errNoProto = errors.New("protobuf needs a .proto file as the feed's `schema`, or a `registry` and the schema's id in each message")

// protoVersion is a schema file, and the reader of the feed's message in it into the newest file's fields.
type protoVersion struct {
	written
	reader decoder
}

func protoVersions(files []feed.Schema, name string) ([]protoVersion, error) {
	versions := make([]protoVersion, len(files))
	for i, file := range slices.Backward(files) {
		s, err := protobuf.Parse(file)
		if err != nil {
			return nil, err
		}
		m, err := s.Message(name)
		if err != nil && i < len(files)-1 { // the message had another name then
			m, err = s.Message("")
		}
		if err != nil {
			return nil, err
		}
		if i == len(files)-1 { // the package may change between versions
			name = m.Name()[strings.LastIndexByte(m.Name(), '.')+1:]
		}
		versions[i].written = written{protobuf: s, messages: map[*protobuf.Message]decoder{}}
		versions[i].reader = protobuf.NewReader(m, versions[len(files)-1].protobuf)
	}
	return versions, nil
}

// protoFile returns the file of a version, or else the newest, which by Protobuf's rules reads them all.
func (s *schemas) protoFile(version int) (*protoVersion, error) {
	if len(s.protobuf) == 0 {
		return nil, errNoProto
	}
	if version == 0 || version > len(s.protobuf) {
		version = len(s.protobuf)
	}
	return &s.protobuf[version-1], nil
}

// readProtobuf needs no guess, as no bare message starts with a zero.
func (r *Reader) readProtobuf(ctx context.Context, m message) error {
	if m.id != nil || hasPrefix(m.data) {
		return r.readPrefixed(ctx, m)
	}
	file, err := r.protoFile(m.version)
	if err != nil {
		return err
	}
	return r.decode(file.reader, m.data)
}

// indexed returns the reader of the message that the indexes at the start of data name in w, and the bytes after them.
// If w is nil the feed's file stands in, and the feed's `message` outranks the indexes, which are of another file.
func (s *schemas) indexed(w *written, data []byte, version int) (decoder, []byte, error) {
	if w == nil {
		file, err := s.protoFile(version)
		if err != nil {
			return nil, nil, err
		}
		if w = &file.written; s.named {
			data, err = skipIndexes(data)
			return file.reader, data, err
		}
	}
	m, data, err := w.protobuf.Indexed(data)
	if err != nil {
		return nil, nil, err
	}
	d := w.messages[m]
	if d == nil {
		var newest *protobuf.Schema
		if file, err := s.protoFile(0); err == nil {
			newest = file.protobuf
		}
		d = protobuf.NewReader(m, newest)
		w.messages[m] = d
	}
	return d, data, nil
}

func skipIndexes(data []byte) ([]byte, error) {
	count, n := binary.Varint(data)
	for ; n > 0 && count > 0; count-- {
		data = data[n:]
		_, n = binary.Varint(data)
	}
	if n <= 0 || count < 0 {
		return nil, errors.New("the message's indexes after the schema's id are malformed")
	}
	return data[n:], nil
}
