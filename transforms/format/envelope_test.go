package format_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/format"
)

func envelope(name string, version int, keys, payload string) string {
	return fmt.Sprintf(`{"format":%q,"version":%d,"timestamp":1700000000,%s"payload":%q}`, name, version, keys, base64.StdEncoding.EncodeToString([]byte(payload)))
}

func gzipped(text string) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.Bytes()
}

func packings(text string) map[string][]byte {
	var framed bytes.Buffer
	w := snappy.NewBufferedWriter(&framed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return map[string][]byte{
		"gzip": gzipped(text), "snappy": snappy.Encode(nil, []byte(text)), "snappy-framed": framed.Bytes(), "xerial-snappy": xerial.Encode(nil, []byte(text)),
	}
}

func TestEveryPackingOfEveryFormatIsRead(t *testing.T) {
	all := as("auto", avro2, proto2)
	all.Columns = []string{"n", "item", "qty"}
	var readings []reading
	for name, payload := range map[string]string{"json": sale2, "avro": avroSale2, "protobuf": protoSale, "csv": "7,tea,0"} {
		readings = append(readings, reading{name: name, feed: all, payload: envelope(name, 9, "", payload), format: name, json: sale2})
		for packing, packed := range packings(payload) {
			for _, keys := range []string{"", `"compression":"` + packing + `",`, `"encoding":"` + strings.ToUpper(packing) + `+base64",`, `"encoding":"base64",`} {
				readings = append(readings, reading{name: name + " " + packing + keys, feed: all, payload: envelope(name, 1, keys, string(packed)), format: name, json: sale2})
			}
		}
	}
	check(t, readings)
}

func TestEnvelopesAsPeopleWriteThem(t *testing.T) {
	auto := as("auto")
	// These two files read each other's bytes, so only the version tells them apart.
	swapped := as("auto", avsc(`{"name":"a","type":"long"},{"name":"b","type":"long"}`), avsc(`{"name":"b","type":"long"},{"name":"a","type":"long"}`))
	check(t, []reading{
		{name: "inline", feed: auto, payload: `{ "payload" : ` + sale1 + ` , "format" : "JSON" }`, format: "json", json: sale1},
		{name: "labelled", feed: auto, payload: envelope("json", 1, "", sale1), headers: header("content-type", "application/json"), format: "json", json: sale1},
		{name: "more keys", feed: auto, payload: envelope("application/json", 1, `"trace":[1],`, sale1), format: "json", json: sale1},
		{name: "JSON in a string", feed: auto, payload: fmt.Sprintf(`{"format":"json","payload":%q}`, sale1), format: "json", json: sale1},
		{name: "CSV in a string", feed: auto, payload: `{"format":"csv","payload":"n,item\n7,tea"}`, format: "csv", json: sale1},
		{name: "escaped slashes", feed: auto, payload: `{"format":"json","payload":"eyJhIjoiPz8\/In0="}`, format: "json", json: `{"a":"???"}`},
		{name: "the URL alphabet", feed: auto, payload: `{"format":"json","payload":"eyJhIjoiPz8_In0"}`, format: "json", json: `{"a":"???"}`},
		{name: "a prefix within", feed: auto, registry: true, payload: envelope("avro", 1, "", prefix(avro1ID)+avroSale1), format: "avro", json: sale1},
		{name: "version 1", feed: swapped, payload: envelope("avro", 1, "", "\x02\x04"), format: "avro", json: `{"b":2,"a":1}`},
		{name: "version v2.0", feed: swapped, payload: `{"format":"avro","version":"v2.0","payload":"AgQ="}`, format: "avro", json: `{"b":1,"a":2}`},
		{name: "version 3", feed: swapped, payload: envelope("avro", 3, "", "\x02\x04"), format: "avro", err: "lists 2 Avro files"},
		{name: "a newer Protobuf", feed: as("auto", proto1, proto2), payload: envelope("protobuf", 3, "", protoSale), format: "protobuf", json: sale2},
		{name: "xml", feed: auto, payload: envelope("xml", 1, "", "<a/>"), format: "unknown", err: `"xml", which has no decoder`},
		{name: "zstd", feed: auto, payload: envelope("json", 1, `"compression":"zstd",`, "x"), format: "json", err: "only gzip and snappy"},
		{name: "not gzip", feed: auto, payload: envelope("json", 1, `"compression":"gzip",`, sale1), format: "json", err: "as gzip"},
		{name: "not base64", feed: swapped, payload: `{"format":"avro","payload":"?"}`, format: "avro", err: "not base64"},
		{name: "null", feed: auto, payload: `{"format":"json","payload":null}`, format: "json", err: "must be an object or a string"},
	})
}

func TestAnEventIsNotTakenForAnEnvelope(t *testing.T) {
	var readings []reading
	for _, event := range []string{
		`{"id":1,"payload":{"a":1}}`,
		`{"id":1,"format":"json"}`,
		`{"id":1,"format":"json","payload":{"a":1},"timestamp":5}`,
		`{"format":"pdf","payload":"aGk="}`,
		`{"id":1,"format":"pdf","version":1,"timestamp":5,"payload":"aGk="}`,
		`{"inner":{"format":"json","payload":{}}}`,
		`{"format":"json","payload":{}} and more`,
	} {
		readings = append(readings, reading{name: event, feed: as("auto"), payload: event, format: "json", json: event})
	}
	check(t, readings)
}

func TestARetryInANewEnvelopeHasTheSamePayload(t *testing.T) {
	r := newReader(t, as("auto"), "")
	for timestamp, payload := range map[string]string{
		"1700000000":           envelope("json", 1, "", string(gzipped(sale1))),
		"2024-05-01T00:00:00Z": `{"format":"json","timestamp":"2024-05-01T00:00:00Z","payload":` + sale1 + `}`,
		"":                     sale1,
	} {
		content, err := r.Read(t.Context(), []byte(payload), nil)
		require.NoError(t, err)
		assert.Equal(t, sale1, string(content.Payload)) //nolint:testifylint // a fingerprint needs the very bytes
		assert.Equal(t, timestamp, string(content.Timestamp))
	}
}

func TestUnpackingIsBounded(t *testing.T) {
	r, largest := newReader(t, as("auto"), ""), strings.Repeat(" ", format.MaxUnpacked)
	read := func(packing string, packed []byte) (*format.Content, error) {
		return r.Read(t.Context(), []byte(envelope("binary", 1, `"compression":"`+packing+`",`, string(packed))), nil)
	}
	for packing, packed := range packings(largest) {
		content, err := read(packing, packed)
		require.NoError(t, err, packing)
		assert.Len(t, content.Payload, len(largest), packing)
	}
	for packing, packed := range packings(largest + " ") {
		_, err := read(packing, packed)
		require.ErrorContains(t, err, "over 16 MiB", packing)
	}
	_, err := read("snappy", []byte("\xff\xff\xff\xff\x0f\x00a"))
	require.ErrorContains(t, err, "corrupt", "4 GB from 7 bytes")
}
