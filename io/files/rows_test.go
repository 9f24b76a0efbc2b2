package files

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	header  = "id,n,at,amount\n"
	cells   = "Zürich,7,2026-03-28T10:00:00Z,12.30\n"
	payload = `{"id":"Zürich","n":7,"at":"2026-03-28T10:00:00Z","amount":12.30}`
)

var all = Options{Source: "id", Seq: "n", Time: "at", Fields: []string{"id", "n", "at", "amount"}, Numbers: []string{"amount"}}

func TestEveryWayOfSavingGivesTheSameRow(t *testing.T) {
	const plain = header + cells
	swap := func(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(plain) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	require.NoError(t, err)
	for name, c := range map[string]struct {
		content string
		line    int
	}{
		"plain":            {plain, 2},
		"gzip":             {gzipped(t, plain), 2},
		"zstd":             {zstdPacked(t, plain), 2},
		"BOM":              {"\uFEFF" + plain, 2},
		"UTF-16 tabs":      {utf16, 2},
		"CRLF":             {swap("\n", "\r\n"), 2},
		"CR":               {swap("\n", "\r"), 2},
		"bars":             {swap(",", "|"), 2},
		"decimal comma":    {swap(",", ";", ".", ","), 2},
		"sep line":         {"sep=~\n" + swap(",", "~"), 3},
		"padding":          {swap(",", " , "), 2},
		"header case":      {strings.ToUpper(header) + cells, 2},
		"trailing columns": {swap("\n", ",,\n"), 2},
		"empty rows":       {"\n" + header + ",,,\n  \n" + cells + ",,,", 5},
		"title":            {"Sales; 5\" disks,,,\nAt,noon\n\n" + plain, 5},
		"repeated header":  {header + plain, 3},
		"JSON Lines":       {"\uFEFF\r\n" + payload + "\r\n", 2},
		"JSON array":       {"[\n" + payload + "\n]", 2},
		"indented JSON":    {strings.NewReplacer(",", ",\n  ", `":`, `": `).Replace(payload), 1},
	} {
		t.Run(name, func(t *testing.T) {
			want := Row{Line: c.line, Source: "Zürich", Seq: 7, Time: time.Date(2026, 3, 28, 10, 0, 0, 0, time.UTC), Payload: []byte(payload)}
			rows, err := collect(inMemory(t, c.content), all)
			require.NoError(t, err)
			assert.Equal(t, []Row{want}, rows)
		})
	}
}

func TestPayloadsWhenNoColumnIsNamed(t *testing.T) {
	for content, want := range map[string][]string{
		"":                             nil,
		"a,b\n":                        nil,
		"[ ]":                          nil,
		"a.b,c,d,e\n007,,NA,-1e3":      {`{"a.b":"007","c":null,"d":"NA","e":-1e3}`},
		"a,b\n\"x,\"\"\ny\",1.":        {`{"a":"x,\"\ny","b":"1."}`},
		"a\tb\tc\n\t\tx":               {`{"a":null,"b":null,"c":"x"}`},
		"a;b\n1,5;2,5\n":               {`{"a":"1,5","b":"2,5"}`},
		"Report\n\na;b\n1;2\n":         {`{"a":1,"b":2}`},
		",a,b\n0,x,y\n":                {`{"column_1":0,"a":"x","b":"y"}`},
		"[Time],[Value]\n1,2\n":        {`{"[Time]":1,"[Value]":2}`},
		`{"a": "} \" {"}{"b": [1, 2]}`: {`{"a":"} \" {"}`, `{"b":[1,2]}`},
	} {
		rows, err := collect(inMemory(t, content), Options{})
		require.NoError(t, err, content)
		var got []string
		for _, row := range rows {
			got = append(got, string(row.Payload))
		}
		assert.Equal(t, want, got, content)
	}
}

func TestDottedNamesInJSON(t *testing.T) {
	for content, want := range map[string]string{
		`{"a":{"b":{"c":"nested"}}}`:          "nested",
		`{"a.b.c":"literal","a":{"b.c":"x"}}`: "literal",
		`{"A.B":{" C ":"fol\u0064ed"}}`:       "folded",
		`{"a.b.c":12,"A.B.C":13}`:             "12",
	} {
		rows, err := collect(inMemory(t, content), Options{Source: "a.b.c"})
		require.NoError(t, err)
		assert.Equal(t, want, rows[0].Source)
	}
}

func TestErrorsNameThePlaceAndTheFix(t *testing.T) {
	for content, want := range map[string]string{
		"id,seq,at\n":                        `line 1: no column "n" among ["id" "seq" "at"]: name one with --seq`,
		`{"k":{"id":1},"n":1}`:               `line 1: no column "id" among ["k.id" "n"]: name one with --source`,
		"id,n,at,ID\n":                       `line 1: columns 1 and 4 are both named "ID": rename one`,
		header + "a,-1,0,0":                  `line 2: column "n": "-1" is not a whole number`,
		header + "a,1,soon,0":                `line 2: column "at": "soon": not a time`,
		header + "a,1,46109.5,0":             `line 2: column "at": "46109.5" looks like a spreadsheet's day number`,
		header + cells + "Total,,,12.30":     `line 3: column "n": the value is empty`,
		header + "a,1,0":                     `line 2: the header has 4 cells, but the row that starts "a" has 3`,
		header + "a,1,0,12,30":               `line 2: the header has 4 cells, but the row that starts "a" has 5`,
		"Title\n" + header + "a,1,0,\"x\n\n": `line 3: extraneous or missing " in quoted-field`,
		header + "Z\xFCrich,1,0,0":           "line 2: the text is not UTF-8",
		"\uFEFF" + header + "\xFC,1,0,0":     "line 2: the text is not UTF-8",
		"i\x00d\x00\n\x00":                   "line 1: the text is not UTF-8",
		"{\"id\":\"\xFC\"}":                  "line 1: the text is not UTF-8",
		"PK\x03\x04":                         "the file is a zip archive or an Excel workbook",
		`{"id":[1]}`:                         `line 1: column "id": "[1]" is neither a string nor a number`,
		`{"id":null}`:                        `line 1: column "id": the value is empty`,
		payload + "\n{\"n\":1 2}":            "line 2: the row is not valid JSON",
		payload + "\n{\"n\":1\n" + payload:   "line 2: the object that starts here is never closed",
		"{\"id\":\"a\n" + payload:            "line 1: a string is not closed",
		"[" + payload + ",\n":                "line 2: the file ends before its array is closed",
		"[1]":                                `line 1: a row must be a JSON object, not "1]"`,
		"// note\n" + payload:                `line 1: a row must be a JSON object, not "// note"`,
	} {
		_, err := collect(inMemory(t, content), all)
		require.ErrorContains(t, err, want, content)
	}
	for want, o := range map[string]Options{
		"add a row of column names": {},
		"use dmy or mdy":            {DateOrder: "ymd"},
		"use point or comma":        {Decimal: "dot"},
	} {
		_, err := collect(inMemory(t, cells+cells), o)
		assert.ErrorContains(t, err, want)
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	object := func(size int) string { return `{"a":"` + strings.Repeat("x", size-8) + `"}` }
	for name, c := range map[string]struct {
		content string
		want    error
	}{
		"deepest JSON":   {nested(maxDepth), nil},
		"deeper JSON":    {nested(maxDepth + 1), errTooDeep},
		"longest JSON":   {object(maxRow), nil},
		"longer JSON":    {object(maxRow + 1), errTooLong},
		"long CSV":       {"a\n" + strings.Repeat(strings.Repeat("x", maxRow-8)+"\n", 2), nil},
		"unclosed quote": {"a\n\"" + strings.Repeat("some text\n", maxRow/9), errTooLong},
		"wide CSV":       {"a,b\n" + strings.Repeat(",", 2*maxSeparators), errTooWide},
	} {
		_, err := collect(inMemory(t, c.content), Options{})
		assert.ErrorIs(t, err, c.want, name)
	}
}

func FuzzRows(f *testing.F) {
	for _, seed := range []string{
		header + cells, payload, "[" + payload + "]",
		"sep=;\nTitle\nid;n;at;amount\na;1.0;01/02/2026;1.234\n\"b\";2;28/02/2026;(1,5)\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		file, err := newFile(strings.NewReader(content), int64(len(content)), func() error { return nil })
		if err != nil {
			require.ErrorContains(t, err, "unpack")
			return
		}
		for _, o := range []Options{{}, all} {
			rows, err := collect(file, o)
			if err != nil {
				require.NotContains(t, err.Error(), "\n")
			}
			for _, row := range rows {
				require.True(t, json.Valid(row.Payload) && utf8.Valid(row.Payload) && row.Payload[0] == '{', "%q", row.Payload)
			}
			again, _ := collect(file, o)
			require.Equal(t, rows, again)
		}
	})
}

func BenchmarkRows(b *testing.B) {
	const rows = 100_000
	for name, content := range map[string]string{
		"csv":  header + strings.Repeat(cells, rows),
		"json": strings.Repeat(payload+"\n", rows),
	} {
		b.Run(name, func(b *testing.B) {
			f := inMemory(b, content)
			for b.Loop() {
				for _, err := range f.Rows(all) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
