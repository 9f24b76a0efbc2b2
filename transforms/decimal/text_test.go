package decimal

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	numbers = []string{
		"0", "-0", "-0.00", "12.30", "+5", "007", "1.", ".5", "-.5", "+.5", "1.e2", "-.5E+3", "1e-400", "1e400", "0e400",
		"4.9406564584124654e-324", "1.7976931348623157e308", "0.000000000000000001", strings.Repeat("9", MaxLength),
	}
	nonNumbers = []string{"", "-", ".", "-.", "--1", "1-", "1.2.3", "1e", "e1", "1e1.5", " 1", "1\n", "1,5", "1_0", "0x1", "1/2", "NaN", "Inf", "١", ".-5"}
	tooLarge   = []string{"1e401", "1e-401", "1e999999999", "1e99999999999999999999", "0.1e-2147483648", strings.Repeat("9", MaxLength+1)}
)

func TestParse(t *testing.T) {
	for _, text := range numbers {
		requireIs(t, rat(text), mustParse(t, text))
	}
	for want, texts := range map[error][]string{ErrSyntax: nonNumbers, ErrRange: tooLarge} {
		for _, text := range texts {
			_, err := Parse([]byte(text))
			require.ErrorIs(t, err, want, text)
		}
	}
}

func TestJSONHoldsASumLongerThanAnyValue(t *testing.T) {
	want := []Decimal{{}, New(0), mustParse(t, "1e400").Add(mustParse(t, "1e-400"))}
	text, err := json.Marshal(want)
	require.NoError(t, err)
	assert.Equal(t, `[null,"0","1`+strings.Repeat("0", 400)+"."+strings.Repeat("0", 399)+`1"]`, string(text))
	got := []Decimal{New(1)}
	require.NoError(t, json.Unmarshal(text, &got))
	assert.True(t, slices.EqualFunc(want, got, Decimal.Equal))
}

func addTexts(f *testing.F, quote string) {
	for _, text := range slices.Concat(numbers, nonNumbers, tooLarge) {
		f.Add([]byte(quote + text + quote))
	}
}

func FuzzParse(f *testing.F) {
	addTexts(f, "")
	f.Fuzz(func(t *testing.T, text []byte) {
		d, err := Parse(text)
		var number float64
		switch {
		case err == nil:
			requireIs(t, rat(string(text)), d)
			requireBinaryKeeps(t, d)
		case json.Unmarshal(text, &number) == nil && len(bytes.Trim(text, "-+.eE0123456789")) == 0:
			require.ErrorIs(t, err, ErrRange, "a JSON number is a number")
		}
	})
}

func FuzzUnmarshalJSON(f *testing.F) {
	addTexts(f, `"`)
	f.Fuzz(func(t *testing.T, text []byte) {
		var d Decimal
		if d.UnmarshalJSON(text) == nil && !d.IsNull() {
			require.False(t, bytes.ContainsAny(text, "eE"), "an exponent can stand for a gigabyte of digits")
			requireIs(t, rat(strings.Trim(string(text), `"`)), d)
		}
	})
}
