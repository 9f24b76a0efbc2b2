package protobuf

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriterTakesCellsAsPeopleWriteThem(t *testing.T) {
	for fieldType, cases := range map[string]map[string]string{
		"string":                      {`12.50`: `"12.50"`, `true`: `"true"`, `" a "`: `" a "`},
		"optional string":             {`""`: `""`, `null`: `null`},
		"optional int32":              {`" 42"`: `42`, `5.0`: `5`, `"1e3"`: `1000`, `""`: `null`},
		"uint64":                      {`"18446744073709551615"`: `18446744073709551615`},
		"double":                      {`"0.10"`: `0.1`, `0.10000000000000001`: `0.1`, `"-Infinity"`: `"-Infinity"`},
		"float":                       {`19.99`: `19.99`},
		"bool":                        {`"TRUE"`: `true`, `0`: `false`},
		"bytes":                       {`"_w"`: `"/w=="`},
		"E":                           {`"one"`: `"ONE"`, `1`: `"ONE"`, `7`: `7`},
		"repeated int32":              {`"[1, 2]"`: `[1,2]`, ` [ 1 , "2" ] `: `[1,2]`},
		"M":                           {`"{\"V\": {}}"`: `{"v":{"v":null}}`},
		"google.protobuf.StringValue": {`""`: `""`},
		"google.protobuf.Int32Value":  {`""`: `null`, `"0"`: `0`},
		"google.protobuf.Timestamp":   {`1774692000123`: `"2026-03-28T10:00:00.123Z"`, `"2026-03-28 12:00"`: `"2026-03-28T10:00:00Z"`},
		"google.protobuf.Duration":    {`"1.5s"`: `1.5`, `"2h"`: `7200`, `"250ms"`: `0.25`},
		"google.type.Date":            {`"28 March 2026"`: `"2026-03-28"`},
		"confluent.type.Decimal":      {`"-1.280"`: `-1.28`, `128`: `128`},
	} {
		m := holding(t, fieldType)
		for given, want := range cases {
			data, err := m.Write(nil, []byte(`{"v":`+given+`}`), time.FixedZone("", 2*60*60))
			require.NoError(t, err, given)
			assert.Equal(t, `{"v":`+want+`}`, read(t, m, string(data)))
		}
	}
}

const sale = proto3 + `message Sale { string order_id = 1; Customer customer = 2; oneof pay { string card = 3; int32 cash = 4; } }
	message Customer { int32 id = 1; Customer parent = 2; }`

func TestWriterTakesHeadersAsPeopleWriteThem(t *testing.T) {
	m := first(t, sale)
	for given, want := range map[string]string{
		`{"orderId":1,"Customer.ID":"2","customer.parent.id":3}`: `{"order_id":"1","customer":{"id":2,"parent":{"id":3,"parent":null}},"card":null,"cash":null}`,
		`{"ORDER_ID":"a","customer.id":"","card":"","cash":5}`:   `{"order_id":"a","customer":null,"card":null,"cash":5}`,
		`{"cash":5,"card":""}`:                                   `{"order_id":"","customer":null,"card":null,"cash":5}`,
	} {
		data, err := m.Write(nil, []byte(given), nil)
		require.NoError(t, err)
		assert.Equal(t, want, read(t, m, string(data)))
	}
}

func TestWriterNeverRoundsOrDrops(t *testing.T) {
	for fieldType, cases := range map[string][]string{
		"int32":                     {`1.5`, `2147483648`, `"abc"`, `{}`, `1e999999999`},
		"uint64":                    {`-1`},
		"float":                     {`16777217`, `1e39`, `1e-50`},
		"double":                    {`9007199254740993`, `"0x10p1"`},
		"string":                    {`[]`, "\"\xff\""},
		"bytes":                     {`"?"`},
		"E":                         {`"TWO"`},
		"repeated int32":            {`1`, `[null]`},
		"map<int32, int32>":         {`{"1":1,"01":2}`},
		"google.protobuf.Timestamp": {`"01/02/2026"`},
		"google.protobuf.Duration":  {`1e-10`, `"soon"`},
		"google.type.Date":          {`"2026-03-28T10:00:00Z"`},
		"google.protobuf.Value":     {`9007199254740993`, strings.Repeat("[", 200) + strings.Repeat("]", 200)},
	} {
		m := holding(t, fieldType)
		for _, given := range cases {
			_, err := m.Write(nil, []byte(`{"v":`+given+`}`), nil)
			require.Error(t, err, given)
			assert.Regexp(t, `^v[:.]`, err.Error())
		}
	}
	for given, want := range map[string]string{
		`{"customer":{"name":"Al"}}`: "customer.name: shop.Customer has no such field",
		`{"customer.id":"x"}`:        `customer.id: the type int32 cannot hold "x"`,
		`{"order_id":1,"orderId":2}`: "orderId: given twice",
		`{"card":"visa","cash":1}`:   "cash: card is set too, and the oneof pay holds only one",
		`[1]`:                        "[1] is not an object",
	} {
		_, err := first(t, sale).Write(nil, []byte(given), nil)
		require.EqualError(t, err, want)
	}
	_, err := first(t, proto2+"message M { required int32 id = 1; }").Write(nil, []byte(`{}`), nil)
	require.EqualError(t, err, "id: required, and missing")
}

func FuzzWrite(f *testing.F) {
	m := first(f, modern)
	f.Add([]byte(`{"a":"1","k":0.5,"child.n":7,"numbers":"[1]","things":{"1":{"p":"red"}},"extra":{"a":[null]},"o":"AQ"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if data, err := m.Write(nil, text, nil); err == nil {
			checkWritesBack(t, m, []byte(read(t, m, string(data))))
		}
	})
}
