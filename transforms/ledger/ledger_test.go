package ledger

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

// verdict names what a commit of one record made of it.
func (j *job) verdict(e event) string {
	accepted := j.counts.Accepted
	switch c := j.commit(feed.Earliest, e); {
	case len(c.Asides) > 0:
		return cmp.Or(c.Asides[0].Detail, string(c.Asides[0].Reason))
	case j.counts.Accepted > accepted:
		return "accepted"
	default:
		return "duplicate"
	}
}

func TestRepeatsOfAnIdentity(t *testing.T) {
	reborn := seq(2, noon, 5)
	reborn.Epoch++
	for name, c := range map[string]struct {
		event
		strict, withRestarts string
	}{
		"the same again":             {seq(2, noon, 5), "duplicate", "duplicate"},
		"another payload":            {seq(2, noon, 6), OtherPayload, OtherPayload},
		"the top bit of a CRC":       {seq(2, noon, 5+1<<31), OtherPayload, OtherPayload},
		"a millisecond on":           {seq(2, noon+1, 5), OtherTime, "accepted"},
		"in another window":          {seq(2, noon+minute, 5), OtherTime, "accepted"},
		"first in a closed window":   {seq(1, noon, 5), OtherTime, "accepted"},
		"with a new epoch":           {reborn, "accepted", "accepted"},
		"lateness comes first":       {seq(1, noon-9*minute, 5), "late", "late"},
		"first as a late record":     {seq(3, noon, 5), "accepted", "accepted"},
		"behind the watermark, open": {seq(4, noon-2*minute, 5), "accepted", "accepted"},
	} {
		for restarts, want := range map[bool]string{false: c.strict, true: c.withRestarts} {
			f := orders()
			f.Restarts = restarts
			j := newJob(t, f, 1)
			j.commit(noon, seq(1, noon-9*minute, 5), seq(2, noon, 5))
			j.commit(noon, seq(3, noon-9*minute, 5))
			assert.Equal(t, want, j.verdict(c.event), "%s, restarts %t", name, restarts)
		}
	}
}

func TestWindowOfADayKeepsTimeAndCRCApart(t *testing.T) {
	f := orders()
	f.Window = 24 * time.Hour
	j, end := newJob(t, f, 1), noon+720*minute-1
	j.commit(noon, seq(1, end, 0))
	for bit := range 32 {
		assert.Equal(t, OtherPayload, j.verdict(seq(1, end, 1<<bit)))
	}
	assert.Equal(t, OtherTime, j.verdict(seq(1, end-1<<26, 0)))
}

func TestSeqsThatJumpCostAMarkEach(t *testing.T) {
	var events []event
	for i := range uint64(1000) {
		events = append(events, seq(i<<40, noon, 1))
	}
	j := newJob(t, orders(), 1)
	entry := j.commit(noon, events...).Journal[0]
	assert.Less(t, len(entry.Pages)+len(entry.Marks), 30*len(events))
	for _, p := range j.shards[0].pages {
		require.Equal(t, 1, cap(p.marks))
	}
	j.restart(1)
	j.commit(noon, events...)
	assert.Equal(t, block.Counts{Accepted: 1000, Duplicates: 1000}, j.counts)
}

func TestSharesOfAnEndedWindowThinOut(t *testing.T) {
	j := newJob(t, orders(), 1)
	assert.Empty(t, j.commit(noon+minute-1, seq(0, noon, 1)).Shares)
	var counts []int64
	for i := range uint64(20) {
		for _, s := range j.commit(noon+minute, seq(1+i, noon, 1)).Shares {
			counts = append(counts, s.Totals.All().Count)
		}
	}
	assert.Equal(t, []int64{2, 3, 5, 9, 17}, counts)
}
