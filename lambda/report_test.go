package lambda

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/transforms/block"
)

func TestDayHasTheFirstStatusThatFits(t *testing.T) {
	facts, found, limits := &Facts{Run: &Run{Counts: block.Counts{Accepted: 99, DeadLetters: 1}}}, new(Findings), Limits{MaxDeadLetters: 0.01}
	found.Batch.Count = 99
	for _, step := range []struct {
		worsen func()
		want   Status
	}{
		{func() {}, Match},
		{func() { found.cause(Logic).Records = 99 }, Explained},
		{func() { limits.Tolerance = new(0.001) }, Explained},
		{func() { limits.Tolerance = new(0.0) }, Suspect},
		{func() { limits.Tolerance, facts.StreamAsides = nil, map[block.Reason]int64{block.CRC: 2} }, Suspect},
		{func() { facts.Losses = []Hole{{Kind: Lost}} }, Incomplete},
		{func() { found.Batch.Count-- }, Mismatch},
	} {
		step.worsen()
		r := Conclude(facts, found, limits)
		assert.Equal(t, step.want, r.Status, r.Notes)
		assert.Equal(t, r.Status.OK(), len(r.Notes) == 0, "a day that wants a look says why")
	}
}
