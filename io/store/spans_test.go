package store

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

func TestSpansOnlyWiden(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		st := s.begin()
		for _, span := range []topic.Span{{First: 5, Last: 6}, {First: 3, Last: 4}, {First: 4, Last: math.MaxInt64}, {First: 9, Last: 9}} {
			c := st.count()
			span.Quarter, span.Partition = noon, 2
			c.Spans = []topic.Span{span}
			require.NoError(t, st.Commit(t.Context(), c))
		}
		want := []lambda.Span{{Span: topic.Span{Quarter: noon, Partition: 2, First: 3, Last: math.MaxInt64}, TopicID: topicID}}
		assert.Equal(t, want, s.spans(lambda.StreamRun, feed.Window{Start: noon + 14*minute, End: noon + hour}))
		assert.Empty(t, s.spans(lambda.StreamRun, feed.Window{Start: noon + 15*minute, End: noon + hour}))
		assert.Empty(t, s.spans(lambda.StreamRun, feed.Window{End: noon}))
	})
}
