package oracle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// stored reads what the product stored into the oracle's types.
type stored struct {
	*store.Tx
	t        testing.TB
	measures []feed.Measure
}

// aside is what is kept of a late record or a dead letter.
type aside struct {
	Reason string
	Identity
	Time, Arrived, Belongs int64
	Hex                    string
}

func windowOf(w feed.Window) Window { return Window{int64(w.Start), int64(w.End)} }

func (s stored) identity(sender coverage.Sender, seq uint64) Identity {
	source, err := strconv.ParseUint(cmp.Or(sender.Source, "0"), 10, 32)
	require.NoError(s.t, err)
	return Identity{uint32(source), sender.Epoch, seq}
}

func (s stored) totals(run lambda.RunID) map[Row]Total {
	rows := map[Row]Total{}
	require.NoError(s.t, s.Windows(run, feed.Always, func(w lambda.Totals) error {
		assert.False(s.t, w.Altered, "a seal of window %s is broken", w.Window.Start)
		for key, t := range w.Groups {
			var group map[string]*string
			require.NoError(s.t, json.Unmarshal([]byte(key), &group))
			total := Total{t.Count, t.Checksum, map[string]string{}}
			for _, m := range t.Measures {
				total.Measures[m.Name] = m.Result().String()
			}
			rows[Row{windowOf(w.Window), groupText(group)}] = total
		}
		return nil
	}))
	return rows
}

func (s stored) coverage(run lambda.RunID) map[Difference]int {
	covered := map[Difference]int{}
	require.NoError(s.t, s.Coverage(run, feed.Always, func(start feed.Time, p coverage.Packed) error {
		return s.tally(covered, "", start, p)
	}))
	return covered
}

// tally counts each record of some ranges.
func (s stored) tally(into map[Difference]int, cause lambda.Cause, window feed.Time, p coverage.Packed) error {
	ranges, err := p.Unpack()
	for _, r := range ranges {
		for n := range r.To - r.From + 1 {
			into[Difference{string(cause), int64(window), s.identity(r.Sender, r.From+n)}] += int(r.Times)
		}
	}
	return err
}

func (s stored) asides(run lambda.RunID) map[Position]aside {
	asides := map[Position]aside{}
	require.NoError(s.t, s.Asides(lambda.AsideFilter{Run: run, In: feed.Always}, func(a block.Aside) error {
		_, twice := asides[Position(a.Position)]
		assert.False(s.t, twice, "%+v is stored twice", a.Position)
		asides[Position(a.Position)] = aside{
			string(a.Reason), s.identity(a.Sender, a.Seq), int64(a.Time), int64(a.Arrived), int64(a.At), fmt.Sprintf("%x", a.Frame),
		}
		return nil
	}))
	return asides
}

func (s stored) report(day feed.Day) Report {
	kept, err := s.Report(day.Date)
	require.NoError(s.t, err)
	got, err := lambda.Current(s, day, kept)
	require.NoError(s.t, err)
	total := func(t totals.Total) Total {
		return Total{t.Count, t.Checksum, s.each(func(m feed.Measure) fmt.Stringer { return t.Measure(m.Name, m.Op).Result() })}
	}
	r := Report{string(got.Status), total(got.Stream), total(got.Batch), map[string]Worth{}, map[Difference]int{}}
	for cause, w := range got.Causes {
		r.Causes[string(cause)] = Worth{w.Records, s.each(func(m feed.Measure) fmt.Stringer { return w.In(m) })}
	}
	require.NoError(s.t, s.Differences(day.Date, func(d lambda.Differences) error {
		return s.tally(r.Differences, d.Cause, d.Window, d.Records)
	}))
	return r
}

// each returns a value for each of the feed's measures.
func (s stored) each(value func(feed.Measure) fmt.Stringer) map[string]string {
	values := map[string]string{}
	for _, m := range s.measures {
		values[m.Name] = value(m).String()
	}
	return values
}

func (s stored) gaps() (gaps []Gap) {
	ranges, err := lambda.Gaps(s, feed.Always)
	require.NoError(s.t, err)
	for _, r := range ranges {
		id := s.identity(r.Sender, r.From)
		gaps = append(gaps, Gap{id.Source, id.Epoch, r.From, r.To})
	}
	return gaps
}
