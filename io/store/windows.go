package store

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/totals"
)

// finalShare is the share of the rows of a final window.
const finalShare = 0

// windowRow is the columns of a row that its seal covers. Checksums are text, since no database has a uint64.
type windowRow struct {
	window                           feed.Window
	group, count, checksum, measures string
}

// seal lets the diff see a changed row even where a late record hides the change, as in a minimum.
func (r *windowRow) seal() int64 {
	return int64(xxh3.Hash(fmt.Appendf(nil, "%d %d %s %s %s %s", r.window.Start, r.window.End, r.group, r.count, r.checksum, r.measures)))
}

func (r *windowRow) total() (t totals.Total, ok bool) {
	count, countErr := strconv.ParseInt(r.count, 10, 64)
	checksum, checksumErr := strconv.ParseUint(r.checksum, 10, 64)
	t.Count, t.Checksum = count, checksum
	return t, json.Unmarshal([]byte(r.measures), &t.Measures) == nil && countErr == nil && checksumErr == nil
}

func appendWindowRows(rows [][]any, run lambda.RunID, w feed.Window, share int64, groups totals.Totals) [][]any {
	for _, group := range groups.Groups() {
		t := groups[group]
		measures := []byte("[]")
		if len(t.Measures) > 0 {
			measures, _ = json.Marshal(t.Measures) // strings and integers always marshal
		}
		r := windowRow{w, group, strconv.FormatInt(t.Count, 10), strconv.FormatUint(t.Checksum, 10), string(measures)}
		rows = append(rows, list(run, w.Start, w.End, share, r.group, t.Count, r.checksum, r.measures, r.seal()))
	}
	return rows
}

func (t *Tx) putWindowRows(rows [][]any) error {
	return t.insert("windows", rows, `ON CONFLICT (feed, run, window_start, share, group_key) DO UPDATE
		SET count = excluded.count, checksum = excluded.checksum, measures = excluded.measures, seal = excluded.seal`)
}

// putPanes writes the final rows and the coverage of windows. Panes may repeat, but PostgreSQL lets no statement
// write a row twice.
func (t *Tx) putPanes(run lambda.RunID, panes []*totals.Pane) error {
	var rows, covered [][]any
	seen := map[feed.Time]bool{}
	for _, p := range panes {
		if seen[p.Window.Start] {
			continue
		}
		seen[p.Window.Start] = true
		rows = appendWindowRows(rows, run, p.Window, finalShare, p.Totals)
		covered = append(covered, list(run, p.Window.Start, p.Window.End, blob(p.Coverage)))
	}
	if err := t.putWindowRows(rows); err != nil {
		return err
	}
	return t.insert("coverage", covered, "ON CONFLICT DO NOTHING")
}

// Windows implements lambda.View.
func (t *Tx) Windows(run lambda.RunID, in feed.Window, yield func(lambda.Totals) error) error {
	return t.windows("", run, in, yield)
}

func (t *Tx) windows(condition string, run lambda.RunID, in feed.Window, yield func(lambda.Totals) error) error {
	var r windowRow
	var seal string
	var held lambda.Totals
	flush := func() error {
		if held.Groups == nil {
			return nil
		}
		return yield(held)
	}
	err := t.each(`SELECT window_start, window_end, group_key, count, checksum, measures, seal FROM windows
		WHERE feed = $1 AND run = $2 AND window_start >= $3 AND window_start < $4 `+condition+` ORDER BY window_start`,
		list(run, in.Start, in.End), list(&r.window.Start, &r.window.End, &r.group, &r.count, &r.checksum, &r.measures, &seal),
		func() error {
			if held.Groups == nil || held.Window.Start != r.window.Start {
				if err := flush(); err != nil {
					return err
				}
				held = lambda.Totals{Window: r.window, Groups: totals.Totals{}}
			}
			total, ok := r.total()
			held.Groups.Of(r.group).Merge(&total)
			held.Altered = held.Altered || !ok || seal != strconv.FormatInt(r.seal(), 10)
			return nil
		})
	if err != nil {
		return err
	}
	return flush()
}

// Coverage implements lambda.View. That of a window with no final rows comes from the journal.
func (t *Tx) Coverage(run lambda.RunID, in feed.Window, yield func(feed.Time, coverage.Packed) error) error {
	if err := t.ranges("coverage", run, in, yield); err != nil || run != lambda.StreamRun {
		return err
	}
	var start feed.Time
	var data []byte
	return t.each(`SELECT window_start, pages FROM journal WHERE feed = $1 AND window_start >= $2 AND window_start < $3`,
		list(in.Start, in.End), list(&start, &data), func() error {
			c, err := ledger.Entry{Pages: data}.Coverage()
			if err != nil {
				return stop{fmt.Errorf("the journal of window %s is damaged: %w", start, err)}
			}
			return yield(start, c.Pack())
		})
}

// ranges yields the rows of a table that holds coverage by window.
func (t *Tx) ranges(table string, run lambda.RunID, in feed.Window, yield func(feed.Time, coverage.Packed) error) error {
	var start feed.Time
	var data []byte
	return t.each(`SELECT window_start, ranges FROM `+table+` WHERE feed = $1 AND run = $2 AND window_start >= $3 AND window_start < $4`,
		list(run, in.Start, in.End), list(&start, &data), func() error { return yield(start, data) })
}

// Weights implements lambda.View.
func (t *Tx) Weights(run lambda.RunID, in feed.Window) (map[feed.Time]int64, error) {
	weights := map[feed.Time]int64{}
	var at feed.Time
	var n int64
	return weights, t.each(`
		SELECT window_start, count(*) FROM windows
		WHERE feed = $1 AND run = $2 AND window_start >= $3 AND window_start < $4 GROUP BY window_start
		UNION ALL SELECT window_start, length(ranges) / 256 FROM coverage
		WHERE feed = $1 AND run = $2 AND window_start >= $3 AND window_start < $4
		UNION ALL SELECT belongs / 1000 * 1000, count(*) FROM asides
		WHERE feed = $1 AND run = $2 AND belongs >= $3 AND belongs < $4 GROUP BY 1`,
		list(run, in.Start, in.End), list(&at, &n), func() error {
			weights[at] += n
			return nil
		})
}
