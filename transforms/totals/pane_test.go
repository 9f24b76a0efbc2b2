package totals

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

var window = feed.Window{Start: 60, End: 120}

func share(shard int, commit, count int64) Share {
	return Share{Window: window, Shard: shard, Commit: commit, Totals: Totals{"{}": {Count: count}}}
}

func closing(shard int, count int64, peers int) Share {
	s := share(shard, 9, count)
	s.Closing, s.Peers, s.Coverage = true, peers, coverage.Coverage{coverage.Identity{Seq: uint64(shard)}.Range()}.Pack()
	return s
}

func TestPaneIsTheSameInAnyOrderAndGrouping(t *testing.T) {
	open := []Share{share(0, 1, 1), share(0, 2, 2), share(0, 2, 2), share(1, 3, 20), share(1, 1, 10)}
	covered := coverage.Coverage{{To: 1, Times: 1}}.Pack()
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		shares []Share
		count  int64
		final  coverage.Packed
	}{
		"each shard's latest":  {open, 22, nil},
		"one shard has closed": {slices.Concat(open, []Share{closing(0, 3, 2)}), 22, nil},
		"both have":            {slices.Concat(open, []Share{closing(0, 3, 2), closing(1, 30, 2)}), 33, covered},
		"a batch":              {[]Share{closing(0, 3, 0), closing(1, 30, 0)}, 33, covered},
	} {
		for range 100 {
			var parts [3]Accumulator
			for _, i := range random.Perm(len(c.shares)) {
				parts[random.IntN(3)].Add(c.shares[i])
			}
			parts[0].Merge(parts[1])
			parts[2].Merge(parts[0])
			pane, err := parts[2].Pane()
			require.NoError(t, err)
			require.Equal(t, Pane{window, Totals{"{}": {Count: c.count}}, c.final != nil, c.final}, pane, name)
		}
	}
}
