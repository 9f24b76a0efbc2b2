package store

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
)

func (s *site) putAsides(asides ...block.Aside) {
	s.t.Helper()
	st := s.begin()
	c := st.count()
	c.Asides = asides
	require.NoError(s.t, st.Commit(s.t.Context(), c))
}

func TestAsideKeepsValuesAtTheEdges(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		every := make([]byte, frame.MaxSize)
		for i := range every {
			every[i] = byte(i)
		}
		want := []block.Aside{{Reason: block.Malformed, At: -1, Time: math.MinInt64, Frame: []byte{}}, {
			Reason: block.Future, Detail: `'); DROP TABLE asides; -- "$1" \ é`, Arrived: noon, At: noon, Time: math.MaxInt64, Frame: every,
			Position: topic.Position{Partition: math.MaxInt32, Offset: math.MaxInt64, Index: math.MaxInt32},
			Identity: coverage.Identity{Sender: coverage.Sender{Source: "4294967295", Epoch: math.MaxUint32}, Seq: math.MaxUint64},
		}}
		s.putAsides(want...)
		got := s.asides(lambda.AsideFilter{})
		require.Len(t, got, 2)
		assert.Zero(t, bytes.Compare(every, got[1].Frame))
		got[1].Frame, want[1].Frame = nil, nil
		assert.Equal(t, want, got)
	})
}

func TestDetailThatIsNoTextIsMended(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s.putAsides(block.Aside{Reason: block.Payload, Detail: "a\x00b\xffc"})
		assert.Equal(t, "a\uFFFDb\uFFFDc", s.asides(lambda.AsideFilter{})[0].Detail)
	})
}

func TestAsideFilters(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		aside := func(offset int64, reason block.Reason, source string, at, claimed feed.Time) block.Aside {
			a := block.Aside{Reason: reason, At: at, Time: claimed, Frame: []byte("x")}
			a.Offset, a.Source = offset, source
			return a
		}
		s.other("clicks").putAsides(aside(0, block.Late, "7", noon, noon))
		s.putAsides(
			aside(1, block.Late, "7", noon+minute, noon+minute), aside(10, block.Late, "70", noon, noon),
			aside(9, block.CRC, "", noon, 0), aside(4, block.Future, "7", noon-1, noon+hour))

		for name, c := range map[string]struct {
			lambda.AsideFilter
			offsets []int64
		}{
			"by time, then position": {lambda.AsideFilter{}, []int64{4, 9, 10, 1}},
			"start and not end":      {lambda.AsideFilter{In: feed.Window{Start: noon, End: noon + minute}}, []int64{9, 10}},
			"reasons":                {lambda.AsideFilter{Reasons: block.DeadLetterReasons}, []int64{4, 9}},
			"source":                 {lambda.AsideFilter{Source: "7"}, []int64{4, 1}},
			"source that is no text": {lambda.AsideFilter{Source: "7\x00\xff"}, nil},
			"claimed":                {lambda.AsideFilter{Claimed: day(0).Window}, []int64{4}},
			"all at once":            {lambda.AsideFilter{Claimed: day(0).Window, Source: "7", Reasons: []block.Reason{block.Future}}, []int64{4}},
			"another run":            {lambda.AsideFilter{Run: 1}, nil},
		} {
			var offsets []int64
			for _, a := range s.asides(c.AsideFilter) {
				offsets = append(offsets, a.Offset)
			}
			assert.Equal(t, c.offsets, offsets, name)
		}
		assert.Nil(t, s.asides(lambda.AsideFilter{Bare: true})[0].Frame)

		in := feed.Window{Start: noon, End: noon + hour}
		assert.Equal(t, map[block.Reason]int64{block.Late: 2, block.CRC: 1},
			look(s, func(tx *Tx) (map[block.Reason]int64, error) { return tx.Reasons(lambda.StreamRun, in) }))
		assert.Equal(t, map[feed.Time]int64{noon: 2, noon + minute: 1},
			look(s, func(tx *Tx) (map[feed.Time]int64, error) { return tx.Weights(lambda.StreamRun, in) }))
	})
}
