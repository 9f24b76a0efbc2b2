package campaign

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
)

const (
	killsEnv = "PLUMBLINE_TEST_CAMPAIGN"
	seedEnv  = "PLUMBLINE_TEST_SEED"
	// A round has a topic and a store of its own, which keeps its log within the oracle's memory.
	mostKillsInRound = 30
	killsWithOnlyGo  = 6
)

// What the tally counts, besides each fault.
const (
	inBacklog = ", between commits with a backlog left"
	inRun     = ", with a run begun and not published"
)

// campaign is what its rounds share.
type campaign struct {
	binary  string
	servers servers
	random  *rand.Rand
	tally   map[string]int
}

func TestCampaign(t *testing.T) {
	kills, seed := setting(t, killsEnv, killsWithOnlyGo), setting(t, seedEnv, 1)
	binary, err := rig.Build(t.Context(), t.TempDir())
	require.NoError(t, err)
	c := &campaign{binary: binary, random: rand.New(rand.NewPCG(uint64(seed), 0)), tally: map[string]int{}}
	stores := []storeKind{sqlite}
	if os.Getenv(killsEnv) == "" {
		c.servers = fakeServers(t)
	} else {
		c.servers, stores = realServers(t), append(stores, postgres)
	}

	rounds := len(stores) * (1 + (kills-1)/(len(stores)*mostKillsInRound))
	for i := 0; i < rounds && !t.Failed(); i++ {
		kind := stores[i%len(stores)]
		t.Run(fmt.Sprintf("%d-%s", i+1, kind.name), func(t *testing.T) {
			c.newRound(t, kind).play(c.deal(kind, (kills+i)/rounds))
		})
	}

	t.Logf("seed %d, %d rounds", seed, rounds)
	for _, name := range slices.Sorted(maps.Keys(c.tally)) {
		t.Logf("%7d  %s", c.tally[name], name)
	}
	require.Equal(t, kills, c.tally[killStream.name]+c.tally[killBackfill.name])
	require.GreaterOrEqual(t, c.tally[killStream.name+inBacklog], c.tally[killStream.name]/3, "the kills hit a job that was idle")
	require.GreaterOrEqual(t, c.tally[killBackfill.name+inRun], c.tally[killBackfill.name]/4, "the kills hit a backfill that had written nothing")
}

// deal returns the faults of a round, shuffled: its kills, and each of the others once.
func (c *campaign) deal(kind storeKind, kills int) []fault {
	deck := slices.Concat(
		slices.Repeat([]fault{killStream}, kills-kills/3), slices.Repeat([]fault{killBackfill}, kills/3),
		[]fault{terminate, twoStreams, twoBackfills}, c.servers.faults, kind.faults)
	if c.servers.postgres != nil {
		deck = append(deck, kind.slowFaults...)
	}
	c.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

func setting(t *testing.T, name string, otherwise int) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(otherwise)))
	require.NoError(t, err, name)
	require.Positive(t, n, name)
	return n
}
