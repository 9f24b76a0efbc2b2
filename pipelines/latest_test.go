package pipelines_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
)

const versioned = "framing: none, fields: {id: id, time: ts}, latest: {key: entity, version: v}"

// versions returns a layer's highest version of each entity.
func (s *scene) versions(layer lambda.Layer) map[string]string {
	versions := map[string]string{}
	s.view(func(tx *store.Tx) error {
		return lambda.Latest(tx, s.feed.Feed, layer, feed.Always, "", func(_ lambda.Layer, v *latest.Version) error {
			versions[string(v.Key)] = string(v.Number)
			return nil
		})
	})
	return versions
}

type update struct{ entity, version, amount int }

// shuffledUpdates returns 20 updates of each of 100 entities. 10% come twice, and each stretch of 300 is shuffled.
func shuffledUpdates() (updates []update) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 2000 {
		u := update{i % 100, 1 + i/100, 1 + random.IntN(100)}
		if updates = append(updates, u); random.IntN(10) == 0 {
			updates = append(updates, u)
		}
	}
	for end := len(updates); end > 0; end -= 300 {
		stretch := updates[max(0, end-300):end]
		random.Shuffle(len(stretch), func(i, j int) { stretch[i], stretch[j] = stretch[j], stretch[i] })
	}
	return updates
}

// account is what a consumer makes of an entity.
type account struct{ version, total int }

func consume(updates []update, dedupe, byVersion bool) map[string]account {
	accounts, seen := map[string]account{}, map[[2]int]bool{}
	for _, u := range updates {
		if id := [2]int{u.entity, u.version}; !dedupe || !seen[id] {
			a := accounts[strconv.Itoa(u.entity)]
			if a.total += u.amount; !byVersion || u.version > a.version {
				a.version = u.version
			}
			accounts[strconv.Itoa(u.entity)], seen[id] = a, true
		}
	}
	return accounts
}

// docs/versions.md has these figures as a table.
func TestShuffledAndRepeatedUpdatesLeaveNoStateOrTotalWrong(t *testing.T) {
	s := newScene(t, 4, versioned+", group_by: [entity], window: 1h")
	updates, right := shuffledUpdates(), map[string]int{}
	var events []event
	for _, u := range updates {
		right[fmt.Sprint(u.entity, "-", u.version)] = u.amount
		e := message("10:30:00", fmt.Sprintf(`"id":"%d-%d","ts":%d,"entity":%[1]d,"v":%[2]d,"amount":%[4]d`, u.entity, u.version, at("10:00:00")+feed.Time(u.version), u.amount))
		e.partition = int32(len(events) % 4)
		events = append(events, e)
	}
	wrong := func(accounts map[string]account) (statesAndTotals [2]int) {
		for entity := range 100 {
			a := accounts[strconv.Itoa(entity)]
			for version := range 20 {
				a.total -= right[fmt.Sprint(entity, "-", version+1)]
			}
			statesAndTotals[0] += min(1, 20-a.version)
			statesAndTotals[1] += min(1, max(a.total, -a.total))
		}
		return statesAndTotals
	}
	assert.Equal(t, [2]int{70, 80}, wrong(consume(updates, false, false)), "naive")
	assert.Equal(t, [2]int{68, 0}, wrong(consume(updates, true, false)), "dedupe alone")
	assert.Equal(t, [2]int{0, 80}, wrong(consume(updates, false, true)), "versions alone")

	s.send(events...)
	s.assertVerdict(s.compare(day1), lambda.Match, causes{})
	for _, layer := range []lambda.Layer{lambda.Stream, lambda.Batch} {
		accounts, groups := map[string]account{}, s.serve(layer, feed.Always, lambda.Day)[0].Groups
		for entity, version := range s.versions(layer) {
			v, _ := strconv.Atoi(version) // a wrong one is counted as wrong
			accounts[entity] = account{v, int(groups[`{"entity":"`+entity+`"}`].Measures[0].Value.Float())}
		}
		assert.Equal(t, [2]int{0, 0}, wrong(accounts), layer)
	}
}

func TestLateVersionCountsAndARefusedOneDoesNot(t *testing.T) {
	s := newScene(t, 1, versioned)
	s.send(
		timed("12:00:00", `"id":1,"entity":"a","v":9,"amount":1`),
		timed("10:00:00", `"id":2,"entity":"a","v":10`), // late
		timed("12:00:01", `"id":3,"entity":"b","v":1`),
		timed("12:00:01", `"id":3,"entity":"b","v":2`), // a conflict
		timed("29 09:00:00", `"id":4,"entity":"a","v":3`),
	)
	report := s.compare(day1, day2)
	s.assertVerdict(report, lambda.Explained, causes{lambda.Late: 1})
	assert.Equal(t, &lambda.Entities{Count: 2, Causes: causes{}, Samples: []lambda.Entity{}}, report.Latest)
	require.NoError(t, s.attempt(lambda.AttemptOptions{Rewind: new(at("13:00:00"))}))
	for _, layer := range []lambda.Layer{lambda.Stream, lambda.Batch, lambda.Serving} {
		assert.Equal(t, map[string]string{"a": "10", "b": "1"}, s.versions(layer), layer)
	}
}

func TestEveryDifferenceOfVersionHasACause(t *testing.T) {
	s := newScene(t, 1, versioned)
	s.send(timed("10:00:00", `"id":1,"entity":"a","v":1,"amount":1`), timed("10:00:01", `"id":2,"entity":"a","v":2,"amount":-1`))
	s.catchUp()
	s.send(timed("10:00:02", `"id":3,"entity":"b","v":1,"amount":1`))
	s.configure(versioned + `, rules: {positive: "amount > 0"}`)
	s.publish(day1)
	assert.ElementsMatch(t, []lambda.Entity{{Cause: lambda.DeadLetter, Key: "a", Stream: "2", Batch: "1"}, {Cause: lambda.Unread, Key: "b", Batch: "1"}},
		s.reconcile(day1).Latest.Samples)
	s.catchUp()
	assert.Equal(t, lambda.Explained, s.reconcile(day1).Status)
}

func TestLostOrChangedVersionIsAMismatch(t *testing.T) {
	for name, statement := range map[string]string{
		"lost by the stream": `DELETE FROM versions WHERE run = 0`,
		"lost by the batch":  `DELETE FROM versions WHERE run <> 0`,
		"payload":            `UPDATE versions SET payload = version WHERE run = 0`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 1, versioned)
			s.send(timed("10:00:00", `"id":1,"entity":"a","v":1,"amount":1`))
			require.Equal(t, lambda.Match, s.compare(day1).Status)
			s.exec(statement)
			report := s.reconcile(day1)
			assert.Equal(t, lambda.Mismatch, report.Status)
			assert.Equal(t, []lambda.Cause{lambda.Unexplained}, slices.Collect(maps.Keys(report.Latest.Causes)))
		})
	}
}
