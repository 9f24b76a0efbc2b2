package payload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

var sales = feed.Definition{
	GroupBy:  []string{"user.country", feed.BySource},
	Measures: []feed.Measure{{Name: "revenue", Op: feed.Sum, Field: "amount"}, {Name: "last", Op: feed.Max, Field: "source"}},
}

var salesCases = []struct{ payload, want string }{
	{`{"user":{"country":"de"},"amount":"12.30","source":9}`, `{"user.country":"de","source":"7"} [12.3 9]`},
	{`{"amount":null}`, `{"user.country":null,"source":"7"} [ ]`},
	{`{"user":{"country":"\u0064e"},"amount":1e2}`, `{"user.country":"de","source":"7"} [100 ]`},
	{`{"user":{"country":49}}`, `{"user.country":"49","source":"7"} [ ]`},
	{`{"user":{"country":"null"}}`, `{"user.country":"null","source":"7"} [ ]`},
	{`{"user":{"country":"\u0000\""}}`, `{"user.country":"\u0000\"","source":"7"} [ ]`},
	{`{"amount":"12 EUR"}`, `field amount is "12 EUR": not a number`},
	{`{"amount":""}`, `field amount is "": not a number`},
	{`{"amount":true}`, `field amount is "true": not a number`},
	{`{"amount":1e999999999}`, `field amount is "1e999999999": ` + decimal.ErrRange.Error()},
	{"{\"user.country\":\"\xff\"}", `field user.country is not valid UTF-8`},
	{`{"user.country":"` + strings.Repeat("x", 1969) + `"}`, `the group takes 2001 bytes, and the limit is 2000`},
	{`12.30`, `not a JSON object`},
}

func reader(t *testing.T, d feed.Definition) *Reader {
	r, err := NewReader(d, feed.Checks{})
	require.NoError(t, err)
	return r
}

// sale reads a payload of source 7.
func (r *Reader) sale(payload []byte, values []decimal.Decimal) ([]byte, error) {
	if err := r.Load(payload, new(topic.Message)); err != nil {
		return nil, err
	}
	if err := r.Values(values); err != nil {
		return nil, err
	}
	return r.Group("7")
}

func TestFieldComesBeforeTheExpressionThatItsNameSpells(t *testing.T) {
	r, values := reader(t, feed.Definition{Measures: []feed.Measure{{Field: "unit-price"}}}), make([]decimal.Decimal, 1)
	for payload, want := range map[string]string{`{"unit-price":7,"unit":1,"price":1}`: "7", `{"unit":0.3,"price":0.1}`: "0.2", `{"unit":1}`: ""} {
		_, err := r.sale([]byte(payload), values)
		require.NoError(t, err)
		assert.Equal(t, want, values[0].String(), payload)
	}
}

func TestNamesAreListedOnce(t *testing.T) {
	f := feed.New("orders")
	f.GroupBy, f.Where, f.Rules = []string{feed.BySource, "b", feed.KeyField}, "record.c == 1", []feed.Rule{{Condition: "record.d > record.b"}}
	f.Measures = []feed.Measure{{Field: "a"}, {Field: "b"}}
	all, numbers := Names(f)
	assert.Equal(t, []string{"a", "b", "c", "d"}, all)
	assert.Equal(t, []string{"a", "b"}, numbers)
}

func TestGroupAndValues(t *testing.T) {
	r, values := reader(t, sales), make([]decimal.Decimal, 2)
	for _, c := range salesCases {
		group, err := r.sale([]byte(c.payload), values)
		if err != nil {
			require.EqualError(t, err, c.want)
		} else {
			assert.Equal(t, c.want, fmt.Sprintf("%s %s", group, values))
		}
	}
}

func TestPayloadIsOpaqueUnlessAFieldIsNamed(t *testing.T) {
	for want, groupBy := range map[string][]string{`{}`: nil, `{"source":"7"}`: {feed.BySource}} {
		r := reader(t, feed.Definition{GroupBy: groupBy})
		require.True(t, r.Opaque())
		group, err := r.Group("7")
		require.NoError(t, err)
		assert.Equal(t, want, string(group))
	}
}

// Every group must be text that any store takes.
func FuzzReader(f *testing.F) {
	for _, c := range salesCases {
		f.Add([]byte(c.payload))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		if group, err := reader(t, sales).sale(payload, make([]decimal.Decimal, 2)); err == nil {
			var members map[string]*string
			require.NoError(t, json.Unmarshal(group, &members))
			require.Len(t, members, 2)
			require.True(t, utf8.Valid(group) && bytes.IndexByte(group, 0) < 0 && len(group) <= MaxGroup)
		}
	})
}
