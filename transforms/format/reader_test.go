package format_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/plumbline/plumbline/internal/rig"
	_ "github.com/plumbline/plumbline/io/registry"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// One sale in two versions of each schema, and as the bytes that the specifications give for it.
var (
	avro1  = avsc(`{"name":"n","type":"long"},{"name":"item","type":"string"}`)
	avro2  = avsc(`{"name":"n","type":"long"},{"name":"item","type":"string"},{"name":"qty","type":"long","default":0}`)
	proto1 = proto(`message Sale { int64 n = 1; string name = 2; }`)
	proto2 = proto(`message Sale { int64 n = 1; string item = 2; int64 qty = 3; } message Refund { string why = 1; }`)
)

const (
	sale1      = `{"n":7,"item":"tea"}`
	sale2      = `{"n":7,"item":"tea","qty":0}`
	avroSale1  = "\x0e\x06tea"
	avroSale2  = avroSale1 + "\x00"
	protoSale  = "\x08\x07\x12\x03tea"
	customSale = "n=7"
)

func avsc(fields string) feed.Schema {
	return feed.Schema{Format: feed.Avro, Name: "sale.avsc", Text: `{"type":"record","name":"Sale","fields":[` + fields + `]}`}
}

func proto(messages string) feed.Schema {
	return feed.Schema{Format: feed.Protobuf, Name: "sale.proto", Text: `syntax = "proto3"; package shop; ` + messages}
}

func init() {
	format.Register("pair", func(dst, payload []byte) ([]byte, error) {
		if len(payload) == 0 {
			return nil, errors.New("empty")
		}
		parts := strings.Split(string(payload), "=")
		return append(dst, `{"`+parts[0]+`":`+parts[1]+`}`...), nil
	})
	format.Register("trimmed", func(_, payload []byte) ([]byte, error) { return bytes.TrimSpace(payload), nil })
}

func prefix(id uint32) string { return string(binary.BigEndian.AppendUint32([]byte{0}, id)) }

func header(name, value string) topic.Headers { return topic.Headers(nil).With(name, []byte(value)) }

func as(name string, schemas ...feed.Schema) feed.Format {
	return feed.Format{Name: name, Schemas: schemas}
}

// The ids in the registry of the tests.
const (
	avro1ID = iota + 1
	avro2ID
	proto1ID
	proto2ID
	jsonID
	brokenID
	missingID
)

func seeded(t testing.TB) *rig.Registry {
	fake := rig.NewRegistry(t)
	for id, s := range map[int]sr.Schema{
		avro1ID: {Schema: avro1.Text}, avro2ID: {Schema: avro2.Text}, brokenID: {Schema: `{"type":"nonsense"}`},
		proto1ID: {Schema: proto1.Text, Type: sr.TypeProtobuf}, proto2ID: {Schema: proto2.Text, Type: sr.TypeProtobuf},
		jsonID: {Schema: `{"type":"object"}`, Type: sr.TypeJSON},
	} {
		fake.SeedSchema(rig.Name(), 1, id, s)
	}
	return fake
}

func newReader(t testing.TB, f feed.Format, registry string) *format.Reader {
	t.Helper()
	r, err := format.NewReader(f, feed.Registry{URL: registry}, worker.Patience(20*time.Millisecond))
	require.NoError(t, err)
	return r
}

// reading is a payload, and the JSON or the error that a feed makes of it.
type reading struct {
	name     string
	feed     feed.Format
	registry bool
	payload  string
	headers  topic.Headers

	format, json, err string
	unknown           []string
}

func check(t *testing.T, readings []reading) {
	t.Helper()
	fake := seeded(t)
	for _, c := range readings {
		t.Run(c.name, func(t *testing.T) {
			url := ""
			if c.registry {
				url = fake.URL
			}
			r := newReader(t, c.feed, url)
			for range 2 { // the second time, from caches and used buffers
				content, err := r.Read(t.Context(), []byte(c.payload), c.headers)
				if c.err == "" {
					require.NoError(t, err)
				} else {
					require.ErrorContains(t, err, c.err)
					require.NotErrorIs(t, err, format.ErrRegistry)
				}
				assert.Equal(t, c.format, content.Format)
				assert.Equal(t, c.json, string(content.JSON))
				assert.ElementsMatch(t, c.unknown, content.Unknown)
			}
		})
	}
}

