package protobuf

import (
	"encoding/base64"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/plumbline/plumbline/transforms/feed"
)

const (
	proto2 = `syntax = "proto2"; package shop;`
	proto3 = `syntax = "proto3"; package shop;
		import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
		import "google/protobuf/wrappers.proto"; import "google/protobuf/struct.proto";
		import "google/type/decimal.proto"; import "google/type/date.proto"; import "confluent/type/decimal.proto";`
)

func parse(t testing.TB, text string) *Schema {
	t.Helper()
	s, err := Parse(feed.Schema{Name: "order.proto", Text: text})
	require.NoError(t, err)
	return s
}

func first(t testing.TB, text string) *Message { return parse(t, text).top[0] }

func serialized(t testing.TB, file *descriptorpb.FileDescriptorProto) string {
	raw, err := proto.Marshal(file)
	require.NoError(t, err)
	return base64.StdEncoding.EncodeToString(raw)
}

func TestRegistryServesTextOrDescriptor(t *testing.T) {
	const money = `syntax = "proto3"; package shop; message Money { int64 cents = 1; }`
	order := feed.Schema{Imports: map[string]string{"money.proto": money}, Text: proto3 + `
		import "money.proto"; import "confluent/meta.proto"; import "google/type/datetime.proto";
		message Order {
			Money price = 1; optional int32 qty = 2; map<string, int32> tags = 3; google.type.DateTime at = 5;
			confluent.type.Decimal tax = 4 [(confluent.field_meta) = {params: [{key: "scale", value: "2"}]}];
		}`}
	fromText, err := Parse(order)
	require.NoError(t, err)
	file := protodesc.ToFileDescriptorProto(fromText.file)
	for _, f := range append(file.MessageType[0].Field, file.MessageType[0].NestedType[0].Field...) {
		f.JsonName = nil // as in Python's generated code
	}
	order.Text = serialized(t, file)
	order.Imports["money.proto"] = serialized(t, protodesc.ToFileDescriptorProto(parse(t, money).file))
	fromDescriptor, err := Parse(order)
	require.NoError(t, err)
	for _, s := range []*Schema{fromText, fromDescriptor} {
		assert.JSONEq(t, `{"price":{"cents":5},"qty":null,"tags":{},"at":null,"tax":null}`, read(t, s.top[0], "\x0a\x02\x08\x05"))
	}
}

func TestBadSchemaIsOneLine(t *testing.T) {
	keyless := protodesc.ToFileDescriptorProto(parse(t, `syntax = "proto3"; message A { map<string, int32> m = 1; }`).file)
	keyless.MessageType[0].NestedType[0].Field = nil
	for text, want := range map[string]string{
		"":                                     "declares no message",
		"abcd":                                 "neither .proto text nor a descriptor",
		proto2 + "\nmessage A {":               "order.proto:2:",
		proto2 + "message A {optional B b=1;}": "unknown type B",
		proto2 + `import "/etc/hosts";`:        `the import "/etc/hosts" is missing`,
		serialized(t, keyless):                 "order.proto",
		strings.Repeat(" ", maxSource+1):       "over 4 MiB",
		strings.Repeat("message A {", 9000) + strings.Repeat("}", 9000):                             "nest",
		"option (a) = " + strings.Repeat("{a:", 300_000) + "1" + strings.Repeat("}", 300_000) + ";": "nest",
	} {
		_, err := Parse(feed.Schema{Name: "order.proto", Text: text})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "\n")
	}
}

const nested = proto3 + `message A { map<string, int32> m = 1; message Item {} } message B { message X {} message Item { message Leaf {} } }`

func TestMessageByName(t *testing.T) {
	s := parse(t, nested)
	for name, want := range map[string]string{"": "shop.A", "B": "shop.B", ".shop.B": "shop.B", "B.Item": "shop.B.Item", "Leaf": "shop.B.Item.Leaf"} {
		m, err := s.Message(name)
		require.NoError(t, err)
		assert.Equal(t, want, m.Name())
	}
	_, err := s.Message("Item")
	require.ErrorContains(t, err, "name one of shop.A.Item, shop.B.Item")
	_, err = s.Message("C")
	require.ErrorContains(t, err, "has no message C: it has shop.A, ")
}

func TestMessageIndexes(t *testing.T) {
	s := parse(t, nested)
	// The entry that `map<K, V>` implies is not counted.
	for indexes, want := range map[string]string{"\x00": "shop.A", "\x02\x02": "shop.B", "\x04\x00\x00": "shop.A.Item", "\x06\x02\x02\x00": "shop.B.Item.Leaf"} {
		m, rest, err := s.Indexed([]byte(indexes + "rest"))
		require.NoError(t, err)
		assert.Equal(t, []string{want, "rest", indexes}, []string{m.Name(), string(rest), string(m.AppendIndexes(nil))})
	}
	for _, indexes := range []string{"", "\x01", "\x02", "\x02\x04", "\x02\x01", "\xfe\xff\xff\xff\x0f\x00\x00\x00"} {
		_, _, err := s.Indexed([]byte(indexes))
		assert.Error(t, err, "%q", indexes)
	}
}

func TestRegistrySpellsOutTheEntriesOfMaps(t *testing.T) {
	s := parse(t, proto3+`message A {
		repeated .shop.A.TagsEntry tags = 1; optional int32 n = 2 [deprecated = true];
		message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; }
		message Item {}
	}`)
	assert.JSONEq(t, `{"tags":{"k":5},"n":null}`, read(t, s.top[0], "\x0a\x05\x0a\x01k\x10\x05"))
	m, _, err := s.Indexed([]byte{4, 0, 2})
	require.NoError(t, err)
	assert.Equal(t, "shop.A.Item", m.Name())
}

func TestLoadFollowsImportsFromARootAbove(t *testing.T) {
	files := map[string]string{
		"protos/shop/order.proto": proto3 + `import "shop/item.proto"; message Order { Item item = 1; }`,
		"protos/shop/item.proto":  `syntax = "proto3"; package shop; import "base/id.proto"; message Item { Id id = 1; }`,
		"protos/base/id.proto":    `syntax = "proto3"; message Id { string text = 1; }`,
		"loop.proto":              `syntax = "proto3"; import "loop.proto"; message A {}`,
		"out.proto":               `syntax = "proto3"; import "../secret.proto"; message A {}`,
		"key.proto":               `syntax = "proto3"; import "id_rsa"; message A {}`,
	}
	load := func(path string) (*Schema, error) {
		s, err := Load(path, func(path string) ([]byte, error) {
			if text, ok := files[filepath.ToSlash(path)]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		})
		if err != nil {
			return nil, err
		}
		return Parse(s)
	}
	s, err := load("protos/shop/order.proto")
	require.NoError(t, err)
	assert.JSONEq(t, `{"item":{"id":null}}`, read(t, s.top[0], "\x0a\x00"))
	for path, want := range map[string]string{"loop.proto": "cycle", "out.proto": "relative path", "key.proto": "relative path"} {
		_, err := load(path)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(nested))
	raw, _ := proto.Marshal(protodesc.ToFileDescriptorProto(parse(f, legacy).file))
	f.Add(raw)
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, text := range []string{string(text), base64.StdEncoding.EncodeToString(text)} {
			if s, err := Parse(feed.Schema{Text: text}); err == nil {
				require.Empty(t, Breaks(s, s))
				checkAnyInput(t, s.top[0], []byte("\x0a\x02\x08\x01"))
			}
		}
	})
}
