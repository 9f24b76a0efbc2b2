package pipelines_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
)

var redefine = lambda.AttemptOptions{Redefine: true}

func order(seq uint64, clock string) event {
	return sale(seq, clock, "0").saying(`{"amount":10,"net":8,"region":"eu"}`)
}

func TestChangedDefinitionIsRefusedWithWhatChanged(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(order(1, "10:00:00"))
	s.catchUp()
	for settings, change := range map[string]string{
		"window: 5m":                    "window from 1m0s to 5m0s",
		"timezone: Europe/Berlin":       "timezone from UTC to Europe/Berlin",
		"fingerprint: crc32c":           "fingerprint from sha256 to crc32c",
		"restarts: allow":               "restarts from conflict to allow",
		"group_by: [region]":            "group_by from [] to [region]",
		"measures: {total: {sum: net}}": "measures from {total: {sum: amount}} to {total: {sum: net}}",
	} {
		s.configure(settings)
		require.ErrorContains(t, s.attempt(lambda.AttemptOptions{}),
			"("+change+"); to apply it to windows from 2026-03-28T10:01:00Z on, run stream --redefine")
	}
	s.configure("allowed_lateness: 1h, max_frame: 1KiB, shards: 2, tolerance: 1%") // none of them gives totals their meaning
	s.catchUp()
}

func TestDefinitionMayChangeFreelyUntilSomethingIsCounted(t *testing.T) {
	s := newScene(t, 1, "")
	s.catchUp()
	s.configure("window: 1h")
	s.send(order(1, "10:30:00"))
	s.settle(day1)
	s.assertRows(lambda.Stream, "28 10:00 1h0m0s 1 total=10 open")
}

func TestRedefineAppliesFromAWindowBoundary(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(order(1, "27 10:00:00"), order(2, "10:00:00"))
	s.settle("2026-03-27")
	s.configure("window: 1h, group_by: [region], measures: {total: {sum: net}}")
	s.send(order(3, "10:00:30"), order(4, "10:01:00"), order(5, "29 10:00:00"))
	require.NoError(t, s.attempt(redefine))
	s.catchUp() // the flag is needed once
	s.assertRows(lambda.Stream,
		"27 10:00 1m0s 1 total=10", "28 10:00 1m0s 2 total=20",
		`28 10:01 59m0s {"region":"eu"} 1 total=8`, `29 10:00 1h0m0s {"region":"eu"} 1 total=8 open`)
	assert.Equal(t, []string{"28 00:00 10h1m0s 2 total=20", `28 10:01 13h59m0s {"region":"eu"} 1 total=8`},
		s.rows(lambda.Stream, lambda.Day)[1:3], "a roll-up never mixes definitions")

	s.assertVerdict(s.reconcile("2026-03-27"), lambda.Match, causes{}) // its run has the old definition too
	s.publish("2026-03-27", day1, day2)
	s.assertVerdict(s.reconcile("2026-03-27", day1, day2), lambda.Explained, causes{lambda.Logic: 1})
	assert.Equal(t, "-4", s.worth(s.report(day1), lambda.Logic))
	s.assertVerdict(s.report(day2), lambda.Match, causes{})

	s.exec(`DELETE FROM windows WHERE run = 0 AND window_start = $1`, int64(at("10:00:00")))
	assert.Equal(t, lambda.Mismatch, s.reconcile(day1).Status, "logic excuses nothing else")
}

func TestRedefineOfASilentFeedCutsNoWindowShort(t *testing.T) {
	s := newScene(t, 1, "window: 24h, idle_after: 1ms, allowed_lateness: 0s")
	s.send(order(1, "10:00:00"))
	j := s.start()
	s.await("the watermark to follow the clock", func() bool { return s.finalRows() == 1 })
	require.NoError(t, j.stop())
	calendar, err := s.feed.Calendar()
	require.NoError(t, err)
	today := calendar.Day(s.state().Progress.Closed - 1)

	s.configure("window: 1h")
	require.NoError(t, s.attempt(redefine))
	assert.Equal(t, today.End, s.state().Eras[0].Until)
}

func TestRewindWithRedefineDoesEarlierWindowsAnew(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(order(1, "27 10:00:00"), order(2, "10:00:00"), order(3, "11:00:00"))
	s.catchUp()
	s.configure("measures: {total: {sum: net}}")
	rewind := lambda.AttemptOptions{Rewind: new(at("00:00:00"))}
	require.ErrorContains(t, s.attempt(rewind), "--redefine")
	rewind.Redefine = true
	require.NoError(t, s.attempt(rewind))
	s.assertRows(lambda.Stream, "27 10:00 1m0s 1 total=10", "28 10:00 1m0s 1 total=8", "28 11:00 1m0s 1 total=8 open")
	s.publish(day1)
	s.assertVerdict(s.reconcile(day1), lambda.Match, causes{})
}

// The stream runs under the first settings, and the batch under the second.
func TestLayersWithDifferentSettingsAreCompared(t *testing.T) {
	t.Parallel()
	const net = "measures: {net: {sum: net}, total: {sum: amount}}"
	plain := []event{order(1, "10:00:00"), order(2, "10:30:00"), order(3, "10:00:01")}
	noNet := order(1, "10:00:00").saying(`{"amount":10,"net":"n/a"}`)
	late := causes{lambda.Late: 1}
	for name, c := range map[string]struct {
		stream, batch string
		events        []event
		status        lambda.Status
		want          causes
	}{
		"windows that do not nest": {"window: 7m", "window: 1h", plain, lambda.Explained, late},
		"another grouping":         {"group_by: [source]", "group_by: [region]", plain, lambda.Explained, late},
		"another fingerprint":      {"", "fingerprint: crc32c", plain, lambda.Explained, late},
		"a zone on a window edge":  {"", "timezone: Asia/Kathmandu", plain, lambda.Explained, late},
		"a zone within a window":   {"window: 1h", "timezone: Asia/Kathmandu", plain, lambda.Incomplete, causes{}},
		"only the batch refuses":   {"", net, []event{noNet}, lambda.Explained, causes{lambda.DeadLetter: 1}},
		"only the stream refuses":  {"max_frame: 64B", "", plain[:1], lambda.Explained, causes{lambda.DeadLetter: 1}},
		"only the stream distrusts a time": {
			"", "max_future: 2d", []event{order(1, "10:00:00").arriving(at("27 10:00:00"))}, lambda.Explained, causes{lambda.DeadLetter: 1},
		},
		"only the batch allows restarts": {
			"", "restarts: allow", []event{order(1, "10:00:00"), order(1, "10:00:01")}, lambda.Explained, causes{lambda.DeadLetter: 1},
		},
		"the batch refuses the first copy and counts its rival": {
			"", "max_frame: 70B", []event{order(1, "10:00:00"), sale(1, "10:00:00", "3")}, lambda.Explained, causes{lambda.Duplicate: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 1, c.stream)
			s.send(c.events...)
			s.catchUp()
			s.configure(c.batch)
			s.publish(day1)
			s.assertVerdict(s.reconcile(day1), c.status, c.want)
		})
	}
}