func TestJSONIsPassedThrough(t *testing.T) {
	check(t, []reading{
		{name: "plain", payload: sale1, format: "json", json: sale1},
		{name: "a byte-order mark", payload: "\uFEFF" + sale1, format: "json", json: sale1},
		{name: "a prefix", payload: prefix(missingID) + sale1, registry: true, format: "json", json: sale1},
		{name: "an opaque payload", payload: "\x00\x01\x02\x03\x04\x05", format: "json", json: "\x00\x01\x02\x03\x04\x05"},
		{name: "a row of a file", feed: as("avro", avro1), payload: sale1, headers: format.RowHeaders, format: "json", json: sale1},
		{name: "binary", feed: as("binary"), payload: sale1, format: "binary"},
	})
}

func TestVersionsOfAvroReadIntoTheNewest(t *testing.T) {
	both := as("avro", avro1, avro2)
	check(t, []reading{
		{name: "bare and old", feed: both, payload: avroSale1, format: "avro", json: sale2},
		{name: "bare and new", feed: both, payload: avroSale2, format: "avro", json: sale2},
		{name: "by id", feed: as("avro"), registry: true, payload: prefix(avro1ID) + avroSale1, format: "avro", json: sale1},
		{name: "an older id", feed: as("avro", avro2), registry: true, payload: prefix(avro1ID) + avroSale1, format: "avro", json: sale2},
		{name: "a newer id", feed: as("avro", avro1), registry: true, payload: prefix(avro2ID) + avroSale2, format: "avro", json: sale1, unknown: []string{"qty"}},
		{name: "an id in a header", feed: as("avro"), registry: true, payload: avroSale1, headers: header("__value_schema_id", prefix(avro1ID)), format: "avro", json: sale1},
		{name: "a prefix and no registry", feed: both, payload: prefix(99) + avroSale1, format: "avro", json: sale2},
		{name: "cut short", feed: both, payload: avroSale1[:3], format: "avro", err: "as avro: "},
		{name: "no schema", feed: as("avro"), payload: avroSale1, format: "avro", err: "no .avsc file"},
		{name: "a missing id", feed: both, registry: true, payload: prefix(missingID) + avroSale1, format: "avro", err: "schema 7: not in the registry"},
		{name: "a broken schema", feed: both, registry: true, payload: prefix(brokenID) + avroSale1, format: "avro", err: "schema 6: not a valid Avro schema"},
		{name: "another format's id", feed: both, registry: true, payload: prefix(proto1ID) + "\x00" + protoSale, format: "avro", err: "is protobuf, which `format: auto` reads"},
		{name: "another single object", feed: both, payload: "\xc3\x0112345678" + avroSale1, format: "avro", err: "fingerprint"},
	})
}

func TestBareAvroMayStartLikeAnyWrapping(t *testing.T) {
	raw := as("avro", avsc(`{"name":"b","type":{"type":"fixed","name":"F","size":12}}`))
	var readings []reading
	for _, start := range []string{prefix(missingID), prefix(avro1ID), "\x00\x09", "Obj\x01", "\xc3\x01"} {
		payload := (start + "............")[:12]
		want, err := json.Marshal(map[string][]byte{"b": []byte(payload)})
		require.NoError(t, err)
		for _, registry := range []bool{false, true} {
			readings = append(readings, reading{name: start, feed: raw, registry: registry, payload: payload, format: "avro", json: string(want)})
		}
	}
	// These bytes are a whole record both ways, so the config decides.
	both, tie := as("avro", avsc(`{"name":"n","type":"long"},{"name":"a","type":"long","default":9},{"name":"b","type":"long","default":9},
		{"name":"c","type":"long","default":9},{"name":"d","type":"long","default":9},{"name":"e","type":"long","default":9},{"name":"item","type":"string"}`)), prefix(avro1ID)+avroSale1
	check(t, append(readings,
		reading{name: "a tie without a registry", feed: both, payload: tie, format: "avro", json: `{"n":0,"a":0,"b":0,"c":0,"d":-1,"e":7,"item":"tea"}`},
		reading{name: "a tie with one", feed: both, registry: true, payload: tie, format: "avro", json: `{"n":7,"a":9,"b":9,"c":9,"d":9,"e":9,"item":"tea"}`},
	))
}

