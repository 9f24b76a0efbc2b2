package instant

import (
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// spellings maps a text, read in Europe/Berlin, to its instant.
var spellings = map[string]string{
	"0":                       "1970-01-01T00:00:00Z",
	"-1.5":                    "1969-12-31T23:59:58.5Z",
	"0.05":                    "1970-01-01T00:00:00.05Z",
	"5e-10":                   "1970-01-01T00:00:00Z",
	" 1774692000 ":            "2026-03-28T10:00:00Z",
	"1774692000123":           "2026-03-28T10:00:00.123Z",
	"1774692000123456":        "2026-03-28T10:00:00.123456Z",
	"1774692000123456789":     "2026-03-28T10:00:00.123456789Z",
	"1774692000.1234567891":   "2026-03-28T10:00:00.123456789Z",
	"1774692000,5":            "2026-03-28T10:00:00.5Z",
	"1774692000123.5":         "2026-03-28T10:00:00.1235Z",
	"1.774692E+9":             "2026-03-28T10:00:00Z",
	"1.774692000123456789e18": "2026-03-28T10:00:00.123456789Z",
	"0.001774692e15":          "2026-03-28T10:00:00Z",
	"99999999999":             "5138-11-16T09:46:39Z",
	"100000000000":            "1973-03-03T09:46:40Z",
	"20261399":                "1970-08-23T12:09:59Z",

	"2026-03-28T10:00:00Z":                    "2026-03-28T10:00:00Z",
	"2026-03-28t10:00:00z":                    "2026-03-28T10:00:00Z",
	"2026-03-28 10:00:00 UTC":                 "2026-03-28T10:00:00Z",
	"2026-03-28T15:30:00+05:30":               "2026-03-28T10:00:00Z",
	"2026-03-28T11:00:00.690+0100":            "2026-03-28T10:00:00.69Z",
	"2026-03-28 05:00:00-05":                  "2026-03-28T10:00:00Z",
	"2026-03-28T10:00:00,1234567891Z":         "2026-03-28T10:00:00.123456789Z",
	"2026-03-28T10:00Z":                       "2026-03-28T10:00:00Z",
	"2026-03-28 11:00":                        "2026-03-28T10:00:00Z",
	"2026-07-01 12:00:00":                     "2026-07-01T10:00:00Z",
	"2026-03-28":                              "2026-03-27T23:00:00Z",
	"2026/3/28 11:00":                         "2026-03-28T10:00:00Z",
	"2024-02-29T24:00:00Z":                    "2024-03-01T00:00:00Z",
	"2016-12-31T23:59:60Z":                    "2017-01-01T00:00:00Z",
	"2026-03-28 11:00:00 +0100 CET":           "2026-03-28T10:00:00Z",
	"2026-03-28T11:00:00+01:00[Europe/Paris]": "2026-03-28T10:00:00Z",
	"20260328T100000Z":                        "2026-03-28T10:00:00Z",
	"20260328":                                "2026-03-27T23:00:00Z",
	"20260328110000":                          "2026-03-28T10:00:00Z",

	"Sat, 28 Mar 2026 10:00:00 GMT":           "2026-03-28T10:00:00Z",
	"Sat, 28 Mar 2026 11:00:00 CET":           "2026-03-28T10:00:00Z",
	"Sat Mar 28 10:00:00 UTC 2026":            "2026-03-28T10:00:00Z",
	"Sat Mar  7 11:00:00 2026":                "2026-03-07T10:00:00Z",
	"Sat Mar 28 2026 11:00:00 GMT+0100 (CET)": "2026-03-28T10:00:00Z",
	"28/Mar/2026:10:00:00 +0000":              "2026-03-28T10:00:00Z",
	"28-MAR-26":                               "2026-03-27T23:00:00Z",
	"2026-Mar-28":                             "2026-03-27T23:00:00Z",
	"March 28th, 2026 at 1:05\u202fPM":        "2026-03-28T12:05:00Z",
	"3/28/2026 12:30:00 AM":                   "2026-03-27T23:30:00Z",
	"28.03.2026, 11:00":                       "2026-03-28T10:00:00Z",
	"03/03/2026":                              "2026-03-02T23:00:00Z",

	"2026-03-29 02:30":     "2026-03-29T01:30:00Z", // skipped by the clocks
	"2026-03-29 03:30":     "2026-03-29T01:30:00Z",
	"2026-10-25 02:30":     "2026-10-25T00:30:00Z", // repeated
	"2026-10-25 02:30 CET": "2026-10-25T01:30:00Z",
}

func berlin(t testing.TB) *time.Location {
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	return zone
}

func TestSpellings(t *testing.T) {
	zone := berlin(t)
	for text, want := range spellings {
		got, err := Parse(text, zone)
		if assert.NoError(t, err) {
			assert.Equal(t, want, got.Format(time.RFC3339Nano), text)
		}
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = Parse(text, zone) }), "allocations for %s", text)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "not a time",
		"soon":                      `"soon": not a time`,
		"10:00":                     "not a time",
		"2026-03":                   "not a time",
		"2026-03/28":                "not a time",
		"2026-03-28T":               "not a time",
		"2026-03-28 13:00 PM":       "not a time",
		"2026-03-28T10:00:00+25:00": "not a time",
		"2026-03-28T10:00+01:00 PM": "not a time",
		"Mar 28 10:00:00":           "not a time",
		"1e99999":                   "not a time",
		strings.Repeat("1", 1000):   `1"...: not a time`,
		"1e19":                      "too large",
		"2026-02-29":                "no such date",
		"13/13/2026":                "no such date",
		"2026-03-28T24:00:01Z":      "no such time of day",
		"2026-03-28 10:00 IST":      "the offset of IST is unknown",
		"2026-07-01 10:00 CET":      "the offset of CET is unknown",
		"01/02/2026":                `"01/02/2026": the order of day and month is unclear: write the date like 2026-03-28`,
	} {
		_, err := Parse(text, berlin(t))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestDayAndMonthOrder(t *testing.T) {
	for _, c := range []struct {
		text  string
		order Order
		want  string
	}{
		{"01/02/2026", DayFirst, "2026-02-01"},
		{"01/02/2026", MonthFirst, "2026-01-02"},
		{"3/28/26", MonthFirst, "2026-03-28"},
		{"1-2-69", DayFirst, "1969-02-01"},
		{"2026-01-02", DayFirst, "2026-01-02"},
	} {
		got, err := ParseOrdered(c.text, nil, c.order)
		require.NoError(t, err)
		assert.Equal(t, c.want, got.Format(time.DateOnly))
	}

	_, err := ParseOrdered("03/28/2026", nil, DayFirst)
	require.ErrorContains(t, err, "no such date when read as day/month/year")
	_, err = Parse("28/03/26", nil)
	require.ErrorIs(t, err, ErrAmbiguous)

	for text, want := range map[string]Order{
		"28/03/2026 10:00": DayFirst, "3-28-2026": MonthFirst,
		"01/02/2026": Unknown, "28/03/26": Unknown, "2026-03-28": Unknown,
	} {
		assert.Equal(t, want, OrderOf(text), text)
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text, nil)
		if err != nil {
			require.NotContains(t, err.Error(), "\n")
			return
		}
		if want, err := time.Parse(time.RFC3339Nano, text); err == nil {
			require.Equal(t, want.UTC(), got)
		}
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 1e12 && n < 1e13 {
			require.Equal(t, n, got.UnixMilli())
		}
		if got.Year() >= 0 && got.Year() <= 9999 {
			again, err := Parse(got.Format(time.RFC3339Nano), nil)
			require.NoError(t, err)
			require.Equal(t, got, again)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, text := range []string{"1774692000123", "2026-03-28T10:00:00.123Z"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(text, time.UTC); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
