package decode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

func unframedFeed(h feed.Header) feed.Feed {
	f := feed.New("orders")
	f.Unframed, f.Header = true, h
	return f
}

// verdictOn writes what f makes of a message that has a key and a header: "source/epoch/seq time", or why not.
func verdictOn(t *testing.T, f feed.Feed, value string) (verdict string) {
	d, in := decoder(t, f), atNoon([]byte(value))
	in.Messages[0].Key, in.Messages[0].Headers = []byte{0, 0, 1, 0xFF}, topic.Headers(nil).With("Event-ID", []byte("e1"))
	d.Watch = func(s Seen) {
		if verdict = strings.TrimSuffix(string(s.Reason)+": "+s.Detail, ": "); s.Reason == "" {
			verdict = fmt.Sprintf("%s/%d/%d %s", s.Source, s.Epoch, s.Seq, s.Time.UTC().Format("15:04:05.999"))
		}
	}
	d.Fetch(in, noon)
	return verdict
}

func TestIdentityAndTimeComeFromFields(t *testing.T) {
	bySeq := feed.Header{Source: "device", Epoch: "boot", Seq: "n"}
	for _, c := range []struct {
		header      feed.Header
		value, want string
	}{
		{bySeq, `{"device":"till é","n":18446744073709551615}`, "till é/0/18446744073709551615 12:00:00"},
		{bySeq, `{"device":7,"boot":"2","n":1.20e1}`, "7/2/12 12:00:00"},
		{bySeq, `{"device":7,"n":-1}`, `payload: field n is "-1": not a whole number from 0 to 18446744073709551615`},
		{bySeq, `{"device":7,"n":1,"boot":4294967296}`, `payload: field boot is "4294967296": not a whole number from 0 to 4294967295`},
		{bySeq, `{"device":null,"n":1}`, "payload: field device is missing or null"},
		{bySeq, `{"device":"","n":1}`, "payload: field device is empty"},
		{bySeq, `{"device":"\u0000","n":1}`, "payload: field device is not valid UTF-8, or holds a NUL"},
		{feed.Header{Seq: "n"}, `{"n":5}`, "0/0/5 12:00:00"},
		{feed.Header{ID: []string{"id"}}, `{"id":"` + strings.Repeat("x", 1001) + `"}`, "payload: field id takes 1001 bytes, and the limit is 1000"},
		{feed.Header{ID: []string{"a", "b.c"}}, `{"a":"x\",\"y","b":{"c":1}}`, `["x\",\"y","1"]/0/0 12:00:00`},
		{feed.Header{ID: []string{feed.KeyField}}, "no JSON", "0x000001ff/0/0 12:00:00"},
		{feed.Header{ID: []string{feed.HeaderPrefix + "event-id"}}, "no JSON", "e1/0/0 12:00:00"},
		{feed.Header{ID: []string{feed.HeaderPrefix + "other"}}, "{}", "payload: field kafka.headers.other is missing or null"},
		{feed.Header{Time: "ts"}, `{"ts":"2026-03-01T12:59:00.5+01:00"}`, "3/0/0 11:59:00.5"},
		{feed.Header{Time: "ts"}, `{"ts":1772366340}`, "3/0/0 11:59:00"},
		{feed.Header{Time: "ts"}, `{"ts":1772366340123456789}`, "3/0/0 11:59:00.123"},
		{feed.Header{Time: "ts"}, `{"ts":0}`, "too_old: the event time 1970-01-01T00:00:00Z is before min_time, 2000-01-01T00:00:00Z"},
		{feed.Header{Time: "ts"}, `{"ts":"2026-02-30"}`, `payload: field ts is "2026-02-30": no such date`},
	} {
		assert.Equal(t, c.want, verdictOn(t, unframedFeed(c.header), c.value), c.value)
	}
}

