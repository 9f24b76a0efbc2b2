package lambda

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/watermark"
)

func TestWhatTheStreamHasRead(t *testing.T) {
	early, later := feed.Window{End: 100}, feed.Window{Start: 100, End: 200}
	s := State{
		Origin: Origin{
			TopicID: "new", Redo: []topic.Redo{{Offset: 80, Since: 100}},
			Holes: []Hole{{Lost, "new", 0, 10, 20, later}, {Replaced, "old", 0, 5, 1 << 62, later}},
		},
		Progress: watermark.Progress{Partitions: []watermark.Partition{{Next: 50}}},
	}
	for name, c := range map[string]struct {
		span Span
		in   feed.Window
		read bool
	}{
		"up to its offset":           {spanOf("new", 0, 20, 49), later, true},
		"at its offset":              {spanOf("new", 0, 20, 50), later, false},
		"an unknown partition":       {spanOf("new", 1, 0, 0), later, false},
		"before a hole":              {spanOf("new", 0, 0, 9), later, true},
		"into a hole":                {spanOf("new", 0, 0, 10), later, false},
		"a hole of other times":      {spanOf("new", 0, 0, 10), early, true},
		"a replaced topic":           {spanOf("old", 0, 0, 4), later, true},
		"the rest of that topic":     {spanOf("old", 0, 0, 5), later, false},
		"a topic that it never saw":  {spanOf("other", 0, 0, 0), later, false},
		"what a rewind has kept":     {spanOf("new", 0, 20, 79), early, true},
		"what came after the rewind": {spanOf("new", 0, 20, 80), early, false},
	} {
		assert.Equal(t, c.read, s.HasRead(c.span, c.in), name)
	}
}
