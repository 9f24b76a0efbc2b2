package lambda

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/transforms/coverage"
)

func TestMissedLivesAreFoundByTheirChecksum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for name, c := range map[string]struct {
		seqs   uint64
		missed func() int // which of a seq's two lives
	}{
		"a fleet's later lives":   {5000, func() int { return 0 }},
		"a fleet's earlier lives": {5000, func() int { return 1 }},
		"a few of either":         {14, func() int { return random.IntN(2) }},
	} {
		var copies, want []asideCopy
		var gap uint64
		for seq := range c.seqs {
			missed := c.missed()
			for life := range 2 {
				one := asideCopy{Evidence: new(Evidence), term: random.Uint64()}
				one.Seq = seq
				if copies = append(copies, one); life == missed {
					want, gap = append(want, one), gap+one.term
				}
			}
		}
		putMissedLivesFirst(copies, func(coverage.Identity) int32 { return 1 }, gap)
		assert.True(t, assert.ObjectsAreEqual(want, copies[:c.seqs]), name)

		putMissedLivesFirst(copies, func(coverage.Identity) int32 { return 1 }, gap+1)
		assert.True(t, assert.ObjectsAreEqual(want, copies[:c.seqs]), "%s: a search in vain ends, and moves nothing", name)
	}
}