func TestFilterComesBeforeEveryFaultOfARecord(t *testing.T) {
	f := unframedFeed(feed.Header{ID: []string{"id"}, Time: "ts"})
	f.Where, f.Rules = "record.size > 0", []feed.Rule{{Name: "positive", Condition: "record.amount > 0"}}
	for value, want := range map[string]string{
		`{"type":"ping"}`:                               "filtered",
		`{"size":0,"ts":"never","amount":-1}`:           "filtered",
		`{"size":1,"amount":-1}`:                        "payload: field ts is missing or null",
		`{"size":1,"id":1,"ts":1772366340,"amount":-1}`: "rule: rule positive: amount is -1",
		`{"size":1,"id":1,"ts":1772366340,"amount":1}`:  "1/0/0 11:59:00",
	} {
		assert.Equal(t, want, verdictOn(t, f, value), value)
	}
	assert.Regexp(t, `^rule: where: .*size`, verdictOn(t, f, `{"size":"big","id":1,"ts":1772366340}`))
	assert.Regexp(t, `^rule: rule positive: .*amount`, verdictOn(t, f, `{"size":1,"id":1,"ts":1772366340}`))
}

func TestPayloadIsOpenedForARuleOnAllOfItAndNotForOneOnTheKey(t *testing.T) {
	f := unframedFeed(feed.Header{})
	f.Rules = []feed.Rule{{Name: "priced", Condition: `"price" in record`}}
	assert.Equal(t, "3/0/0 12:00:00", verdictOn(t, f, `{"price":1}`))
	f.Format.Name = feed.Binary
	assert.Equal(t, "payload: the payload is binary, and so has no fields", verdictOn(t, f, "\xff"))
	f.Format.Name, f.Rules[0].Condition = "", `kafka.headers["event-id"] == "e1"`
	assert.Equal(t, "3/0/0 12:00:00", verdictOn(t, f, "\xff"))
}

func TestFrameAmongOtherFormatsStandsInForMissingFields(t *testing.T) {
	f := unframedFeed(feed.Header{Source: "device", Seq: "n", Time: "ts"})
	f.Format.Name = feed.Auto
	assert.Equal(t, "7/0/1 11:59:00", verdictOn(t, f, string(event(noon-minute, `{}`))))
	assert.Equal(t, "a/0/2 11:59:00", verdictOn(t, f, string(event(noon, `{"device":"a","n":2,"ts":1772366340}`))))
	assert.Contains(t, verdictOn(t, f, string(forged(noon, `{}`))), "fingerprint")
}

// An aside must give the same record again from what it keeps, or the diff could explain nothing by it.
func FuzzUnframed(f *testing.F) {
	f.Add([]byte(`{"ts":1772366340,"amount":1.5,"v":2}`), []byte("k"))
	f.Add([]byte(`{"format":"json","version":1,"timestamp":1,"payload":{"ts":1772366340,"amount":-1}}`), []byte{0xFF})
	f.Add(event(noon, `{"amount":2,"v":"2026-01-01"}`), []byte("k"))
	orders := unframedFeed(feed.Header{ID: []string{feed.KeyField}, Time: "ts"})
	orders.Format.Name, orders.Where, orders.Latest = feed.Auto, "record.amount > 0", feed.Versions{Key: feed.KeyField, Version: "v"}
	orders.Measures = []feed.Measure{{Name: "double", Op: feed.Sum, Field: "amount * 2"}}
	d, again := decoder(f, orders), decoder(f, orders.Batch())
	f.Fuzz(func(t *testing.T, value, key []byte) {
		in := atNoon(append([]byte{}, value...))
		in.Messages[0].Key, in.Watermark = key, noon+100*minute
		out := d.Fetch(in, noon)
		require.Positive(t, int64(len(out.Block.Asides))+out.Tallies.Filtered())
		for _, a := range out.Block.Asides {
			if a.Reason == block.Late {
				passed, b, err := again.Again(t.Context(), []*block.Aside{&a})
				require.NoError(t, err)
				require.Len(t, passed, 1)
				require.Equal(t, a.Identity, b.Identity(&b.Records[0]))
				require.Equal(t, a.Version.Rank, b.Versions[0].Rank)
			}
		}
	})
}
