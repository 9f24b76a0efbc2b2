package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	second feed.Time = 1000
	minute           = 60 * second
	hour             = 60 * minute
)

// day returns the nth day from 1 March 2026.
func day(n int) feed.Day {
	date := time.Date(2026, 3, 1+n, 0, 0, 0, 0, time.UTC)
	return feed.Day{Date: date.Format(time.DateOnly), Window: feed.Window{Start: feed.At(date), End: feed.At(date) + 24*hour}}
}

var noon = day(0).Start + 12*hour

// site is one feed in an open store.
type site struct {
	*Store
	t      *testing.T
	feed   feed.Feed
	handle Handle
}

// conform runs a test on an empty store of each kind.
func conform(t *testing.T, test func(*testing.T, *site)) {
	t.Helper()
	rig.EachStore(t, func(t *testing.T, url secret.Ref) { test(t, open(t, url)) })
}

func open(t *testing.T, url secret.Ref) *site {
	t.Helper()
	s, err := Open(t.Context(), url)
	require.NoError(t, err)
	f, job := feed.New("orders"), worker.NewJob()
	f.GroupBy, f.Measures = []string{"region"}, []feed.Measure{{Name: "revenue", Op: feed.Sum, Field: "amount"}}
	t.Cleanup(func() {
		require.NoError(t, job.Release())
		require.NoError(t, s.Close())
	})
	return &site{s, t, f, Handle{Job: job, URL: url, Feed: f.Name, Patience: worker.Brief}}
}

// other returns another feed in the same store.
func (s site) other(name string) *site {
	s.feed.Name, s.handle.Feed = name, name
	return &s
}

// look returns what read finds in a view of its own.
func look[T any](s *site, read func(*Tx) (T, error)) (found T) {
	s.t.Helper()
	require.NoError(s.t, s.View(s.t.Context(), s.feed.Name, func(tx *Tx) (err error) {
		found, err = read(tx)
		return err
	}))
	return found
}

// gather returns all that walk yields.
func gather[T any](s *site, walk func(*Tx, func(T) error) error) []T {
	s.t.Helper()
	return look(s, func(tx *Tx) (all []T, err error) {
		err = walk(tx, func(item T) error {
			all = append(all, item)
			return nil
		})
		return all, err
	})
}

func (s *site) state() lambda.State { return look(s, (*Tx).State) }

func (s *site) windows(run lambda.RunID) []lambda.Totals {
	return gather(s, func(tx *Tx, yield func(lambda.Totals) error) error { return tx.Windows(run, feed.Always, yield) })
}

// totals writes a layer's windows as one line a group: the time from noon, the group, its count and its revenue.
func (s *site) totals(run lambda.RunID) (lines []string) {
	for _, w := range s.windows(run) {
		require.False(s.t, w.Altered)
		for _, group := range w.Groups.Groups() {
			total := w.Groups[group]
			lines = append(lines, fmt.Sprintf("%s %s %d %s", w.Window.Start.Sub(noon), group, total.Count, total.Measure("revenue", feed.Sum).Result()))
		}
	}
	return lines
}

func (s *site) asides(f lambda.AsideFilter) []block.Aside {
	if f.In == (feed.Window{}) {
		f.In = feed.Always
	}
	return gather(s, func(tx *Tx, yield func(block.Aside) error) error { return tx.Asides(f, yield) })
}

func (s *site) coverage(run lambda.RunID) coverage.Coverage {
	var all coverage.Packed
	return look(s, func(tx *Tx) (coverage.Coverage, error) {
		err := tx.Coverage(run, feed.Always, func(_ feed.Time, p coverage.Packed) error {
			all = append(all, p...)
			return nil
		})
		if err != nil {
			return nil, err
		}
		return all.Unpack()
	})
}

func (s *site) spans(run lambda.RunID, in feed.Window) []lambda.Span {
	return look(s, func(tx *Tx) ([]lambda.Span, error) { return tx.Spans(run, in) })
}

func (s *site) sql(statement string) {
	s.t.Helper()
	_, err := s.db.ExecContext(s.t.Context(), statement)
	require.NoError(s.t, err)
}

// tables asks the database which tables it has.
func (s *site) tables() []string {
	query := `SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename <> $1 ORDER BY 1`
	if s.oneWriter {
		query = `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> $1 ORDER BY 1`
	}
	return gather(s.other("plumbline_schema"), func(tx *Tx, yield func(string) error) error {
		var name string
		return tx.each(query, nil, list(&name), func() error { return yield(name) })
	})
}

// rows counts the feed's rows in every table.
func (s *site) rows() map[string]int64 {
	counts := map[string]int64{}
	for _, table := range s.tables() {
		counts[table] = look(s, func(tx *Tx) (n int64, err error) {
			err = tx.one(`SELECT count(*) FROM `+table+` WHERE feed = $1`, nil, &n)
			return n, err
		})
	}
	return counts
}
