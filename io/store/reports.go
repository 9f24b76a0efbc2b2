package store

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	register.DoFn4x1[context.Context, []byte, func(*lambda.Facts), func(*lambda.Cell), error](&readLayersFn{})
	register.DoFn3x1[context.Context, *lambda.Differences, func([]byte), error](&writeDifferencesFn{})
	register.DoFn3x1[context.Context, *lambda.Report, func([]byte), error](&writeReportFn{})
	register.Emitter1[*lambda.Facts]()
	register.Emitter1[*lambda.Cell]()
}

// ReadLayers returns both layers of some days, joined by window, as lambda.Diff takes them. Each day is read as of
// one moment, so the stream may be running.
func ReadLayers(s beam.Scope, h Handle, f feed.Feed, days []feed.Day) (facts, cells beam.PCollection) {
	s = s.Scope("store.ReadLayers")
	return beam.ParDo2(s, &readLayersFn{h, f, days}, beam.Impulse(s))
}

type readLayersFn struct {
	Handle Handle
	Feed   feed.Feed
	Days   []feed.Day
}

func (fn *readLayersFn) ProcessElement(ctx context.Context, _ []byte, emitFacts func(*lambda.Facts), emitCell func(*lambda.Cell)) error {
	for _, day := range fn.Days {
		err := fn.Handle.read(ctx, func(t *Tx) error {
			facts, err := lambda.Join(t, fn.Feed, day, emitCell)
			if err != nil {
				return stop{err} // a second try would emit cells twice
			}
			emitFacts(facts)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Check names one reconciliation to the DoFns of a job.
type Check struct {
	Handle
	Number int64
}

// StartCheck returns the number of a new reconciliation.
func (s *Store) StartCheck(ctx context.Context, feed string) (number int64, err error) {
	err = s.write(ctx, worker.Brief, feed, func(t *Tx) error {
		number, err = t.lock()
		return err
	})
	return number, err
}

// WriteReports stores what lambda.Diff returns. A report comes a stage after its differences, and makes them visible.
func WriteReports(s beam.Scope, c Check, reports, differences beam.PCollection) {
	s = s.Scope("store.WriteReports")
	sink(s, &writeDifferencesFn{Check: c}, differences)
	sink(s, &writeReportFn{c}, reports)
}

type writeDifferencesFn struct {
	Check Check
	buffer[[]any]
}

func (fn *writeDifferencesFn) ProcessElement(ctx context.Context, d *lambda.Differences, _ func([]byte)) error {
	if fn.add(list(d.Date, fn.Check.Number, d.Window, d.Cause, blob(d.Records)), rowWeight+len(d.Records)) {
		return fn.FinishBundle(ctx, nil)
	}
	return nil
}

func (fn *writeDifferencesFn) FinishBundle(ctx context.Context, _ func([]byte)) error {
	return fn.flush(func(rows [][]any) error {
		return fn.Check.write(ctx, func(t *Tx) error { return t.insert("differences", rows, "ON CONFLICT DO NOTHING") })
	})
}

type writeReportFn struct{ Check Check }

func (fn *writeReportFn) ProcessElement(ctx context.Context, r *lambda.Report, _ func([]byte)) error {
	return fn.Check.write(ctx, func(t *Tx) error {
		err := t.insert("reports", [][]any{list(r.Day.Date, r.Day.End, fn.Check.Number, r.Status, jsonOf(r))},
			`ON CONFLICT (feed, day) DO UPDATE SET day_end = excluded.day_end, check_no = excluded.check_no,
			status = excluded.status, body = excluded.body WHERE reports.check_no < excluded.check_no`)
		if err == nil {
			_, err = t.exec(`DELETE FROM differences WHERE feed = $1 AND day = $2
				AND check_no < (SELECT check_no FROM reports WHERE feed = $1 AND day = $2)`, r.Day.Date)
		}
		return err
	})
}

// Report returns the last report of a day, or nil if it has none.
func (t *Tx) Report(date string) (r *lambda.Report, err error) {
	err = t.one(`SELECT body FROM reports WHERE feed = $1 AND day = $2`, list(date), jsonOf(&r))
	return r, err
}

// Differences yields the differences in the last report of a day, by window.
func (t *Tx) Differences(date string, yield func(lambda.Differences) error) error {
	d := lambda.Differences{Date: date}
	return t.each(`SELECT window_start, cause, ranges FROM differences WHERE feed = $1 AND day = $2
		AND check_no = (SELECT check_no FROM reports WHERE feed = $1 AND day = $2) ORDER BY window_start, cause`,
		list(date), list(&d.Window, &d.Cause, (*[]byte)(&d.Records)), func() error { return yield(d) })
}
