package pipelines_test

import (
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

func (s *scene) state() lambda.State {
	state, err := s.State(s.t.Context(), s.feed.Name)
	require.NoError(s.t, err)
	return state
}

func (s *scene) report(date string) (r *lambda.Report) {
	s.view(func(tx *store.Tx) (err error) {
		if r, err = tx.Report(date); err == nil {
			r, err = lambda.Current(tx, s.days(date)[0], r)
		}
		return err
	})
	return r
}

// causes counts the records of each cause.
type causes = map[lambda.Cause]int64

func (s *scene) assertVerdict(r *lambda.Report, status lambda.Status, want causes) {
	s.t.Helper()
	got := causes{}
	for cause, worth := range r.Causes {
		got[cause] = worth.Records
	}
	assert.Equal(s.t, status, r.Status, "%s: %q", r.Day.Date, r.Notes)
	assert.Equal(s.t, want, got, r.Day.Date)
}

func (s *scene) serve(layer lambda.Layer, in feed.Window, by lambda.Grain) (all []lambda.Served) {
	s.view(func(tx *store.Tx) error {
		return lambda.Serve(tx, s.feed.Feed, layer, in, by, func(w lambda.Served) error {
			all = append(all, w)
			return nil
		})
	})
	return all
}

// rows writes each group of each window of a layer as "28 10:00 1m0s {"region":"eu"} 2 total=3.5 open". It leaves
// out an empty group, and says nothing of a window that is final.
func (s *scene) rows(layer lambda.Layer, by lambda.Grain) (rows []string) {
	for _, w := range s.serve(layer, feed.Always, by) {
		for _, group := range w.Groups.Groups() {
			row := fmt.Sprint(w.Window.Start.UTC().Format("02 15:04 "), w.Window.End.Sub(w.Window.Start))
			if group != "{}" {
				row += " " + group
			}
			row += fmt.Sprint(" ", w.Groups[group].Count)
			for _, m := range w.Groups[group].Measures {
				row += fmt.Sprintf(" %s=%s", m.Name, m.Result())
			}
			if !w.Final {
				row += " open"
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// asides returns the stream's late records and dead letters.
func (s *scene) asides() (all []block.Aside) {
	s.view(func(tx *store.Tx) error {
		return tx.Asides(lambda.AsideFilter{In: feed.Always}, func(a block.Aside) error {
			all = append(all, a)
			return nil
		})
	})
	return all
}

// finalRows counts the stream's rows that have replaced shares.
func (s *scene) finalRows() (n int) {
	db := rig.SQL(s.t, s.Config.Store)
	require.NoError(s.t, db.QueryRow(`SELECT count(*) FROM windows WHERE run = 0 AND share = 0`).Scan(&n))
	require.NoError(s.t, db.Close())
	return n
}

// reasons lists why the stream set each frame aside, as "late 1/7" with its source and seq.
func (s *scene) reasons() (all []string) {
	for _, a := range s.asides() {
		all = append(all, fmt.Sprintf("%s %s/%d", a.Reason, a.Source, a.Seq))
	}
	return all
}

// gaps lists each gap as "1/3-5".
func (s *scene) gaps(in feed.Window) (all []string) {
	s.view(func(tx *store.Tx) error {
		gaps, err := lambda.Gaps(tx, in)
		for _, g := range gaps {
			all = append(all, fmt.Sprintf("%s/%d-%d", g.Source, g.From, g.To))
		}
		return err
	})
	return all
}

// assertRows asserts every window of a layer.
func (s *scene) assertRows(layer lambda.Layer, want ...string) {
	s.t.Helper()
	assert.Equal(s.t, want, s.rows(layer, ""), layer)
}

// worth returns what a cause amounts to in the feed's first measure.
func (s *scene) worth(r *lambda.Report, cause lambda.Cause) string {
	s.t.Helper()
	require.Contains(s.t, r.Causes, cause)
	return r.Causes[cause].In(s.feed.Measures[0]).String()
}
