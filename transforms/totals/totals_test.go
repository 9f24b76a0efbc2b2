package totals

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

var everyOp = []feed.Measure{{Name: "m", Op: feed.Sum}, {Name: "m", Op: feed.Min}, {Name: "m", Op: feed.Max}, {Name: "m", Op: feed.Mean}}

func results(t *Total) (texts []string) {
	for _, m := range everyOp {
		texts = append(texts, t.Measure(m.Name, m.Op).Result().String())
	}
	return texts
}

func TestAnySplitGivesTheSameTotal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		parts := Totals{}
		for i := range 1 + random.IntN(5) {
			parts[strconv.Itoa(i)] = New(everyOp)
		}
		var values []int64
		var sum int64
		var checksum uint64
		const records = 12
		for i := range records {
			term, value := random.Uint64(), decimal.Decimal{}
			if i%3 != 0 {
				v := random.Int64N(200) - 100
				values, sum, value = append(values, v), sum+v, decimal.New(v)
			}
			checksum += term
			parts[strconv.Itoa(random.IntN(len(parts)))].Add(term, slices.Repeat([]decimal.Decimal{value}, 4))
		}
		all := parts.All()
		require.EqualValues(t, records, all.Count)
		require.Equal(t, checksum, all.Checksum)
		mean := float64(sum) / 8 // exact
		require.Equal(t, strings.Fields(fmt.Sprint(sum, slices.Min(values), slices.Max(values), mean)), results(all))
	}
}

func TestMeasuresOfNoValues(t *testing.T) {
	total := New(everyOp)
	total.Add(0, make([]decimal.Decimal, 4))
	assert.Equal(t, []string{"0", "", "", ""}, results(total))
}

func TestMergeKeepsNoReference(t *testing.T) {
	part, all := Totals{"{}": New(everyOp)}, Totals{}
	all.Merge(part)
	part["{}"].Add(1, slices.Repeat([]decimal.Decimal{decimal.New(1)}, 4))
	assert.Equal(t, Totals{"{}": New(everyOp)}, all)
}

const storedMeasures = `[{"name":"m","op":"mean","n":2,"value":"0.3"},{"name":"m","op":"min","n":0,"value":null}]`

func TestStoredMeasuresAreFixed(t *testing.T) {
	var total Total
	require.NoError(t, json.Unmarshal([]byte(storedMeasures), &total.Measures))
	assert.Equal(t, []string{"0", "", "", "0.15"}, results(&total))
	text, err := json.Marshal(total.Measures)
	require.NoError(t, err)
	assert.JSONEq(t, storedMeasures, string(text))
}

func FuzzStoredMeasures(f *testing.F) {
	f.Add([]byte(storedMeasures))
	f.Fuzz(func(t *testing.T, text []byte) {
		var stored, merged, again Total
		if json.Unmarshal(text, &stored.Measures) != nil {
			return
		}
		merged.Merge(&stored)
		text, err := json.Marshal(merged.Measures)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &again.Measures))
		require.Equal(t, results(&merged), results(&again))
	})
}
