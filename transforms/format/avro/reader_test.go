package avro

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/feed"
)

func long(n int64) string { return string(binary.AppendVarint(nil, n)) }

func TestBadRecordIsRefusedAtOnce(t *testing.T) {
	const nulls = `{"type":"array","items":"null"}`
	doubling := `{"type":"record","name":"R0","fields":[]}`
	for i := range 60 {
		doubling = fmt.Sprintf(`{"type":"record","name":"R%d","fields":[{"name":"a","type":%s},{"name":"b","type":"R%d"}]}`, i+1, doubling, i)
	}
	for name, c := range map[string]struct{ typ, record, want string }{
		"trailing bytes":  {`"int"`, "\x02\x02", "1 of 2 bytes are left"},
		"cut":             {`"double"`, "abc", `field "x": the record ends too soon`},
		"huge length":     {`"string"`, long(1 << 60), "ends too soon"},
		"negative length": {`"bytes"`, long(-1), "ends too soon"},
		"long varint":     {`"long"`, strings.Repeat("\xFF", 11), "over 64 bits"},
		"wide int":        {`"int"`, long(1 << 31), "too large for an int"},
		"boolean":         {`"boolean"`, "\x02", "not a boolean"},
		"branch":          {`["null"]`, long(1), "no branch number 1"},
		"symbol":          {`{"type":"enum","name":"E","symbols":["A"]}`, long(-1), "no symbol number -1"},
		"text":            {`"string"`, "\x02\xFF", "not UTF-8"},
		"key":             {`{"type":"map","values":"null"}`, "\x02\x02\xFF\x00", "not UTF-8"},
		"endless nulls":   {nulls, long(1 << 62), "expands"},
		"lowest count":    {nulls, long(-1<<63) + "\x00", "expands"},
		"doubling schema": {doubling, "", "expands"},
		"deep":            {`["null","Order"]`, strings.Repeat("\x02", maxDepth) + "\x00", "deeper than 128"},
		"endless type":    {`"Order"`, "", "deeper than 128"},
		"scale":           {decimalOf(60_000, 60_000), "\x02\x01", "a decimal of over"},
		"digits":          {decimalOf(9, 0), long(999) + strings.Repeat("x", 999), "a decimal of over"},
		"own scale":       {logicalOf("bytes", "big-decimal"), "\x0E\x02\x01" + long(-1<<31), "a decimal of over"},
	} {
		t.Run(name, func(t *testing.T) {
			s := holding(t, c.typ)
			text, err := NewReader(s, s).Append(nil, []byte(c.record))
			require.ErrorContains(t, err, c.want)
			assert.Less(t, len(err.Error()), 250)
			assert.Empty(t, text)
		})
	}
}

func TestDroppedFieldsCountTowardTheLimit(t *testing.T) {
	const items = `{"type":"array","items":{"type":"record","name":"I","fields":[%s]}}`
	writer := holding(t, fmt.Sprintf(items, `{"name":"n","type":{"type":"array","items":"null"}}`))
	record := long(1000) + strings.Repeat(long(100_000)+"\x00", 1000) + "\x00"
	_, err := NewReader(writer, holding(t, fmt.Sprintf(items, ""))).Append(nil, []byte(record))
	require.ErrorIs(t, err, errTooLarge)
}

func TestLargeAndDeepRecordsAreRead(t *testing.T) {
	large := `{"x":[` + strings.Repeat(`"`+strings.Repeat("a", 100)+`",`, 100_000) + `""]}`
	assert.Len(t, roundTrip(t, holding(t, `{"type":"array","items":"string"}`), large), len(large))
	deep := strings.Repeat(`{"x":`, maxDepth) + "null" + strings.Repeat("}", maxDepth)
	assert.Equal(t, deep, roundTrip(t, holding(t, `["null","Order"]`), deep))
}

// order returns a record of 256 bytes and eight fields.
func order(t testing.TB) (*Reader, []byte) {
	s := schemaOf(t, recordOf(`{"name":"device","type":"string"},{"name":"n","type":"long"},{"name":"qty","type":"int"}`,
		`{"name":"ts","type":`+logicalOf("long", "timestamp-millis")+`},{"name":"amount","type":`+decimalOf(9, 2)+"}",
		`{"name":"region","type":["null","string"]},{"name":"paid","type":"boolean"},{"name":"note","type":"string"}`))
	record, err := NewWriter(s, nil).Append(nil, fmt.Appendf(nil,
		`{"device":"till-17","n":123456,"qty":3,"ts":1774692000123,"amount":19.99,"region":"north","paid":true,"note":"%0225d"}`, 0))
	require.NoError(t, err)
	require.Len(t, record, 256)
	return NewReader(s, s), record
}

func TestReadingDoesNotAllocate(t *testing.T) {
	r, record := order(t)
	var text []byte
	assert.Zero(t, testing.AllocsPerRun(100, func() { text, _ = r.Append(text[:0], record) }))
	assert.Contains(t, string(text), `"ts":"2026-03-28T10:00:00.123Z","amount":19.99`)
}

func BenchmarkRead(b *testing.B) {
	r, record := order(b)
	var text []byte
	b.SetBytes(int64(len(record)))
	for b.Loop() {
		text, _ = r.Append(text[:0], record)
	}
}

func FuzzReadGivesJSONOrAnError(f *testing.F) {
	for seed := range uint64(20) {
		s := schemaOf(f, design(seed, nil))
		f.Add(s.String(), appendRandom(nil, s.root, rand.New(rand.NewPCG(seed, 1))))
	}
	f.Fuzz(func(t *testing.T, schema string, record []byte) {
		s, err := Parse(feed.Schema{Text: schema})
		if err != nil {
			return
		}
		require.Empty(t, Breaks(s, s))
		if text, err := NewReader(s, s).Append(nil, record); err == nil {
			require.True(t, json.Valid(text), "%s", text)
		}
	})
}
