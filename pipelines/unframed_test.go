package pipelines_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
)

// message returns an unframed message that arrives at a time. Its members are given without their braces.
func message(clock, members string) event {
	return event{raw: []byte("{" + members + "}"), arrived: at(clock)}
}

// timed returns a message that arrives at its event time, which is in the field ts.
func timed(clock, members string) event {
	return message(clock, fmt.Sprintf(`"ts":%d,%s`, at(clock), members))
}

// compare takes what has been sent through both layers and the diff, and returns the report of the first day.
func (s *scene) compare(dates ...string) *lambda.Report {
	s.t.Helper()
	s.catchUp()
	s.publish(dates...)
	return s.reconcile(dates...)
}

func TestRetryWithALaterTimestampIsStillADuplicate(t *testing.T) {
	for name, fields := range map[string]string{"seq": "{source: d, seq: n}", "id": "{id: [d, n]}"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 1, "framing: none, fields: "+fields)
			const order = `"d":"till","n":1,"amount":5`
			s.send(message("10:00:00", order), message("10:00:30", order))
			assert.Equal(t, block.Counts{Accepted: 1, Duplicates: 1}, s.catchUp())
			s.send(message("10:03:00", order), message("10:04:00", order+".5"))
			assert.Equal(t, block.Counts{Duplicates: 1, DeadLetters: 1}, s.catchUp())
			s.assertVerdict(s.compare(day1), lambda.Match, causes{})
			s.assertRows(lambda.Batch, "28 10:00 1m0s 1 total=5")
			assert.Equal(t, block.Counts{Accepted: 1, Duplicates: 2, DeadLetters: 1}, s.report(day1).Run.Counts)
		})
	}
}

// The batch judges each day alone, so it counts the retry that the stream knew for one.
func TestRetryAcrossMidnightIsExplained(t *testing.T) {
	s := newScene(t, 1, "framing: none, fields: {id: id}")
	s.send(message("23:59:59", `"id":1,"amount":5`), message("29 00:00:01", `"id":1,"amount":5`))
	s.assertVerdict(s.compare(day1, day2), lambda.Match, causes{})
	s.assertVerdict(s.report(day2), lambda.Explained, causes{lambda.Duplicate: 1})
}

func TestIDIsForgottenWithItsWindowAndTheDiffSaysSo(t *testing.T) {
	s := newScene(t, 1, "framing: none, fields: {id: id, time: ts}")
	s.send(timed("10:00:00", `"id":"a","amount":5`), timed("11:00:00", `"id":"b","amount":1`))
	s.catchUp()
	s.send(timed("11:00:01", `"id":"a","amount":7`), timed("11:00:02", `"id":"b","amount":1`))
	report := s.compare(day1)
	s.assertVerdict(report, lambda.Explained, causes{lambda.Duplicate: 1})
	assert.Equal(t, "-7", s.worth(report, lambda.Duplicate))
	assert.Equal(t, []string{"conflict b/0"}, s.reasons())
	assert.JSONEq(t, string(timed("11:00:02", `"id":"b","amount":1`).raw), string(s.asides()[0].Frame))
}

func TestLateRecordIsExplainedByItsKeyAndHeaders(t *testing.T) {
	s := newScene(t, 1, "framing: none, fields: {id: kafka.key, time: kafka.headers.at}, group_by: [kafka.headers.shop]")
	order := func(key, clock string) event {
		e := message("12:00:00", `"amount":2`)
		e.key, e.headers = []byte(key), []kgo.RecordHeader{{Key: "at", Value: []byte(at(clock).String())}, {Key: "shop", Value: []byte("north")}}
		return e
	}
	s.send(order("a", "12:00:00"), order("b", "10:00:00"))
	s.assertVerdict(s.compare(day1), lambda.Explained, causes{lambda.Late: 1})
	s.assertRows(lambda.Batch, `28 10:00 1m0s {"kafka.headers.shop":"north"} 1 total=2`, `28 12:00 1m0s {"kafka.headers.shop":"north"} 1 total=2`)
}

