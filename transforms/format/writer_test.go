package format_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/format/avro"
	"github.com/plumbline/plumbline/transforms/topic"
)

func sales(f feed.Format, registry string) feed.Feed {
	sales := feed.New("sales")
	sales.Format, sales.Registry.URL = f, registry
	return sales
}

func write(t testing.TB, as string, f feed.Feed, json string) ([]byte, topic.Headers) {
	t.Helper()
	w, err := format.NewWriter(t.Context(), as, f)
	require.NoError(t, err)
	value, headers, err := w.Write([]byte(json))
	require.NoError(t, err)
	return value, headers
}

func TestWhatIsWrittenIsReadByTheFeedAndByAuto(t *testing.T) {
	files := feed.Format{Schemas: []feed.Schema{avro1, avro2, proto1, proto2}, Columns: []string{"n", "item", "qty"}, Separator: ";"}
	registry := rig.NewRegistry(t)
	for _, setup := range []struct {
		name string
		feed feed.Feed
	}{
		{"nothing", sales(feed.Format{}, "")},
		{"an empty registry", sales(feed.Format{}, registry.URL)},
		{"files", sales(files, "")},
		{"files and a registry", sales(files, registry.URL)},
		{"the registry alone", sales(feed.Format{}, registry.URL)},
	} {
		for _, as := range format.Writable {
			t.Run(setup.name+"/"+as, func(t *testing.T) {
				f := setup.feed
				if as == "protobuf" && f.Format.Schemas == nil && setup.name != "the registry alone" {
					_, err := format.NewWriter(t.Context(), as, f)
					require.ErrorContains(t, err, "a .proto file as the feed's `schema`")
					return
				}
				for _, record := range []string{sale2, `{"n":0,"item":"1","qty":-1}`, `{"n":9007199254740993,"item":"a;\"b\",\r\n","qty":1}`} {
					value, headers := write(t, as, f, record)
					for _, f.Format.Name = range []string{as, "auto"} {
						if bytes.HasPrefix([]byte(f.Format.Name), []byte(format.Envelope)) {
							continue
						}
						content, err := newReader(t, f.Format, f.Registry.URL).Read(t.Context(), value, headers)
						require.NoError(t, err)
						assert.Equal(t, record, string(content.JSON))
					}
				}
			})
		}
	}
	for subject, kind := range map[string]sr.SchemaType{"sales-value": sr.TypeAvro, "sales-protobuf-value": sr.TypeProtobuf} {
		s, found := registry.GetSchema(subject, 1)
		require.True(t, found, subject)
		assert.Equal(t, kind, s.Type)
	}
}

func TestTheBytesAreThoseOfTheSpecifications(t *testing.T) {
	refund := as("protobuf", proto2)
	refund.Message = "Refund"
	for _, c := range []struct {
		feed       feed.Feed
		json, want string
	}{
		{sales(as("avro", avro1), ""), sale1, avroSale1},
		{sales(as("avro", avro1), rig.NewRegistry(t).URL), sale1, prefix(1) + avroSale1},
		{sales(as("protobuf", proto2), rig.NewRegistry(t).URL), sale1, prefix(1) + "\x00" + protoSale},
		{sales(refund, rig.NewRegistry(t).URL), `{"why":"x"}`, prefix(1) + "\x02\x02\x0a\x01x"},
		{sales(as("csv"), ""), `{"a":{"b":1,"c":[1,2]},"d":null}`, "a.b,a.c,d\n1,\"[1,2]\","},
		{sales(feed.Format{Name: "csv", Columns: []string{"a"}}, ""), `{}`, `""`},
	} {
		value, _ := write(t, c.feed.Format.Name, c.feed, c.json)
		assert.Equal(t, c.want, string(value))
	}
}

func TestAFieldWithNoColumnIsNotDropped(t *testing.T) {
	w, err := format.NewWriter(t.Context(), "csv", sales(feed.Format{Columns: []string{"n"}}, ""))
	require.NoError(t, err)
	_, _, err = w.Write([]byte(sale1))
	require.ErrorContains(t, err, "field item is not one of")
}

func TestAutoKnowsAvrosMagicBytes(t *testing.T) {
	schema, err := avro.Parse(avro1)
	require.NoError(t, err)
	value, _ := write(t, "avro", sales(as("avro"), ""), sale1)
	container := string(value)
	// A container ends with its one block: a count, a size, the record, and the 16 bytes that end the header too.
	block := container[len(container)-2-len(avroSale1)-16:]
	check(t, []reading{
		{name: "a single object", feed: as("auto", avro1, avro2), payload: string(schema.AppendSingleObjectHeader(nil)) + avroSale1, format: "avro", json: sale2},
		{name: "a container", feed: as("auto"), payload: container, format: "avro", json: sale1},
		{name: "two records", feed: as("auto"), payload: container + block, format: "avro", err: "several records"},
		{name: "no record", feed: as("auto"), payload: container[:len(container)-len(block)], format: "avro", err: "no record"},
	})
	content, err := newReader(t, as("auto"), "").Read(t.Context(), value, nil)
	require.NoError(t, err)
	assert.Equal(t, avroSale1, string(content.Payload), "a retry has another sync marker")
}

func BenchmarkRead(b *testing.B) {
	const record = `{"n":123456,"item":"green tea, 500 g","qty":12,"region":"europe-west","ts":1700000000000,"amount":12.5}`
	f := sales(feed.Format{Columns: []string{"n", "item", "qty", "region", "ts", "amount"}, Schemas: []feed.Schema{
		avsc(`{"name":"n","type":"long"},{"name":"item","type":"string"},{"name":"qty","type":"int"},{"name":"region","type":"string"},{"name":"ts","type":"long"},{"name":"amount","type":"double"}`),
		proto(`message Sale { int64 n = 1; string item = 2; int32 qty = 3; string region = 4; int64 ts = 5; double amount = 6; }`),
	}}, rig.NewRegistry(b).URL)
	f.Format.Name = "auto"
	for _, as := range format.Writable {
		b.Run(as, func(b *testing.B) {
			value, headers := write(b, as, f, record)
			r := newReader(b, f.Format, f.Registry.URL)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := r.Read(b.Context(), value, headers); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
