package protobuf

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
)

func read(t testing.TB, m *Message, data string) string {
	t.Helper()
	text, _, err := NewReader(m, nil).Read(nil, []byte(data))
	require.NoError(t, err)
	return string(text)
}

// google encodes a message from Protobuf's own JSON, with no code of ours.
func google(t testing.TB, m *Message, text string) []byte {
	t.Helper()
	message := dynamicpb.NewMessage(m.descriptor)
	require.NoError(t, protojson.Unmarshal([]byte(text), message))
	data, err := proto.Marshal(message)
	require.NoError(t, err)
	return data
}

func holding(t testing.TB, fieldType string) *Message {
	return first(t, proto3+"enum E { ZERO = 0; ONE = 1; } message M { "+fieldType+" v = 1; }")
}

func TestWellKnownMessagesAreBareValues(t *testing.T) {
	for fieldType, cases := range map[string]map[string]string{
		"google.protobuf.Timestamp": {`"1970-01-01T00:00:00Z"`: `"1970-01-01T00:00:00Z"`, `"1969-03-28T12:00:00.250+02:00"`: `"1969-03-28T10:00:00.25Z"`},
		"google.protobuf.Duration":  {`"0s"`: `0`, `"100s"`: `100`, `"-0.000000010s"`: `-0.00000001`, `"-12.5s"`: `-12.5`},
		"google.type.Date":          {`{"year":2024,"month":2,"day":29}`: `"2024-02-29"`, `{"month":2,"day":29}`: `{"year":0,"month":2,"day":29}`},
		"google.type.Decimal":       {`{}`: `0`, `{"value":"100.10"}`: `100.1`, `{"value":"+.5e1"}`: `5`, `{"value":"-12345678901234567890.00"}`: `-12345678901234567890`},
		"confluent.type.Decimal":    {`{}`: `0`, `{"value":"/w==","scale":2}`: `-0.01`, `{"value":"AIA=","scale":-1}`: `1280`, `{"value":"/wAAAAAAAAAA","scale":1}`: `-1844674407370955161.6`},
		"google.protobuf.BoolValue": {`false`: `false`, `null`: `null`},
		"google.protobuf.Value":     {`{"b":[1,null,{}],"a":""}`: `{"a":"","b":[1,null,{}]}`},
	} {
		m := holding(t, fieldType)
		for theirs, want := range cases {
			got := read(t, m, string(google(t, m, `{"v":`+theirs+`}`)))
			assert.Equal(t, `{"v":`+want+`}`, got)
			checkWritesBack(t, m, []byte(got))
		}
	}
}

func TestWellKnownNameWithOtherFieldsIsAnObject(t *testing.T) {
	m := first(t, `syntax = "proto3"; package google.protobuf; message M { Timestamp at = 1; } message Timestamp { string text = 1; }`)
	assert.JSONEq(t, `{"at":{"text":""}}`, read(t, m, "\x0a\x00"))
}

func TestDamageNamesItsField(t *testing.T) {
	for _, c := range []struct{ fieldType, data, want string }{
		{"string", "\x0a\x01\xff", "v: the text is not UTF-8"},
		{"M", "\x0a\x04\x0a\x02\x0a\x05", "v.v: not Protobuf, or cut short"},
		{"int32", "\x00\x00", "not Protobuf, or cut short"},
		{"int32", "\x0c", "not Protobuf, or cut short"},
		{"int32", `{"v": 1}`, "not Protobuf, or cut short"},
		{"double", "\x08\x05", "v: written as a varint, which is no double"},
		{"repeated fixed32", "\x0a\x03abc", "v: not Protobuf, or cut short"},
		{"google.protobuf.Timestamp", "\x0a\x07\x08\x80\x80\x80\x80\x80\x40", "v: not a time in the years 1 to 9999"},
		{"google.type.Decimal", "\x0a\x05\x0a\x031,}", "v: not a number"},
		{"confluent.type.Decimal", "\x0a\x09\x0a\x01\x01\x18\xff\xff\xff\xff\x07", "v: a decimal of over 400 digits, or with a scale beyond ±400"},
	} {
		text, _, err := NewReader(holding(t, c.fieldType), nil).Read([]byte("kept"), []byte(c.data))
		require.EqualError(t, err, c.want)
		assert.Equal(t, "kept", string(text))
	}
	_, _, err := NewReader(first(t, proto2+"message M { required int32 id = 1; }"), nil).Read(nil, nil)
	require.EqualError(t, err, "id: required, and missing")
}

