package avro

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	millis = logicalOf("long", "timestamp-millis")
	local  = logicalOf("long", "local-timestamp-millis")
	days   = logicalOf("int", "date")
)

func TestValuesAreTakenAsPeopleWriteThem(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Zurich")
	require.NoError(t, err)
	const place = `{"type":"record","name":"P","fields":[{"name":"a","type":["int","null"]},{"name":"b","type":"int","default":4}]}`
	for _, c := range []struct{ typ, in, want string }{
		{`"string"`, "1.50", `"1.50"`},
		{`"long"`, `" 9007199254740993"`, "9007199254740993"},
		{`"int"`, "1.2e1", "12"},
		{`"boolean"`, `"TRUE"`, "true"},
		{`"double"`, "0.10000000000000001", "0.1"},
		{`"float"`, `"-Infinity"`, `"-Infinity"`},
		{decimalOf(5, 2), `"-1.280"`, "-1.28"},
		{logicalOf("bytes", "big-decimal"), "-1.5e-20", "-0.000000000000000000015"},
		{millis, "1774692000", `"2026-03-28T10:00:00Z"`},
		{millis, `"28 Mar 2026 11:00"`, `"2026-03-28T10:00:00Z"`},
		{local, `"2026-03-29 02:30"`, `"2026-03-29T02:30:00"`},
		{local, `"2026-03-28T10:00:00Z"`, `"2026-03-28T11:00:00"`},
		{days, `"28.03.2026"`, `"2026-03-28"`},
		{days, "20260328", `"2026-03-28"`},
		{days, "-1", `"1969-12-31"`},
		{logicalOf("int", "time-millis"), `"23:59:59.25"`, `"23:59:59.25"`},
		{`{"type":"fixed","name":"D","size":12,"logicalType":"duration"}`, `{"days":2}`, `{"months":0,"days":2,"milliseconds":0}`},
		{`["null","string","int"]`, "5", "5"},
		{`["null","int","string"]`, `"5"`, `"5"`},
		{`["null","string"]`, `""`, `""`},
		{`["null","int"]`, `""`, "null"},
		{`["null","int"]`, `{"int":5}`, "5"},
		{place, "{}", `{"a":null,"b":4}`},
		{place, `{"B":1}`, `{"a":null,"b":1}`},
	} {
		s := holding(t, c.typ)
		record, err := NewWriter(s, zone).Append(nil, []byte(`{"x": `+c.in+" }"))
		require.NoError(t, err, c)
		text, err := NewReader(s, nil).Append(nil, record)
		require.NoError(t, err)
		assert.Equal(t, `{"x":`+c.want+"}", string(text))
	}
	assert.JSONEq(t, `{"x":{"a":1,"b":2}}`, roundTrip(t, holding(t, place), `{"x.b":2,"x.a":1}`))
}

func TestNothingIsRoundedOrDropped(t *testing.T) {
	for _, c := range []struct{ typ, in, want string }{
		{`"long"`, "1.5", "1.5 would be rounded as long"},
		{`"int"`, "2147483648", "2147483648 is out of the range of int"},
		{`"long"`, "1e999999999", "1e999999999 is out of the range of long"},
		{`"float"`, "16777217", "16777217 would be rounded as float"},
		{`"float"`, "1e39", "1e39 is out of the range of float"},
		{`"double"`, "1e-399", "1e-399 would be rounded as double"},
		{decimalOf(5, 2), "1.005", "1.005 would be rounded as decimal(5,2)"},
		{decimalOf(5, 2), "1000", "1000 is out of the range of decimal(5,2)"},
		{millis, `"2026-03-28T10:00:00.0001Z"`, `"2026-03-28T10:00:00.0001Z" would be rounded as timestamp-millis`},
		{days, `"2026-03-28 10:00"`, `"2026-03-28 10:00" would be rounded as date`},
		{days, `"01/02/2026"`, `"01/02/2026" could have its day or its month first: write it like 2026-03-28 for date`},
		{`["null","long"]`, `"many"`, `"many" is not a valid long`},
		{`["null","long","boolean"]`, "[]", "an array is not a valid union [null long boolean]"},
		{`"string"`, "null", "null is not a valid string"},
		{`"bytes"`, `"a b"`, `"a b" must be base64 to be bytes`},
		{`"int"`, `1,"X":2`, `both "x" and "X" name it`},
	} {
		_, err := NewWriter(holding(t, c.typ), nil).Append(nil, []byte(`{"x":`+c.in+"}"))
		require.EqualError(t, err, `field "x": `+c.want)
	}
	w := NewWriter(holding(t, `["string","Order"]`), nil)
	for json, want := range map[string]string{
		`{"x":{"x":"","y":1}}`: `field "x.y": the schema has no such field`,
		`{"x":{}}`:             `field "x.x": it is missing, and has no default`,
		`{"x":""} {}`:          "the record is not valid JSON",
		strings.Repeat("[", 200) + strings.Repeat("]", 200): errTooDeep.Error(),
	} {
		_, err := w.Append(nil, []byte(json))
		require.EqualError(t, err, want)
	}
}

func TestBranchesThatEachFailLateAreNotTriedForever(t *testing.T) {
	s := holding(t, `["Order",{"type":"record","name":"Twin","fields":[{"name":"x","type":["Order","Twin"]}]}]`)
	_, err := NewWriter(s, nil).Append(nil, []byte(strings.Repeat(`{"x":`, 100)+"1"+strings.Repeat("}", 100)))
	require.ErrorIs(t, err, errTooLarge)
}