func TestFilteredRecordsMoveTheWatermarkAndLeaveNoGap(t *testing.T) {
	s := newScene(t, 1, `framing: none, fields: {source: d, seq: n, time: ts}, where: "amount > 0"`)
	for n, amount := range []int{1, 0, 1, 0, 0} {
		s.send(timed(fmt.Sprintf("1%d:00:00", n), fmt.Sprintf(`"d":"a","n":%d,"amount":%d`, n+n/4, amount)))
	}
	s.send(message("14:00:00", `"ping":true`), message("29 01:00:00", `"ping":true`))
	assert.Equal(t, block.Counts{Accepted: 2, Filtered: 5}, s.catchUp())
	s.assertRows(lambda.Stream, "28 10:00 1m0s 1 total=1", "28 12:00 1m0s 1 total=1")
	assert.Equal(t, []string{"a/4-4"}, s.gaps(feed.Always))
	report := s.compare(day1, day2)
	s.assertVerdict(report, lambda.Match, causes{})
	assert.Equal(t, block.Counts{Accepted: 2, Filtered: 4}, report.Run.Counts)
	assert.Equal(t, block.Counts{Filtered: 1}, s.report(day2).Run.Counts)
}

func TestChangedFilterIsLogicAndExcusesNoLostRow(t *testing.T) {
	const fields = "framing: none, fields: {id: id, time: ts}, "
	s := newScene(t, 1, fields+`where: "amount > 1"`)
	s.send(timed("10:00:00", `"id":1,"amount":1`), timed("10:00:01", `"id":2,"amount":2`), timed("10:00:02", `"id":3,"amount":7`))
	s.catchUp()
	s.configure(fields + `where: "amount < 5"`)
	s.publish(day1)
	report := s.reconcile(day1)
	s.assertVerdict(report, lambda.Explained, causes{lambda.Logic: 2})
	assert.Equal(t, "-6", s.worth(report, lambda.Logic))
	s.exec(`DELETE FROM windows WHERE run = 0`)
	assert.Equal(t, lambda.Mismatch, s.reconcile(day1).Status)
}

func TestChangedRuleRedoesTheDayAndIsADeadLetter(t *testing.T) {
	s := newScene(t, 1, "framing: none")
	s.send(message("10:00:00", `"amount":-1`), message("10:00:01", `"amount":2`), message("10:00:01", `"amount":2`))
	s.assertVerdict(s.compare(day1), lambda.Match, causes{})
	s.assertRows(lambda.Batch, "28 10:00 1m0s 3 total=3")
	s.configure(`framing: none, rules: {positive: "record.amount > 0"}`)
	s.assertVerdict(s.compare(day1), lambda.Explained, causes{lambda.DeadLetter: 1})
}

func TestChangedIdentityNeverMeetsTheOldOne(t *testing.T) {
	s := newScene(t, 1, "framing: none, fields: {seq: a, time: ts}")
	first := timed("10:00:00", `"a":1,"b":2,"amount":1`)
	s.send(first)
	s.catchUp()
	s.configure("framing: none, fields: {seq: b, time: ts}")
	s.send(first, timed("10:01:00", `"a":3,"b":1,"amount":1`))
	require.NoError(t, s.attempt(redefine))
	assert.Equal(t, block.Counts{Accepted: 1, Late: 1}, s.state().Counts, "the retry is not counted again, and the new 1 is not the old")
	assert.Equal(t, lambda.Explained, s.compare(day1).Status)
}

func TestFormatsAreCountedOnceThroughARewind(t *testing.T) {
	s := newScene(t, 1, "framing: none, format: auto, fields: {id: id, time: ts}")
	framed := sale(1, "10:02:00", "1").saying(`{"id":3}`)
	s.send(timed("10:00:00", `"id":1`), timed("10:01:00", `"id":2,"amount":"x"`), framed, event{raw: []byte("\xff"), arrived: at("10:03:00")})
	s.catchUp()
	require.NoError(t, s.attempt(lambda.AttemptOptions{Rewind: new(at("10:01:00"))}))
	none := map[string]int64{}
	want := tally.Formats{"json": {Frames: 3, Failures: 1, Unknown: none}, "unknown": {Frames: 1, Failures: 1, Unknown: none}}
	assert.Equal(t, want, s.compare(day1).Formats)
	s.view(func(tx *store.Tx) error {
		formats, err := lambda.Formats(tx, lambda.Stream, feed.Always)
		assert.Equal(t, want, formats)
		return err
	})
}