func TestVersionsReadIntoTheNewestFields(t *testing.T) {
	old := parse(t, `syntax = "proto3"; package v1; enum E { A = 0; GONE = 1; }
		message Order { string id = 1; int64 n = 2; string coupon = 3; Buyer buyer = 4; float price = 5; E e = 6; }
		message Buyer { string name = 1; } message Refund { int32 cents = 1; }`)
	newest := parse(t, `syntax = "proto3"; package v2; enum E { A = 0; } message Customer { string full_name = 1; }
		message Order { int32 qty = 2; string order_id = 1; Customer customer = 4; double price = 5; E e = 6; bool gift = 8; }`)
	reader := NewReader(old.top[0], newest)
	data := append(google(t, old.top[0], `{"id":"a","n":5000000000,"coupon":"x","buyer":{"name":"Al"},"e":"GONE"}`), "\x38\x01\x22\x02\x18\x01\x38\x02"...)
	text, unknown, err := reader.Read(nil, data)
	require.NoError(t, err)
	assert.JSONEq(t, `{"qty":5000000000,"order_id":"a","customer":{"full_name":"Al"},"price":0,"e":"GONE","gift":false}`, string(text))
	assert.Equal(t, []string{"coupon", "#7", "customer.#3"}, unknown)

	_, _, err = reader.Read(nil, google(t, old.top[0], `{"price":1}`))
	require.EqualError(t, err, "price: written as float, which cannot be read as double")

	text, _, err = NewReader(old.top[2], newest).Read(nil, []byte{8, 5})
	require.NoError(t, err)
	assert.Equal(t, `{"cents":5}`, string(text), "another kind of message keeps its own fields")
}

func TestSmallInputCannotExpandWithoutBound(t *testing.T) {
	reader := NewReader(holding(t, "M"), nil)
	var deep []byte
	for level := 1; level <= maxDepth+1; level++ {
		_, _, err := reader.Read(nil, deep)
		require.Equal(t, level > maxDepth, errors.Is(err, errDeep))
		deep = protowire.AppendBytes([]byte{0x0a}, deep)
	}
	wide := NewReader(first(t, proto3+"message M { repeated M list = 1; map<bool, M> map = 2; int32 "+strings.Repeat("x", 9000)+" = 3; }"), nil)
	for _, element := range []string{"\x0a\x00", "\x12\x00", "\x0a\x08" + strings.Repeat("\x12\x00", 4)} {
		_, _, err := wide.Read(nil, []byte(strings.Repeat(element, 2000)))
		require.ErrorIs(t, err, errLarge)
	}
	var many []byte
	for n := range protowire.Number(5000) {
		many = append(protowire.AppendTag(many, n+2, protowire.VarintType), 0)
	}
	_, unknown, err := reader.Read(nil, many)
	require.NoError(t, err)
	assert.Len(t, unknown, maxUnknown)
}

func TestTenMegabytes(t *testing.T) {
	m := holding(t, "repeated string")
	text := `{"v":[` + strings.Repeat(`"`+strings.Repeat("x", 100)+`",`, 100_000) + `""]}`
	data, err := m.Write(nil, []byte(text), nil)
	require.NoError(t, err)
	assert.Len(t, read(t, m, string(data)), len(text))
}

func order(t testing.TB) (*Reader, []byte) {
	m := first(t, proto3+`message Order {
		string device = 1; uint64 n = 2; int64 ts = 3; string region = 4; double amount = 5; int32 qty = 6; bool gift = 7; string note = 8; }`)
	return NewReader(m, nil), google(t, m, fmt.Sprintf(
		`{"device":"till-0042","n":1234567,"ts":1774692000000,"region":"eu-west","amount":129.95,"qty":3,"gift":true,"note":%q}`, strings.Repeat("x", 209)))
}

func TestReadingAllocatesNothing(t *testing.T) {
	m := first(t, proto3+`message M { map<int32, M> m = 1; repeated double d = 2; google.protobuf.Timestamp t = 3;
		google.type.Decimal a = 4; confluent.type.Decimal b = 5; bytes c = 6; string s = 7; }`)
	data := append(google(t, m, `{"m":{"2":{},"1":{"d":[1.5]}},"t":"2026-01-01T00:00:00Z","a":{"value":"1.50"},"b":{"value":"AQ=="},"c":"AQ==","s":"text"}`), 0x48, 1)
	reader, dst := NewReader(m, nil), make([]byte, 0, 4096)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		if _, _, err := reader.Read(dst, data); err != nil {
			t.Fatal(err)
		}
	}))
}

func BenchmarkRead(b *testing.B) {
	reader, data := order(b)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	var dst []byte
	for b.Loop() {
		dst, _, _ = reader.Read(dst[:0], data)
	}
}

func checkAnyInput(t *testing.T, m *Message, data []byte) {
	if text, _, err := NewReader(m, nil).Read(nil, data); err == nil {
		require.True(t, json.Valid(text) && text[0] == '{', "%s", text)
	}
}

func FuzzRead(f *testing.F) {
	known := first(f, proto3+`message M { google.protobuf.Timestamp t = 1; google.protobuf.Duration d = 2; google.type.Date e = 3;
		google.type.Decimal a = 4; confluent.type.Decimal b = 5; google.protobuf.Value v = 6; }`)
	messages := []*Message{first(f, modern), first(f, legacy), known}
	f.Add(google(f, known, `{"t":"2026-01-01T00:00:00Z","d":"1.5s","e":{"year":1},"a":{"value":"1.50"},"b":{"value":"AQ==","scale":1},"v":[{"a":1}]}`))
	f.Add(google(f, messages[0], `{"n":"a","child":{"numbers":[1,2]},"things":{"1":{}},"extra":{"a":[1]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, m := range messages {
			checkAnyInput(t, m, data)
		}
	})
}