func TestVersionsOfProtobufReadIntoTheNewest(t *testing.T) {
	both, named := as("protobuf", proto1, proto2), as("protobuf", proto2)
	named.Message = "Sale"
	check(t, []reading{
		{name: "bare", feed: both, payload: protoSale, format: "protobuf", json: sale2},
		{name: "empty", feed: both, format: "protobuf", json: `{"n":0,"item":"","qty":0}`},
		{name: "a renamed field", feed: both, registry: true, payload: prefix(proto1ID) + "\x00" + protoSale, format: "protobuf", json: sale2},
		{name: "a second message", feed: as("protobuf"), registry: true, payload: prefix(proto2ID) + "\x02\x02\x0a\x01x", format: "protobuf", json: `{"why":"x"}`},
		{name: "an id in a header", feed: as("protobuf"), registry: true, payload: "\x0a\x01x", headers: header("__value_schema_id", prefix(proto2ID)+"\x02\x02"), format: "protobuf", json: `{"why":"x"}`},
		{name: "a prefix and no registry", feed: both, payload: prefix(99) + "\x00" + protoSale, format: "protobuf", json: sale2},
		{name: "the indexes of another file", feed: named, payload: prefix(99) + "\x04\x0a\x02" + protoSale, format: "protobuf", json: sale2},
		{name: "endless indexes", feed: named, payload: prefix(99) + "\xfe\xff\xff\xff\x0f\x02", format: "protobuf", err: "indexes"},
		{name: "bare and no file", feed: as("protobuf"), registry: true, payload: protoSale, format: "protobuf", err: "needs a .proto file"},
	})
}

func TestAutoTellsFormatsApart(t *testing.T) {
	all := as("auto", avro2, proto2)
	all.Columns = []string{"n", "item", "qty"}
	readings := []reading{
		{name: "JSON", feed: all, payload: " \n" + sale2, format: "json", json: " \n" + sale2},
		{name: "JSON by id", feed: all, registry: true, payload: prefix(jsonID) + sale2, format: "json", json: sale2},
		{name: "Avro by id", feed: all, registry: true, payload: prefix(avro1ID) + avroSale1, format: "avro", json: sale2},
		{name: "Protobuf by id", feed: all, registry: true, payload: prefix(proto1ID) + "\x00" + protoSale, format: "protobuf", json: sale2},
		{name: "the id outranks the header", feed: all, registry: true, payload: prefix(proto1ID) + "\x00" + protoSale, headers: header("content-type", "avro"), format: "protobuf", json: sale2},
		{name: "a missing id", feed: all, registry: true, payload: prefix(missingID) + avroSale1, format: "unknown", err: "not in the registry"},
		{name: "no registry, JSON", feed: all, payload: prefix(9) + sale2, format: "json", json: sale2},
		{name: "no registry, one kind of file", feed: as("auto", avro2), payload: prefix(9) + avroSale2, format: "avro", json: sale2},
		{name: "no registry, two kinds", feed: all, payload: prefix(9) + avroSale2, format: "unknown", err: "no `registry`"},
		{name: "nothing says", feed: all, payload: avroSale2, format: "unknown", err: "names its format"},
		{name: "octets", feed: all, payload: avroSale2, headers: header("content-type", "application/octet-stream"), format: "binary"},
		{name: "JSON as octets", feed: all, payload: sale2, headers: header("content-type", "application/octet-stream"), format: "json", json: sale2},
		{name: "JSON as text", feed: all, payload: sale2, headers: header("content-type", "text/plain"), format: "json", json: sale2},
		{name: "a decoder of the user's", feed: all, payload: customSale, headers: header("content-type", "application/x-pair"), format: "pair", json: `{"n":7}`},
	}
	for name, labels := range map[string][]string{
		"avro":     {"avro/binary", "application/avro", "application/vnd.apache.avro+binary", `"application/vnd.sale.v1+avro"`, "AVRO"},
		"protobuf": {"application/x-protobuf", "application/protobuf; proto=shop.Sale", "application/vnd.google.protobuf", "application/grpc+proto"},
		"csv":      {"text/csv; charset=utf-8", "application/csv"},
		"json":     {"application/json", "application/vnd.kafka.avro.v2+json"},
	} {
		payload := map[string]string{"avro": avroSale2, "protobuf": protoSale, "csv": "7,tea,0", "json": sale2}[name]
		for i, label := range labels {
			key := []string{"content-type", "Content-Type", "contentType", "content_type"}[i%4]
			readings = append(readings, reading{name: label, feed: all, payload: payload, headers: header(key, label), format: name, json: sale2})
		}
	}
	check(t, readings)
}

