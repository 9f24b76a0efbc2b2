package pipelines_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

func TestRecordBehindTheWatermarkCountsWhileItsWindowIsOpen(t *testing.T) {
	s := newScene(t, 1, "")
	last := sale(2, "10:11:04", "2")
	last.Time += 999 // a millisecond before 10:00 closes
	s.send(sale(1, "10:00:00", "1"), last, sale(3, "10:00:30", "4"))
	s.assertVerdict(s.settle(day1), lambda.Match, causes{})
	s.assertRows(lambda.Stream, "28 10:00 1m0s 2 total=5 open", "28 10:11 1m0s 1 total=2 open")
}

func TestRecordOfAClosedWindowIsLateAndTheBatchCountsIt(t *testing.T) {
	s := newScene(t, 1, "")
	late := sale(2, "10:00:30", "4.25")
	s.send(sale(1, "10:00:00", "1"), sale(3, "10:11:05", "2"), late)
	r := s.settle(day1)
	s.assertVerdict(r, lambda.Explained, causes{lambda.Late: 1})
	assert.Equal(t, "4.25", s.worth(r, lambda.Late))
	require.Equal(t, []string{"late 1/2"}, s.reasons())
	assert.Equal(t, late.bytes(), s.asides()[0].Frame)
	s.assertRows(lambda.Stream, "28 10:00 1m0s 1 total=1", "28 10:11 1m0s 1 total=2 open")
	s.assertRows(lambda.Batch, "28 10:00 1m0s 2 total=5.25", "28 10:11 1m0s 1 total=2")
	assert.Equal(t, 1, s.finalRows())
	assert.Empty(t, s.gaps(feed.Always), "a late record fills its gap")
}

func TestRecordAYearAheadMakesNothingLate(t *testing.T) {
	s := newScene(t, 1, "")
	ahead := sale(2, "10:00:01", "2").arriving(at("10:00:01"))
	ahead.Time += (365 * 24 * time.Hour).Milliseconds()
	s.send(sale(1, "10:00:00", "1"), ahead, sale(3, "10:00:02", "4"))
	s.assertVerdict(s.settle(day1), lambda.Match, causes{})
	assert.Equal(t, []string{"future 1/2"}, s.reasons())
	assert.Equal(t, at("09:59:57"), s.state().Progress.Partitions[0].Watermark)
}

func TestClockResetTo1970CreatesNoDay(t *testing.T) {
	s := newScene(t, 1, "")
	reset := sale(2, "10:00:01", "2").arriving(at("10:00:01"))
	reset.Time = 5000
	s.send(sale(1, "10:00:00", "1"), reset)
	r := s.settle(day1, day2)
	assert.Equal(t, map[block.Reason]int64{block.TooOld: 1}, r.DeadLetters(), "it belongs to the day of its arrival")
	s.publish("1970-01-01")
	r = s.reconcile("1970-01-01")
	assert.Zero(t, r.Run.Counts)
	assert.Empty(t, r.DeadLetters())
	s.assertRows(lambda.Serving, "28 10:00 1m0s 1 total=1")
}

func TestSenderThatCountsFromOneAgain(t *testing.T) {
	t.Parallel()
	conflicts := []string{"conflict 1/1", "conflict 1/2", "conflict 1/2", "conflict 1/1"}
	for name, c := range map[string]struct {
		settings string
		epochs   uint32
		want     block.Counts
		reasons  []string
	}{
		"with a new epoch":      {"", 1, block.Counts{Accepted: 5, Duplicates: 1}, nil},
		"without one":           {"", 0, block.Counts{Accepted: 2, DeadLetters: 4}, conflicts},
		"with restarts allowed": {"restarts: allow", 0, block.Counts{Accepted: 5, Duplicates: 1}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 1, c.settings)
			life := func(n uint32, e event) event {
				e.Epoch = n * c.epochs
				return e
			}
			// The payloads repeat. The second life is in the first one's window, and the third comes after it has closed.
			s.send(sale(1, "10:00:00", "1"), sale(2, "10:00:01", "1"))
			first := s.catchUp()
			again := life(1, sale(2, "10:00:21", "1"))
			s.send(life(1, sale(1, "10:00:20", "1")), again, again, life(2, sale(1, "12:00:00", "1")))
			assert.Equal(t, c.want, first.Plus(s.catchUp()))
			r := s.settle(day1)
			s.assertVerdict(r, lambda.Match, causes{})
			assert.Equal(t, c.want, r.Run.Counts)
			assert.Equal(t, c.reasons, s.reasons())
		})
	}
}

func TestTenthsAddUpExactlyInAnyOrder(t *testing.T) {
	s := newScene(t, 1, "shards: 3")
	var events []event
	var want []string
	for minute, order := range []string{"123", "132", "213", "231", "312", "321"} {
		for _, digit := range order {
			e := sale(1, fmt.Sprintf("10:%02d:00", minute), "0."+string(digit))
			e.Source = uint32(len(events))
			events = append(events, e)
		}
		want = append(want, fmt.Sprintf("28 10:%02d 1m0s 3 total=0.6", minute))
	}
	s.send(append(events, sale(2, "11:00:00", "0"))...)
	s.settle(day1)
	assert.Equal(t, want, s.rows(lambda.Stream, "")[:6])
	assert.Equal(t, want, s.rows(lambda.Batch, "")[:6])
}

func TestBerlinDaysAcrossTheClockChange(t *testing.T) {
	s := newScene(t, 1, "timezone: Europe/Berlin, window: 1h")
	var events []event
	for t := at("27 22:30:00"); t < at("30 23:00:00"); t = t.Add(time.Hour) {
		e := sale(uint64(len(events)), "00:00:00", "1")
		e.Time = int64(t)
		events = append(events, e)
	}
	s.send(events...)
	s.settle(day1, day2, "2026-03-30")
	want := []string{"27 23:00 24h0m0s 24 total=24", "28 23:00 23h0m0s 23 total=23", "29 22:00 24h0m0s 24 total=24"}
	assert.Equal(t, want, s.rows(lambda.Batch, lambda.Day))
	assert.Equal(t, want[:2], s.rows(lambda.Stream, lambda.Day)[1:3])
	assert.EqualValues(t, 23, s.report(day2).Stream.Count)

	days, err := s.feed.Days(feed.Window{Start: s.days(day1)[0].Start, End: s.days("2026-03-30")[0].End})
	require.NoError(t, err)
	assert.Equal(t, s.days(day1, day2, "2026-03-30"), days)
}

func TestEventOnAnEdgeIsInTheLaterWindowAndDayOnly(t *testing.T) {
	s := newScene(t, 1, "window: 7m") // which does not divide a day
	before := func(e event) event {
		e.Time--
		return e
	}
	s.send(before(sale(1, "23:55:00", "1")), sale(2, "23:55:00", "2"), before(sale(3, "29 00:00:00", "4")), sale(4, "29 00:00:00", "8"))
	assert.EqualValues(t, 3, s.settle(day1, day2).Batch.Count)
	s.assertRows(lambda.Batch, "28 23:48 7m0s 1 total=1", "28 23:55 5m0s 2 total=6", "29 00:00 7m0s 1 total=8")
}
