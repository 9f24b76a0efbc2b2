package files

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// column is a file whose column v holds the values, which are parted by |.
func column(t *testing.T, values string) *File {
	return inMemory(t, "k;v\nx;"+strings.ReplaceAll(values, "|", "\nx;"))
}

func TestSeqIsExact(t *testing.T) {
	for text, want := range map[string]uint64{
		"012": 12, "12.0": 12, "12,00": 12, "1.2e1": 12, "1E+03": 1000,
		"18446744073709551615.0": math.MaxUint64,
		"9.007199254740993e15":   1<<53 + 1,
	} {
		got, err := parseSeq(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"-1", "1.5", "0x10", "18446744073709551616", "1e999999999"} {
		_, err := parseSeq(text)
		require.ErrorContains(t, err, "not a whole number", text)
	}
	_, err := parseSeq("1.23457E+18")
	require.ErrorContains(t, err, "may be rounded")
	_, err = parseSeq("1,000")
	assert.ErrorContains(t, err, "thousands separator")
}

func TestOneDecimalMarkPerColumn(t *testing.T) {
	for _, c := range []struct{ values, flag, want, err string }{
		{values: "12,30|1.234,50|1 234,5|1\u202f234", want: "12.30|1234.50|1234.5|1234"},
		{values: "1,234.50|1'234.5|12,34,567", want: "1234.50|1234.5|1234567"},
		{values: "１２３４．５０|－３", want: "1234.50|-3"},
		{values: "+5|007|.5|5.|−2|(0.25)|3-|1E3", want: "5|7|0.5|5|-2|-0.25|-3|1E3"},
		{values: "1.234|7|2,5", want: "1234|7|2.5"},
		{values: "1.234|7|0.125", want: "1.234|7|0.125"},
		{values: "1,234|1,234,567", want: "1234|1234567"},
		{values: "NA|n/a|1.5|NULL|NaN|#N/A||$5|1,2,3|-", want: `null|null|1.5|null|null|null|null|"$5"|"1,2,3"|"-"`},
		{values: "1,234", flag: "point", want: "1234"},
		{values: "1,234", flag: "comma", want: "1.234"},
		{values: "7|1.234", err: `line 3: column "v": "1.234" is 1.234 or 1234: use --decimal point or comma`},
		{values: "1.5|2,5", err: `line 3: column "v": "2,5" implies a decimal comma, but the column has a decimal point`},
		{values: "1.5", flag: "comma", err: `"1.5" implies a decimal point`},
	} {
		rows, err := collect(column(t, c.values), Options{Numbers: []string{"v"}, Decimal: c.flag})
		if c.err != "" {
			require.ErrorContains(t, err, c.err)
			continue
		}
		require.NoError(t, err)
		var got []string
		for _, row := range rows {
			var object struct{ V json.RawMessage }
			require.NoError(t, json.Unmarshal(row.Payload, &object))
			got = append(got, string(object.V))
		}
		assert.Equal(t, c.want, strings.Join(got, "|"))
	}
}

func TestCommaSeparatorImpliesADecimalPoint(t *testing.T) {
	o := Options{Numbers: []string{"v"}}
	rows, err := collect(inMemory(t, "k,v\nx,1.234\n"), o)
	require.NoError(t, err)
	assert.Equal(t, `{"k":"x","v":1.234}`, string(rows[0].Payload)) //nolint:testifylint // the bytes count, since they are fingerprinted
	_, err = collect(inMemory(t, "k,v\nx,\"1,234\"\n"), o)
	assert.ErrorContains(t, err, "use --decimal")
}

func TestOneDateOrderPerColumn(t *testing.T) {
	zone := time.FixedZone("", -3600)
	for _, c := range []struct {
		values, flag string
		month        time.Month
		day          int
		err          string
	}{
		{values: "01/02/2026|28/02/2026", month: time.February, day: 1},
		{values: "01/02/2026|02/28/2026", month: time.January, day: 2},
		{values: "01/02/26", flag: "dmy", month: time.February, day: 1},
		{values: "01/02/2026|03/04/2026", err: `line 2: column "v": "01/02/2026": the order of day and month is unclear: use --date-order dmy or mdy`},
		{values: "28/02/2026|02/28/2026", err: `line 3: column "v": "02/28/2026": no such date when read as day/month/year`},
	} {
		rows, err := collect(column(t, c.values), Options{Time: "v", DateOrder: c.flag, Zone: zone})
		if c.err != "" {
			require.EqualError(t, err, c.err)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, time.Date(2026, c.month, c.day, 1, 0, 0, 0, time.UTC), rows[0].Time)
	}
}

// passCounter counts the reads that start at the first byte.
type passCounter struct {
	*strings.Reader
	passes int
}

func (c *passCounter) ReadAt(p []byte, offset int64) (int, error) {
	if offset == 0 {
		c.passes++
	}
	return c.Reader.ReadAt(p, offset)
}

func TestSurveysRunOnceAndOnlyWhenNeeded(t *testing.T) {
	for content, surveys := range map[string]int{
		"at;v\n28/02/2026;2,5\n01/02/2026;1.234\n": 0,
		"at;v\n01/02/2026;1.234\n28/02/2026;2,5\n": 2,
	} {
		c := &passCounter{Reader: strings.NewReader(content)}
		f, err := newFile(c, c.Size(), func() error { return nil })
		require.NoError(t, err)
		c.passes = 0
		for range 2 {
			_, err := collect(f, Options{Time: "at", Numbers: []string{"v"}})
			require.NoError(t, err)
		}
		assert.Equal(t, 2+surveys, c.passes)
	}
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"-12.30e+4", "1.234,50", "(1,234)", "007"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		valid := json.Valid([]byte(text)) && strings.Trim(text, "0123456789+-.eE") == ""
		require.Equal(t, valid, spell.IsNumber(text))
		for _, m := range []mark{point, comma} {
			number := m.read(text)
			require.True(t, number == "" || spell.IsNumber(number), "%q", number)
		}
	})
}
