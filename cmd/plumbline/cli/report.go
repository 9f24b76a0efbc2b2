package cli

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/totals"
)

type reportCmd struct{ dates }

// byMeasure maps a measure's name to a value.
type byMeasure map[string]decimal.Decimal

func resultsOf(t *totals.Total) byMeasure {
	results := byMeasure{}
	for _, m := range t.Measures {
		results[m.Name] = m.Result()
	}
	return results
}

type reportRow struct {
	Feed           string                     `json:"feed"`
	Day            string                     `json:"day"`
	Status         lambda.Status              `json:"status"`
	StreamCount    int64                      `json:"stream_count"`
	BatchCount     int64                      `json:"batch_count"`
	Causes         map[lambda.Cause]int64     `json:"causes"`
	Worth          map[lambda.Cause]byMeasure `json:"worth"`
	StreamMeasures byMeasure                  `json:"stream_measures"`
	BatchMeasures  byMeasure                  `json:"batch_measures"`
	Drift          float64                    `json:"drift"`
	DeadLetters    map[block.Reason]int64     `json:"dead_letters"`
	Filtered       int64                      `json:"filtered"`
	Formats        tally.Formats              `json:"formats"`
	Latest         *lambda.Entities           `json:"latest"`
	Nulls          map[string]int64           `json:"nulls"`
	Notes          []string                   `json:"notes"`
	Checked        timestamp                  `json:"checked"`
}

func (r reportRow) cells() []cell {
	var causes []string
	for _, cause := range lambda.Causes {
		if n, ok := r.Causes[cause]; ok {
			causes = append(causes, string(cause)+" "+count(n))
		}
	}
	return []cell{
		{"feed", r.Feed}, {"day", r.Day}, {"status", string(r.Status)},
		{"stream", count(r.StreamCount)}, {"batch", count(r.BatchCount)}, {"causes", joined(causes)},
	}
}

func rowOf(name string, r *lambda.Report) reportRow {
	row := reportRow{
		Feed: name, Day: r.Day.Date, Status: r.Status, StreamCount: r.Stream.Count, BatchCount: r.Batch.Count,
		Causes: map[lambda.Cause]int64{}, Worth: map[lambda.Cause]byMeasure{},
		StreamMeasures: resultsOf(&r.Stream), BatchMeasures: resultsOf(&r.Batch), Drift: r.Drift(),
		DeadLetters: r.DeadLetters(), Nulls: r.Nulls(), Notes: append([]string{}, r.Notes...), Checked: timestamp(r.Checked),
		Formats: tally.Formats{}, Latest: r.Latest,
	}
	if row.Formats.Merge(r.Formats); r.Run != nil {
		row.Filtered = r.Run.Counts.Filtered
	}
	for cause, worth := range r.Causes {
		row.Causes[cause], row.Worth[cause] = worth.Records, byMeasure{}
		for _, m := range measuresOf(r) {
			row.Worth[cause][m.Name] = worth.In(m)
		}
	}
	return row
}

func measuresOf(r *lambda.Report) []feed.Measure {
	if r.Run == nil {
		return nil
	}
	return r.Run.Definition.Measures
}

// difference is a range of records. Where records have no identity but their position, the source is the partition
// and the range is offsets. One with no source or id stands for a window whose totals differ, and not its records.
type difference struct {
	Cause  lambda.Cause `json:"cause"`
	Window timestamp    `json:"window"`
	Source *string      `json:"source"`
	Epoch  *uint32      `json:"epoch"`
	From   *uint64      `json:"from,string"`
	To     *uint64      `json:"to,string"`
	ID     *string      `json:"id,omitempty"`
}

// identitiesIn returns the identities of a report, which are those of its run.
func identitiesIn(v view, r *lambda.Report) identities {
	is := v.identities()
	if r.Run != nil {
		is.kind = r.Run.Definition.Identity()
	}
	return is
}

func (c *reportCmd) Run(ctx context.Context, a *app) error {
	var pages []page
	err := list(a, 0, "", func(l *listing[reportRow]) error {
		return a.read(ctx, func(v view) error {
			days, err := c.days(v.feed)
			for i := 0; i < len(days) && err == nil; i++ {
				var r *lambda.Report
				if r, err = v.Report(days[i].Date); err != nil {
					break
				}
				if r, err = lambda.Current(v, days[i], r); err != nil {
					break
				}
				if pages = append(pages, page{a, v.feed.Name, identitiesIn(v, r), r}); a.Format == formatJSON {
					err = writeReport(a, v, r)
				} else {
					err = l.add(rowOf(v.feed.Name, r))
				}
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	if a.Format == formatText {
		printPages(pages)
	}
	for _, p := range pages {
		if !p.Status.OK() {
			return errNotRight
		}
	}
	return nil
}

// writeReport writes a day as JSON, with its differences. There may be millions, so they stream.
func writeReport(a *app, v view, r *lambda.Report) error {
	head, err := json.Marshal(rowOf(v.feed.Name, r))
	if err != nil {
		return err
	}
	a.printf(`%s,"differences":[`, bytes.TrimSuffix(head, []byte("}")))
	separator, byID := "", identitiesIn(v, r).kind == feed.ByID
	write := func(d difference) {
		text, _ := json.Marshal(d) // strings and integers always marshal
		a.printf("%s%s", separator, text)
		separator = ","
	}
	err = v.Differences(r.Day.Date, func(d lambda.Differences) error {
		records, err := d.Records.Unpack()
		if len(records) == 0 {
			write(difference{Cause: d.Cause, Window: timestamp(d.Window)})
		}
		for _, r := range records {
			one := difference{d.Cause, timestamp(d.Window), new(v.names.Of(r.Source)), &r.Epoch, &r.From, &r.To, nil}
			if byID {
				one = difference{Cause: one.Cause, Window: one.Window, ID: &r.Source}
			}
			for range r.Times {
				write(one)
			}
		}
		return err
	})
	a.printf("]}\n")
	return err
}
