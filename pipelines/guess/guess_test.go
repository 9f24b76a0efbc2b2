package guess

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/kafka"
	_ "github.com/plumbline/plumbline/io/registry"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
)

var noon = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

// sample has 60 messages, a second apart. In each, $I is its index, $H half of that, $D its index modulo 3, $N a third
// of it, $T and $U its time as text and in milliseconds, and $B a time long before. A key comes before "=>".
func sample(texts ...string) *kafka.Sample {
	s := &kafka.Sample{Partitions: 1}
	for i := range 60 {
		at := noon.Add(time.Duration(i) * time.Second)
		text := strings.NewReplacer("$I", fmt.Sprint(i), "$H", fmt.Sprint(i/2), "$D", fmt.Sprint(i%3), "$N", fmt.Sprint(i/3), "$T", at.Format(time.RFC3339),
			"$U", fmt.Sprint(at.UnixMilli()), "$B", at.AddDate(-1-i*7%20, 0, 0).Format(time.DateOnly)).Replace(texts[i%len(texts)])
		m := topic.Message{Offset: int64(i), Timestamp: feed.At(at), Value: []byte(text)}
		if key, value, ok := strings.Cut(text, "=>"); ok {
			m.Key, m.Value = []byte(key), []byte(value)
		}
		s.Messages = append(s.Messages, kafka.Sampled{Message: m})
	}
	return s
}

// chosen returns the choices that start with a prefix.
func chosen(t *testing.T, s *kafka.Sample, prefixes ...string) string {
	t.Helper()
	g, err := Feed(t.Context(), feed.New("shop.orders.v1"), s)
	require.NoError(t, err)
	var lines []string
	for _, line := range g.Choices() {
		for _, prefix := range prefixes {
			if strings.HasPrefix(line, prefix) {
				lines = append(lines, strings.TrimPrefix(line, "fields."))
			}
		}
	}
	return strings.Join(lines, "; ")
}

func TestIdentityNeverLosesARecord(t *testing.T) {
	for text, want := range map[string]string{
		`{"customer_id": $I, "meta": {"eventId": "e$I"}}`: "id: meta.eventId",
		`{"event_id": "e$H", "retry_of": $H}`:             "id: event_id",
		`{"id": $I}`:                                      "id: id",
		`{"order_id": $I}`:                                "id: order_id",
		`{"device": "d$D", "n": $N, "event_id": $I}`:      "source: device; seq: n",
		`{"truck": "t$D", "seqNo": $N, "epoch": 1}`:       "source: truck; seq: seqNo; epoch: epoch",
		`t$D=>{"seq": $N, "x": $I}`:                       "source: kafka.key; seq: seq",

		`{"customer_id": $I}`:                  "",
		`c$I=>{"amount": $I}`:                  "",
		`{"parent_event_id": $I}`:              "",
		`{"event_id": $H, "amount": $I}`:       "",
		`{"id": $I, "version": 1}`:             "",
		`{"device": "d$D", "n": $D, "x": $I}`:  "",
		`{"device": "d", "seq": $H, "x": $I}`:  "",
		`{"region": "r$D", "seq": $I}`:         "",
		`{"customer": "c$H", "n": $I, "x": 1}`: "",
	} {
		assert.Equal(t, want, chosen(t, sample(text), "fields.id", "fields.s", "fields.epoch"), text)
	}
	assert.Empty(t, chosen(t, sample(`{"event_id": $I}`, `{"ping": $I}`), "fields.id"))
}

func TestKeyIsAnIDOnlyIfNothingSaysOtherwise(t *testing.T) {
	for text, want := range map[string]string{`k$I=>{"amount": $I}`: "id: kafka.key", `c$I=>{"customer": "c$I"}`: "", `k$H=>{"amount": $I}`: ""} {
		s := sample(text)
		s.Whole = true
		assert.Equal(t, want, chosen(t, s, "fields.id"), text)
	}
}

func TestTimeIsTheEventsOwn(t *testing.T) {
	for text, want := range map[string]string{
		`{"signup_date": "$B", "paid": "$T"}`:        "time: paid",
		`{"ingested_at": "$T", "eventTime": $U}`:     "time: eventTime",
		`{"birth_date": "$B"}`:                       "",
		`{"phone": $U}`:                              "",
		`{"expires_at": "2999-01-01", "time": 0.25}`: "",
	} {
		assert.Equal(t, want, chosen(t, sample(text), "fields.time"), text)
	}
}

func TestOnlyAmountsAreSummed(t *testing.T) {
	assert.Equal(t, `group_by: [region]; measures."Total Amount": {sum: "record[\"Total Amount\"]"}; measures.qty: {sum: qty}`,
		chosen(t, sample(`{"name": "n$D", "region": "r$D", "zip": $I, "temp": $I, "Total Amount": "$I.50", "qty": $D, "fee": "x$I"}`), "group_by", "measures"))
}

func TestFormats(t *testing.T) {
	framed := func(payload string) string {
		return string((&frame.Frame{Time: noon.UnixMilli(), Payload: []byte(payload)}).Append(nil))
	}
	envelope := `{"format": "json", "version": 1, "timestamp": "$T", "payload": {"a": 1}}`
	for want, texts := range map[string][]string{
		"framing: none; format: json":                  {`{"a": 1, "b": 2}`, `{"a": 1, "b": 2}`, `{"a": 1, "b`},
		"framing: none; format: auto; time: timestamp": {envelope},
		"framing: none; format: auto":                  {`{"a": 1}`, framed(`{"a": 1}`)},
		"framing: none; format: binary":                {"\x08\x96\x01,$I"},
		"framing: frames; format: json":                {framed(`{"a": 1}`), framed(`{"a": 1}`), "damaged"},
		"framing: frames; format: binary":              {framed("\x01\x02")},

		`framing: none; format: csv; separator: ";"; time: ts`:                                   {"ts;a;b\n$T;1,5;x"},
		`framing: none; format: csv; separator: ","; columns: [column1, column2]; time: column2`: {"a$I,$T"},
	} {
		assert.Equal(t, want, chosen(t, sample(texts...), "framing", "format", "separator", "columns", "fields.time"))
	}
	_, err := Feed(t.Context(), feed.New("orders"), sample("\x00\x00\x00\x00\x07\x02a"))
	require.ErrorContains(t, err, "--registry URL")
}

func TestRegistryTellsTheFormat(t *testing.T) {
	f := feed.New("orders")
	f.Registry.URL = rig.NewRegistry(t).URL
	f.Format.Schemas = []feed.Schema{{Format: feed.Avro, Name: "order.avsc",
		Text: `{"type": "record", "name": "Order", "fields": [{"name": "event_id", "type": "long"}]}`}}
	writer, err := format.NewWriter(t.Context(), feed.Avro, f)
	require.NoError(t, err)
	s := sample(`{"event_id": $I}`)
	for i := range s.Messages {
		m := &s.Messages[i]
		m.Value, m.Headers, err = writer.Write(m.Value)
		require.NoError(t, err)
	}
	f.Format.Schemas = nil
	g, err := Feed(t.Context(), f, s)
	require.NoError(t, err)
	assert.Subset(t, g.Choices(), []string{"format: avro", "fields.id: event_id"})
}

func FuzzScalar(f *testing.F) {
	for _, text := range []string{"null", "a: b", "x\ny: 1", "\u2028\u0085\ufeff\x00\x7f", `"`, "*a", "1e3", "~"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		var got []any
		require.NoError(t, yaml.Unmarshal([]byte(List(text)), &got))
		require.Equal(t, []any{text}, got)
	})
}
