// Package protobuf turns Protobuf messages into JSON objects and back, by a schema that is read at run time.
//
// The JSON has every field of the schema, by its name there. An unset field is null, unless the wire cannot tell it
// from an empty one: then it is 0, "", false, the first value of its enum, [] or {}. Some messages are bare values:
//
//	google.protobuf.Timestamp                    an RFC 3339 time
//	google.type.Date                             an RFC 3339 date
//	google.protobuf.Duration                     a number of seconds
//	confluent.type.Decimal, google.type.Decimal  a number
//	the wrappers, Struct, ListValue and Value    what they hold
package protobuf

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/plumbline/plumbline/transforms/feed"
)

// Schema is a .proto file with its imports. It is safe for concurrent use.
type Schema struct {
	file protoreflect.FileDescriptor
	top  []*Message
	all  []*Message // nested ones too, but not the entries of maps
}

// Message is one of the messages that a schema declares. It is safe for concurrent use.
type Message struct {
	descriptor protoreflect.MessageDescriptor
	indexes    []int
	nested     []*Message
}

// Parse compiles a schema. Its text, and that of each import, is a .proto file or a FileDescriptorProto in base64,
// since a registry may serve either.
func Parse(s feed.Schema) (*Schema, error) {
	name := cmp.Or(s.Name, "schema.proto")
	if _, taken := s.Imports[name]; taken || isBuiltIn(name) { // order.proto may import the order.proto of another folder
		name = "./" + name
	}
	compiler := protocompile.Compiler{Resolver: protocompile.ResolverFunc(func(path string) (protocompile.SearchResult, error) {
		if path == name {
			return source(path, s.Text)
		}
		if text, ok := s.Imports[path]; ok {
			return source(path, text)
		}
		return builtIn.FindFileByPath(path)
	})}
	files, err := compiler.Compile(context.Background(), name)
	schema := &Schema{}
	if err == nil {
		schema.file, err = validated(files[0])
	}
	if err != nil {
		return nil, errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	if schema.top = schema.declare(schema.file.Messages(), nil); len(schema.top) == 0 {
		return nil, fmt.Errorf("%s declares no message", name)
	}
	return schema, nil
}

func (s *Schema) declare(messages protoreflect.MessageDescriptors, parent []int) (declared []*Message) {
	for d := range each(messages) {
		m := &Message{descriptor: d, indexes: slices.Concat(parent, []int{d.Index()})}
		if declared = append(declared, m); !d.IsMapEntry() {
			s.all = append(s.all, m)
		}
		m.nested = s.declare(d.Messages(), m.indexes)
	}
	return declared
}

// Message returns the message of that full or short name, or the first if name is empty.
func (s *Schema) Message(name string) (*Message, error) {
	if name = strings.TrimPrefix(name, "."); name == "" {
		return s.top[0], nil
	}
	var found []*Message
	for _, m := range s.all {
		if m.Name() == name || localName(m.descriptor) == name {
			return m, nil
		}
		if strings.HasSuffix(m.Name(), "."+name) {
			found = append(found, m)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%s has no message %s: it has %s", s.file.Path(), name, names(s.all))
	case 1:
		return found[0], nil
	default:
		return nil, fmt.Errorf("%s has several messages called %s: name one of %s", s.file.Path(), name, names(found))
	}
}

var errIndexes = errors.New("no message indexes follow the schema's id")

// Indexed reads the indexes that Confluent's serializers put after the schema's id, and returns the message that they
// name and the bytes after them. They are a count and then a path through the nested messages, all as zigzag varints.
// A count of 0 means the first message.
func (s *Schema) Indexed(payload []byte) (m *Message, rest []byte, err error) {
	next := func() int64 {
		v, n := protowire.ConsumeVarint(payload)
		if n < 0 {
			return -1
		}
		payload = payload[n:]
		return protowire.DecodeZigZag(v)
	}
	count := next()
	if count < 0 {
		return nil, nil, errIndexes
	}
	m, level := s.top[0], s.top
	for range count {
		i := next()
		if i < 0 || i >= int64(len(level)) {
			return nil, nil, fmt.Errorf("the message indexes name no message of %s", s.file.Path())
		}
		m, level = level[i], level[i].nested
	}
	return m, payload, nil
}

// AppendIndexes appends what Schema.Indexed reads.
func (m *Message) AppendIndexes(dst []byte) []byte {
	if slices.Equal(m.indexes, []int{0}) {
		return append(dst, 0)
	}
	dst = binary.AppendVarint(dst, int64(len(m.indexes)))
	for _, i := range m.indexes {
		dst = binary.AppendVarint(dst, int64(i))
	}
	return dst
}

// Name returns the full name, such as shop.Order.
func (m *Message) Name() string { return string(m.descriptor.FullName()) }

// counterpart returns this schema's version of a message, or nil. The package may differ, as in shop.v1 and shop.v2.
func (s *Schema) counterpart(d protoreflect.MessageDescriptor) protoreflect.MessageDescriptor {
	for _, m := range s.all {
		if localName(m.descriptor) == localName(d) {
			return m.descriptor
		}
	}
	return nil
}

// localName is the full name without the package.
func localName(d protoreflect.Descriptor) string {
	return strings.TrimPrefix(string(d.FullName()), string(d.ParentFile().Package())+".")
}

func names(messages []*Message) string {
	const most = 10
	var list []string
	for _, m := range messages[:min(len(messages), most)] {
		list = append(list, m.Name())
	}
	if len(messages) > most {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}

// each ranges over one of protoreflect's lists.
func each[T any](list interface {
	Len() int
	Get(int) T
}) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range list.Len() {
			if !yield(list.Get(i)) {
				return
			}
		}
	}
}
