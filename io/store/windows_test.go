package store

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/payload"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/worker"
)

func TestWindowKeepsValuesAtTheEdges(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		// Neither the name nor the group compresses, so they take all their bytes in PostgreSQL's index.
		random := rand.New(rand.NewPCG(1, 1))
		noise := func(n int) string {
			text := make([]byte, n)
			for i := range text {
				text[i] = byte('a' + random.IntN(26))
			}
			return string(text)
		}
		s = s.other(noise(200))
		long, huge := noise(payload.MaxGroup-len(`{"region":""}`)), strings.Repeat("9", 400)
		messages := []topic.Message{
			sale(math.MaxUint64, noon, `\u0000`, huge), sale(0, noon, `\u0000`, "1e-400"), sale(1, noon, long, "-"+huge[1:]),
			sale(2, noon, `'\"\\ $1 😀`, "1e400"), sale(3, noon, "\xff", "1"), sale(4, noon, long+"x", "1"),
		}
		want := []string{
			`0s {"region":"'\"\\ $1 😀"} 1 1` + strings.Repeat("0", 400),
			`0s {"region":"\u0000"} 2 ` + huge + "." + strings.Repeat("0", 399) + "1",
			`0s {"region":"` + long + `"} 1 -` + huge[1:],
		}
		s.begin().commit(messages...)
		for _, run := range []lambda.RunID{lambda.StreamRun, s.backfill(day(0), messages...).ID} {
			assert.Equal(t, want, s.totals(run))
			assert.Equal(t, coverage.Coverage{seqs(0, 2), seqs(math.MaxUint64, math.MaxUint64)}, s.coverage(run))
			assert.Len(t, s.asides(lambda.AsideFilter{Run: run, Reasons: []block.Reason{block.Payload}}), 2)
		}
	})
}

func TestWindowsComeInOrderWithWholeChecksums(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		b := s.startRun(day(0))
		var want []lambda.Totals
		for i, checksum := range []uint64{math.MaxUint64, 1 << 63, 0, 1} {
			w := feed.Window{Start: feed.Time(-i) * minute, End: feed.Time(1-i) * minute}
			groups := totals.Totals{"{}": {Count: math.MaxInt64, Checksum: checksum}}
			require.NoError(t, b.PutPanes(t.Context(), []*totals.Pane{{Window: w, Totals: groups}}))
			want = slices.Insert(want, 0, lambda.Totals{Window: w, Groups: groups})
		}
		assert.Equal(t, want, s.windows(b.ID))
		assert.Equal(t, want[1:3], gather(s, func(tx *Tx, yield func(lambda.Totals) error) error {
			return tx.Windows(b.ID, feed.Window{Start: -2 * minute, End: 0}, yield)
		}))
	})
}

func TestChangedRowIsSeen(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		for _, change := range []string{
			`count = 2`, `checksum = '1'`, `checksum = 'x'`, `group_key = '{}'`, `window_end = window_end + 1`, `seal = 0`,
			`measures = replace(measures, '"5"', '"6"')`, `measures = replace(measures, '"5"', '"1e999999999"')`, `measures = '{'`,
		} {
			b := s.backfill(day(0), sale(1, noon, "eu", "5"))
			s.sql(`UPDATE windows SET ` + change)
			assert.True(t, s.windows(b.ID)[0].Altered, change)
		}
	})
}

func TestRowThatTheDatabaseRefusesIsNotWaitedOn(t *testing.T) {
	s := open(t, rig.Postgres(t))
	b := s.startRun(day(0))
	b.Patience = worker.Endless
	require.ErrorContains(t, b.PutPanes(t.Context(), []*totals.Pane{{Totals: totals.Totals{"\x00": {}}}}), "store postgres://")
}
