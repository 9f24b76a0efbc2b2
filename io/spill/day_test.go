package spill

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
)

const dayLength = 24 * 3600 * 1000

// spillDays spills one fetch for the first and third day of 1970.
func spillDays(t *testing.T, notesOnly bool, b *block.Block) Days {
	d := Days{Dir: Dir(t.TempDir()), NotesOnly: notesOnly, Days: []feed.Day{
		{Date: "first", Window: feed.Window{End: dayLength}}, {Date: "third", Window: feed.Window{Start: 2 * dayLength, End: 3 * dayLength}},
	}}
	var spans topic.Spans
	for _, r := range b.Records {
		spans.Note(r.Time, 0, r.Offset)
	}
	w := newWriter(t, d.Dir)
	poll := &block.Poll{Fetches: []block.Fetch{{Block: b, Spans: spans.List}}}
	(&byDayFn{d}).ProcessElement(poll, put[*block.Block](w), put[*note](w))
	w.finish()
	return d
}

func TestEachDayGetsItsOwnFramesAndNoOthers(t *testing.T) {
	for _, notesOnly := range []bool{false, true} {
		days := spillDays(t, notesOnly, blockOf(-1, 0, dayLength-1, dayLength, 2*dayLength, 3*dayLength))
		for date, frames := range map[string]int{"first": 2, "second": 0, "third": 1} {
			day, err := days.Day(date)
			require.NoError(t, err)
			assert.EqualValues(t, frames, day.Frames, date)
			assert.Len(t, day.Spans, frames, date)
			assert.Equal(t, frames == 0 || notesOnly, day.Bytes == 0, date)
		}
	}
}

func TestCopiesOfAnIdentityShareABucket(t *testing.T) {
	b := blockOf(make([]feed.Time, 100)...)
	d := Dir(t.TempDir())
	w := newWriter(t, d)
	put[*block.Block](w)("day/blocks", b)
	put[*block.Block](w)("day/blocks", b)
	w.finish()
	w = newWriter(t, d)
	require.NoError(t, (&byIdentityFn{d, "day", 4}).ProcessElement(nil, put[*block.Block](w)))
	w.finish()

	require.Len(t, w.emitted, 4)
	homes, records := map[uint64]string{}, 0
	for _, key := range w.emitted {
		bucket, err := (&loadBucketFn{d}).ProcessElement(key)
		require.NoError(t, err)
		for _, r := range bucket.Records {
			assert.Contains(t, []string{"", key}, homes[r.Seq])
			homes[r.Seq], records = key, records+1
		}
	}
	assert.Equal(t, 200, records)
}

func TestCountsMustAccountForEveryFrame(t *testing.T) {
	day, err := spillDays(t, false, blockOf(1, 2, 3)).Day("first")
	require.NoError(t, err)
	tally := func(counts block.Counts) (block.Counts, error) {
		w := newWriter(t, day.Dir)
		put[*note](w)((&tallyFn{day.Date}).ProcessElement(&ledger.Commit{Counts: counts}))
		w.finish()
		return day.Counts()
	}
	_, err = tally(block.Counts{Accepted: 2})
	require.EqualError(t, err, "3 frames were read, but 2 are accounted for")
	counts, err := tally(block.Counts{Duplicates: 1})
	require.NoError(t, err)
	assert.Equal(t, block.Counts{Accepted: 2, Duplicates: 1}, counts)
}
