package format_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/feed"
)

func TestRowsAsPeopleWriteThem(t *testing.T) {
	ab, none := feed.Format{Name: "csv", Columns: []string{"a", "b"}}, as("csv")
	readings := []reading{
		{name: "types", feed: none, payload: "a,b,c,d,e,f\n-1.50,007,true,\"12\",1e3,1.", json: `{"a":-1.50,"b":"007","c":true,"d":"12","e":1e3,"f":"1."}`},
		{name: "empty cells", feed: ab, payload: `,""`, json: `{"a":null,"b":null}`},
		{name: "extra cells", feed: ab, payload: "1,2,3,4\n", json: `{"a":1,"b":2}`, unknown: []string{"column 3", "column 4"}},
		{name: "a spreadsheet's", feed: ab, payload: "\uFEFFB, c ,A\r\n1,2,3\r\n\r\n", json: `{"b":1,"c":2,"a":3}`, unknown: []string{"c"}},
		{name: "too few cells", feed: ab, payload: "1;2", err: `before column "b", with "," as`},
		{name: "no columns", feed: none, payload: "1,2", err: "no `columns`"},
		{name: "three rows", feed: ab, payload: "1,2\n3,4\n5,6", err: "more than a header and one row"},
		{name: "an open quote", feed: ab, payload: `1,"2`, err: "cell 2 has no closing quote"},
		{name: "a stray quote", feed: ab, payload: `"1"2,3`, err: "closing quote of cell 1"},
		{name: "Latin-1", feed: ab, payload: "caf\xe9,1", err: "not UTF-8"},
		{name: "nothing", feed: ab, payload: "\n", err: "no row"},
		{name: "endless cells", feed: ab, payload: strings.Repeat(",", 1<<20), err: "over 10000 cells"},
	}
	for i := range readings {
		readings[i].format = "csv"
	}
	check(t, readings)
}

func TestRowsAgreeWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"", "1", "0", "-", ".", "e", "true", ",", ";", "§", "¢", "\t", `"`, "\n", " ", `\`, "é"}
	for range 2000 {
		row, columns := make([]string, 3), []string{"a", "b", "c"}
		for i := range row {
			for range random.IntN(4) {
				row[i] += parts[random.IntN(len(parts))]
			}
		}
		var payload bytes.Buffer
		w := csv.NewWriter(&payload)
		w.Comma = []rune(",;\t§")[random.IntN(4)]
		f := feed.Format{Name: "csv", Separator: string(w.Comma), Columns: columns}
		if random.IntN(2) == 0 {
			f.Columns = nil
			require.NoError(t, w.Write(columns))
		}
		require.NoError(t, w.WriteAll([][]string{row}))
		content, err := newReader(t, f, "").Read(t.Context(), payload.Bytes(), nil)
		require.NoError(t, err, "%q", &payload)
		var got map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(content.JSON, &got), "%q", &payload)
		for i, cell := range row {
			want, value := cell, string(got[columns[i]])
			switch {
			case cell == "":
				want = "null"
			case !json.Valid([]byte(cell)) || strings.ContainsAny(cell, "\" \t\n"):
				require.NoError(t, json.Unmarshal([]byte(value), &value), "%q", &payload)
			}
			require.Equal(t, want, value, "%q", &payload)
		}
	}
}
