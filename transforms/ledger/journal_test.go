package ledger

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Worked out from the comments on Entry and mark, for seqs 65 and 67 of source 7.
var stored = Entry{
	Window: feed.Window{Start: noon, End: noon + minute},
	Pages:  []byte("\x027\x00" + "\x00" + "\x02" + "\x00\x00\x00\x00\x00\x00\x00\x0a"),
	Marks:  []byte("\x00\x00\x00\x00\x00\x05\x00\x01" + "\x00\x00\x00\x00\x00\x06\x00\x02"),
}

func TestJournalFormIsFixed(t *testing.T) {
	assert.Equal(t, []Entry{stored}, newJob(t, orders(), 1).commit(noon, seq(67, noon+2, 6), seq(65, noon+1, 5)).Journal)
}

func TestEntryWithTooFewOrTooManyBytesIsRefused(t *testing.T) {
	for _, e := range []Entry{
		{stored.Window, stored.Pages[:5], stored.Marks},
		{stored.Window, stored.Pages, stored.Marks[:15]},
		{stored.Window, nil, stored.Marks},
	} {
		for _, s := range newJob(t, orders(), 2).shards {
			require.ErrorContains(t, s.RestoreEntry(e), "the journal of window 2026-03-01T12:00:00Z is damaged")
		}
	}
}

func FuzzEntry(f *testing.F) {
	f.Add(stored.Pages, stored.Marks)
	f.Add(slices.Repeat(stored.Pages, 2), slices.Repeat(stored.Marks, 2))
	f.Fuzz(func(t *testing.T, pages, marks []byte) {
		j, e := newJob(t, orders(), 1), Entry{stored.Window, pages, marks}
		listed, err := e.Coverage()
		if j.shards[0].RestoreEntry(e) != nil {
			return
		}
		require.NoError(t, err)
		require.EqualValues(t, len(marks), 8*listed.Len())
		j.commit(noon + 9*minute)
		closed, err := j.coverage[noon].Unpack()
		require.NoError(t, err)
		for _, r := range listed {
			require.Positive(t, closed.Times(coverage.Identity{Sender: r.Sender, Seq: r.To}))
		}
	})
}
