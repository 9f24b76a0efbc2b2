package pipelines_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

// tampering is a change to rows of a table. It is made on a day of its own, so that one backfill serves them all.
type tampering struct{ table, change, rows, window string }

// tamperings crosses every change with both layers, and with a plain window and one whose late records hide a
// changed minimum. The empty change deletes.
func tamperings() (all []tampering) {
	for _, change := range []string{
		"", "count = count + 1", "checksum = '1'", "measures = 'nonsense'", `group_key = '{"source":"9"}'`,
		`measures = replace(measures, '.75"', '.76"')`, // the sum
		`measures = replace(measures, '.5"', '.6"')`,   // the minimum
	} {
		for _, layer := range []string{"run = 0", "run > 0"} {
			for _, window := range []string{"10:00:00", "11:00:00"} {
				all = append(all, tampering{"windows", change, layer, window})
			}
		}
	}
	return append(all,
		tampering{"windows", "", "run >= 0", "10:00:00"},
		tampering{"asides", "", "run = 0", "11:00:00"},
		tampering{"asides", "frame = substr(frame, 2)", "run = 0", "11:00:00"},
		tampering{"windows", "count = count + 1", "run = 0 AND share <> 0", "12:00:00"}, // last, since only that day is open
	)
}

func (c tampering) statement() string {
	action, column := "DELETE FROM "+c.table, map[string]string{"windows": "window_start", "asides": "belongs"}[c.table]
	if c.change != "" {
		action = "UPDATE " + c.table + " SET " + c.change
	}
	return fmt.Sprintf("%s WHERE %s AND %s = $1", action, c.rows, column)
}

func TestChangedOrDeletedRowIsAMismatch(t *testing.T) {
	t.Parallel()
	rig.EachStore(t, func(t *testing.T, url secret.Ref) {
		s := sceneOn(t, rig.Brokers(t), url, 1, "group_by: [source], measures: {total: {sum: amount}, least: {min: amount}}")
		changes := tamperings()
		var dates []string
		var events []event
		shift := func(day int) feed.Time { return feed.Time(day-len(changes)) * 24 * 3600 * 1000 }
		for day := range changes {
			dates = append(dates, (at("00:00:00") + shift(day)).UTC().Format("2006-01-02"))
			for _, e := range []event{
				sale(1, "10:00:00", "5.25"), sale(2, "10:00:01", "2.5"), sale(3, "11:00:01", "5.25"), sale(4, "11:00:02", "2.5"),
				sale(5, "12:00:00", "1"), sale(6, "11:00:00", "1.5"), sale(7, "11:00:03", "2.5"),
			} {
				e.Epoch, e.Time = uint32(day), e.Time+int64(shift(day))
				events = append(events, e)
			}
		}
		s.send(events...)
		s.assertVerdict(s.settle(dates...), lambda.Explained, causes{lambda.Late: 2})

		for day, c := range changes {
			s.exec(c.statement(), int64(at(c.window)+shift(day)))
		}
		s.reconcile(dates...)
		for day, c := range changes {
			r := s.report(dates[day])
			assert.Equal(t, lambda.Mismatch, r.Status, c)
			assert.Contains(t, r.Causes, lambda.Unexplained, c)
		}
	})
}

func TestForcedBackfillAndRewindMendTheirLayers(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(2, "11:00:00", "2"), sale(3, "12:00:00", "3"))
	s.settle(day1)

	s.exec(`UPDATE windows SET count = 5 WHERE run > 0`)
	assert.Equal(t, lambda.Mismatch, s.reconcile(day1).Status)
	s.assertOutcome(pipelines.Published, pipelines.BackfillOptions{Force: true}, day1)
	assert.Equal(t, lambda.Mismatch, s.report(day1).Status, "only a reconciliation clears a mismatch")
	s.assertVerdict(s.reconcile(day1), lambda.Match, causes{})

	s.exec(`UPDATE windows SET count = 5 WHERE run = 0 AND share <> 0`)
	assert.Equal(t, lambda.Mismatch, s.reconcile(day1).Status)
	require.ErrorContains(t, s.attempt(lambda.AttemptOptions{}), "--rewind", "the stream must not seal a changed row")
	require.NoError(t, s.attempt(lambda.AttemptOptions{Rewind: new(at("12:00:00"))}))
	s.assertVerdict(s.reconcile(day1), lambda.Match, causes{})
}
