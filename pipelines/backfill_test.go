package pipelines_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

func TestBackfillSkipsADayOnlyWhileItIsCurrent(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"))
	dry := pipelines.BackfillOptions{DryRun: true}
	s.assertOutcome(pipelines.Planned, dry, day1)
	s.assertRows(lambda.Batch)
	s.publish(day1)
	skipped := s.backfill(plainly, day1)[0]
	assert.Equal(t, pipelines.Skipped, skipped.Outcome)
	assert.Equal(t, block.Counts{Accepted: 1}, skipped.Counts)
	s.assertOutcome(pipelines.Published, forced, day1)
	s.assertRows(lambda.Batch, "28 10:00 1m0s 1 total=1")

	s.send(sale(2, "29 10:00:00", "2"))
	s.assertOutcome(pipelines.Skipped, plainly, day1)
	for _, c := range []struct {
		name   string
		change func()
	}{
		{"a record that nobody has read", func() { s.send(sale(3, "10:00:01", "4")) }},
		{"a record that the stream has read", func() { s.send(sale(4, "10:00:02", "8")); s.catchUp() }},
		{"a record on a new partition", func() { s.addPartitions(2); s.send(sale(1, "10:00:03", "16").on(1)) }},
		{"a changed definition", func() { s.configure("window: 1h") }},
		{"a changed check", func() { s.configure("window: 1h, max_future: 1m") }},
	} {
		c.change()
		assert.Equal(t, pipelines.Planned, s.backfill(dry, day1)[0].Outcome, c.name)
		s.publish(day1)
		assert.Equal(t, pipelines.Skipped, s.backfill(dry, day1)[0].Outcome, c.name)
	}
	s.assertRows(lambda.Batch, "28 10:00 1h0m0s 4 total=29")
}

func TestBackfillRefusesADayThatHasNotEnded(t *testing.T) {
	s := newScene(t, 1, "")
	assert.Contains(t, s.assertOutcome(pipelines.Failed, forced, "2200-01-01"), "does not end until 2200-01-02T00:00:00Z")
}

func TestBackfillFindsARecordThatArrivedBeforeItsDay(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "23:54:00", "1"), sale(2, "29 00:00:00", "2").arriving(at("23:55:00")), sale(3, "29 01:00:00", "4"))
	s.publish(day2)
	s.assertRows(lambda.Batch, "29 00:00 1m0s 1 total=2", "29 01:00 1m0s 1 total=4")
}

func TestInterruptedBackfillLeavesEachDayWholeOrUntouched(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(2, "29 10:00:00", "2"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	results, err := s.Backfill(ctx, s.feed, s.days(day1, day2), pipelines.BackfillOptions{Progress: func(step string, done, _ int64) {
		if step == "recomputing days" && done == 1 {
			cancel()
		}
	}})
	require.NoError(t, err)
	assert.Equal(t, []pipelines.Outcome{pipelines.Published, pipelines.Failed}, []pipelines.Outcome{results[0].Outcome, results[1].Outcome})
	s.assertRows(lambda.Batch, "28 10:00 1m0s 1 total=1")
}

func TestServingTakesTheBatchWhereADayIsPublished(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "27 10:00:00", "1"), sale(2, "10:00:00", "2"), sale(3, "29 10:00:00", "4"), sale(4, "10:30:00", "8"), sale(5, "27 10:00:00", "16"))
	s.catchUp()
	s.publish(day1)
	s.assertRows(lambda.Serving, "27 10:00 1m0s 1 total=1", "28 10:00 1m0s 1 total=2", "28 10:30 1m0s 1 total=8", "29 10:00 1m0s 1 total=4 open")
	assert.Equal(t, []string{"27 10:00 1h0m0s 1 total=1", "28 10:00 1h0m0s 2 total=10", "29 10:00 1h0m0s 1 total=4 open"}, s.rows(lambda.Serving, lambda.Hour))
	assert.Equal(t, []string{"01 00:00 744h0m0s 4 total=15 open"}, s.rows(lambda.Serving, lambda.Month))
	assert.Equal(t, []string{"01 00:00 744h0m0s 2 total=10 open"}, s.rows(lambda.Batch, lambda.Month))

	var layers []lambda.Layer
	for _, by := range []lambda.Grain{lambda.Day, lambda.Month} {
		for _, w := range s.serve(lambda.Serving, feed.Always, by) {
			layers = append(layers, w.Layer)
		}
	}
	assert.Equal(t, []lambda.Layer{lambda.Stream, lambda.Batch, lambda.Stream, lambda.Serving}, layers)
}

// The day spills into several buckets, its conflicts into several files, and the diff reads it in several parts.
func TestLargeDayIsTakenInParts(t *testing.T) {
	const records, every = 320_000, 12
	s := newScene(t, 1, "measures: {}, window: 1h")
	var events []event
	add := func(seq int, payload string) {
		e := sale(uint64(seq), "00:00:00", "0").saying(payload)
		if e.Time += int64(seq) * 200; len(events) == 0 || len(events[len(events)-1].raw) > 1<<16 {
			events = append(events, event{arrived: at("23:00:00")})
		}
		events[len(events)-1].raw = e.Append(events[len(events)-1].raw)
	}
	for seq := range records {
		if seq%every != 0 {
			add(seq, "")
		}
	}
	closing := sale(records, "23:00:00", "0")
	events[len(events)-1].raw = closing.Append(events[len(events)-1].raw)
	for seq := 0; seq < records; seq += every {
		add(seq, "")
	}
	for seq := 1; seq < records; seq += 1000 * every {
		add(seq, "rival")
	}
	s.send(events...)
	s.catchUp()
	s.publish(day1)
	r := s.reconcile(day1)
	s.assertVerdict(r, lambda.Explained, causes{lambda.Late: records/every + 1})
	assert.Equal(t, block.Counts{Accepted: records + 1, DeadLetters: 27}, r.Run.Counts)
}
