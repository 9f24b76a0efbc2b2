package topic

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/transforms/feed"
)

func TestSpansAgreeWithAMap(t *testing.T) {
	const quarter = 15 * 60 * 1000
	random := rand.New(rand.NewPCG(1, 1))
	var spans Spans
	offsets := map[Span][]int64{}
	for range 200 {
		key := Span{Quarter: feed.Time(random.IntN(4)-2) * quarter, Partition: random.Int32N(3)}
		offset := random.Int64N(1000)
		spans.Note(key.Quarter+feed.Time(random.IntN(2))*(quarter-1), key.Partition, offset)
		offsets[key] = append(offsets[key], offset)
	}
	var want []Span
	for span, held := range offsets {
		span.First, span.Last = slices.Min(held), slices.Max(held)
		want = append(want, span)
	}
	assert.ElementsMatch(t, want, spans.List)
}