func TestAFailureNamesTheSettingThatWouldRead(t *testing.T) {
	framed := string((&frame.Frame{Payload: []byte(sale1)}).Append(nil))
	check(t, []reading{
		{name: "JSON", feed: as("avro", avro1), payload: sale1, format: "avro", err: "`format: json`"},
		{name: "an envelope", feed: as("protobuf", proto1), payload: `{"format":"json","payload":{}}`, format: "protobuf", err: "an envelope, which `format: auto`"},
		{name: "a frame", feed: as("avro", avro1), payload: framed, format: "avro", err: "`framing: frames`"},
		{name: "CSV", feed: as("auto"), payload: "7,tea", format: "unknown", err: "`format: csv`"},
		{name: "a header", feed: as("avro", avro1), payload: protoSale, headers: header("content-type", "protobuf"), format: "avro", err: "`format: protobuf`"},
	})
	r, failed := newReader(t, as("json"), ""), errors.New("not a JSON object")
	require.ErrorContains(t, r.Explain(failed, []byte(prefix(1)+avroSale1), nil), "`format: auto` with a `registry`")
	require.ErrorContains(t, r.Explain(failed, []byte("Obj\x01"), nil), "`format: avro`")
	assert.Equal(t, failed, r.Explain(failed, []byte(`{"a":1,"b"`), nil))
}

func TestAnOutageOfTheRegistryIsNoVerdict(t *testing.T) {
	fake := seeded(t)
	fake.Down()
	payload := []byte(prefix(avro1ID) + avroSale1)
	var readers []*format.Reader
	for _, f := range []feed.Format{as("auto"), as("avro"), as("avro", avro1)} {
		readers = append(readers, newReader(t, f, fake.URL))
		_, err := readers[len(readers)-1].Read(t.Context(), payload, nil)
		require.ErrorIs(t, err, format.ErrRegistry)
	}
	fake.Up()
	for _, r := range readers {
		content, err := r.Read(t.Context(), payload, nil)
		require.NoError(t, err)
		assert.JSONEq(t, sale1, string(content.JSON))
	}
}

func TestAUsersDecoderCannotStopTheJob(t *testing.T) {
	check(t, []reading{
		{name: "good", feed: as("pair"), payload: customSale, format: "pair", json: `{"n":7}`},
		{name: "an error", feed: as("pair"), format: "pair", err: "as pair: empty"},
		{name: "a panic", feed: as("pair"), payload: "n", format: "pair", err: "panicked"},
	})
	assert.Panics(t, func() { format.Register("avro", func(dst, _ []byte) ([]byte, error) { return dst, nil }) })
}

func TestADecoderThatReturnsItsPayloadDoesNotLoseIt(t *testing.T) {
	r, first := newReader(t, as("trimmed"), ""), []byte(sale2)
	kept := slices.Clone(first)
	for _, payload := range [][]byte{first, []byte(`{"x":1}`)} {
		_, err := r.Read(t.Context(), payload, nil)
		require.NoError(t, err)
	}
	assert.Equal(t, kept, first)
}

func TestABadFormatFailsAtTheStart(t *testing.T) {
	for want, f := range map[string]feed.Format{
		`pair, trimmed, not "xml"`: as("xml"),
		"needs a .proto file":      as("protobuf"),
		"sale.avsc: ":              as("avro", avsc("{}")),
		"has no message Gift":      {Name: "auto", Schemas: []feed.Schema{proto2}, Message: "Gift"},
		"one character":            {Name: "csv", Separator: "::"},
	} {
		_, err := format.NewReader(f, feed.Registry{}, worker.Brief)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		sale1, avroSale1, protoSale, "a,b\n1,\"x\"", prefix(1) + avroSale1, prefix(1) + "\x02\x02" + protoSale, "Obj\x01", "\xc3\x01",
		envelope("avro", 1, "", avroSale1), envelope("csv", 1, "", string(gzipped("1,2"))), envelope("protobuf", 2, `"compression":"snappy",`, "\x01\x00a"),
	} {
		f.Add([]byte(seed), "")
		f.Add([]byte(seed), "text/csv")
	}
	var readers []*format.Reader
	for _, name := range []string{"auto", "avro", "protobuf", "csv"} {
		readers = append(readers, newReader(f, feed.Format{Name: name, Schemas: []feed.Schema{avro1, avro2, proto2}, Columns: []string{"a", "b"}}, ""))
	}
	f.Fuzz(func(t *testing.T, payload []byte, label string) {
		kept := bytes.Clone(payload)
		for _, r := range readers {
			content, err := r.Read(t.Context(), payload, header("content-type", label))
			require.NotEmpty(t, content.Format)
			require.Equal(t, kept, payload)
			if err == nil && slices.Contains([]string{"avro", "protobuf", "csv"}, content.Format) {
				require.True(t, json.Valid(content.JSON), "%s", content.JSON)
			}
		}
	})
}
