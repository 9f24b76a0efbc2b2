package files

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parquetOf[T any](t testing.TB, rows []T, options ...parquet.WriterOption) string {
	var file strings.Builder
	require.NoError(t, parquet.Write(&file, rows, options...))
	return file.String()
}

// parquetRow returns the JSON of a row whose one field, x, holds these values.
func parquetRow(t *testing.T, x parquet.Node, values ...parquet.Value) (string, error) {
	var file strings.Builder
	w := parquet.NewWriter(&file, parquet.NewSchema("row", parquet.Group{"x": x}), parquet.Compression(&parquet.Snappy))
	_, err := w.WriteRows([]parquet.Row{values})
	require.NoError(t, err)
	require.NoError(t, w.Close())
	rows, err := collect(inMemory(t, file.String()), Options{})
	if err != nil {
		return "", err
	}
	require.Len(t, rows, 1)
	return string(rows[0].Payload), nil
}

func TestParquetTypesAreSpelledAsInOtherFormats(t *testing.T) {
	for want, c := range map[string]struct {
		node  parquet.Node
		value any
	}{
		"-12.5":                                  {parquet.Decimal(2, 9, parquet.Int32Type), int32(-1250)},
		"9223372036854.775807":                   {parquet.Decimal(6, 18, parquet.Int64Type), int64(math.MaxInt64)},
		"184467440737095516.16":                  {parquet.Decimal(2, 20, parquet.FixedLenByteArrayType(9)), [9]byte{1}},
		"18446744073709551615":                   {parquet.Uint(64), uint64(math.MaxUint64)},
		"4294967295":                             {parquet.Uint(32), uint32(math.MaxUint32)},
		"0.1":                                    {parquet.Leaf(parquet.FloatType), float32(0.1)},
		`"1969-12-31"`:                           {parquet.Date(), int32(-1)},
		`"00:00:01.5"`:                           {parquet.Time(parquet.Millisecond), int32(1500)},
		`"1970-01-01T00:00:00.000001"`:           {parquet.TimestampAdjusted(parquet.Microsecond, false), int64(1)},
		`"1970-01-02T00:00:04.294967297Z"`:       {parquet.Leaf(parquet.Int96Type), deprecated.Int96{1, 1, julian1970 + 1}},
		`"01000000-0000-0000-0000-000000000000"`: {parquet.UUID(), [16]byte{1}},
	} {
		row, err := parquetRow(t, c.node, parquet.ValueOf(c.value).Level(0, 0, 0))
		require.NoError(t, err)
		assert.Equal(t, `{"x":`+want+"}", row)
	}
}

type basket struct {
	Tags  []int32           `json:"tags"  parquet:"tags"`
	Grid  [][]int32         `json:"grid"  parquet:"grid,list"`
	Lines []basketLine      `json:"lines" parquet:"lines,list"`
	Notes map[int32]*string `json:"notes" parquet:"notes"`
	Best  *basketLine       `json:"best"  parquet:"best"`
}

type basketLine struct {
	Name  *string `json:"name"  parquet:"name,dict"`
	Sizes []int32 `json:"sizes" parquet:"sizes"`
}

func baskets(n int) []basket {
	r := rand.New(rand.NewPCG(1, 2))
	name := func() *string { return []*string{nil, new(strings.Repeat("é", r.IntN(9)))}[r.IntN(2)] }
	numbers := func() []int32 { return []int32{r.Int32(), r.Int32(), r.Int32()}[:r.IntN(4)] }
	all := make([]basket, n)
	for i := range all {
		b := basket{numbers(), [][]int32{}, []basketLine{}, map[int32]*string{}, nil}
		for range r.IntN(3) {
			b.Grid, b.Lines, b.Notes[r.Int32()] = append(b.Grid, numbers()), append(b.Lines, basketLine{name(), numbers()}), name()
		}
		if r.IntN(2) == 0 {
			b.Best = &basketLine{name(), numbers()}
		}
		all[i] = b
	}
	return all
}

func TestParquetNestingSurvivesTheEndsOfPagesAndGroups(t *testing.T) {
	want := baskets(1000)
	rows, err := collect(inMemory(t, parquetOf(t, want, parquet.PageBufferSize(200), parquet.MaxRowsPerRowGroup(300))), Options{})
	require.NoError(t, err)
	require.Len(t, rows, len(want))
	for i, row := range rows {
		text, err := json.Marshal(want[i])
		require.NoError(t, err)
		require.JSONEq(t, string(text), string(row.Payload))
	}
}

func TestParquetRowBeyondALimitIsRefused(t *testing.T) {
	_, err := parquetRow(t, parquet.String(), parquet.ValueOf("\xFF").Level(0, 0, 0))
	require.EqualError(t, err, `row 1: column "x": the text is not UTF-8`)

	mebibyte := parquet.ValueOf(strings.Repeat("a", 1<<20))
	values := []parquet.Value{mebibyte.Level(0, 1, 0)}
	for range 20 {
		values = append(values, mebibyte.Level(1, 1, 0))
	}
	_, err = parquetRow(t, parquet.Repeated(parquet.Encoded(parquet.String(), &parquet.RLEDictionary)), values...)
	require.ErrorIs(t, err, errLargeRow)

	deep := parquet.Int(32)
	for range maxDepth {
		deep = parquet.Group{"x": deep}
	}
	_, err = parquetRow(t, deep, parquet.Int32Value(1).Level(0, 0, 0))
	require.ErrorIs(t, err, errTooDeep)
}

func TestParquetPageThatClaimsAGigabyteIsRefused(t *testing.T) {
	file := parquetOf(t, []sale{aSale})
	require.Equal(t, byte(0x15), file[6], "the field that holds the page's unpacked size")
	_, err := collect(inMemory(t, file[:7]+"\x80\x80\x80\x80\x08"+file[8:]), Options{})
	require.ErrorContains(t, err, "a page of over 256 MiB")
}

func TestCutParquetIsAnError(t *testing.T) {
	file := parquetOf(t, []sale{aSale})
	for size := 5; size < len(file); size++ {
		_, err := collect(inMemory(t, file[:size]), Options{})
		require.ErrorContains(t, err, "the Parquet file is damaged or cut short")
	}
}

func TestHeaderThatStartsLikeParquetIsCSV(t *testing.T) {
	rows, err := collect(inMemory(t, "PAR1\tPAR2\na\tb\n"), Options{Source: "PAR1"})
	require.NoError(t, err)
	assert.Equal(t, "a", rows[0].Source)
}

func FuzzParquetGivesJSONOrOneLine(f *testing.F) {
	f.Add(parquetOf(f, baskets(3)))
	f.Add(parquetOf(f, []sale{aSale}, parquet.DataPageVersion(1)))
	f.Fuzz(func(t *testing.T, content string) {
		if !isParquet([]byte(content)) {
			return
		}
		for row, err := range inMemory(t, content).Rows(Options{}) {
			if err != nil {
				require.NotContains(t, err.Error(), "\n")
			} else {
				require.True(t, json.Valid(row.Payload), "%s", row.Payload)
			}
		}
	})
}
