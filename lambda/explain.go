package lambda

import (
	"context"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// Explain compares the layers in a cell. Per group, the stream's totals plus the records that only the batch counted
// must equal the batch's totals plus the records that only the stream counted.
func Explain(ctx context.Context, d *Decoders, c *Cell) (*Findings, []Differences, error) {
	b := basisOf(c)
	e := explainer{
		cell: c, basis: b, stream: b.project(c.Stream.Totals), batch: b.project(c.Batch.Totals), found: newFindings(c),
		taken: map[coverage.Identity]int32{}, named: map[Cause][]coverage.Range{}, swaps: map[claim]bool{},
	}
	altered := c.Stream.Altered || c.Batch.Altered
	if !altered && len(c.Stream.Asides) == 0 && len(b.changed) == 0 && b.checksum && b.agree(e.stream, e.batch, b.measures) {
		return e.found, nil, nil
	}
	streamCovers, streamErr := c.Stream.Coverage.Unpack()
	batchCovers, batchErr := c.Batch.Coverage.Unpack()
	altered = altered || streamErr != nil || batchErr != nil ||
		streamCovers.Len() != e.found.Stream.Count || batchCovers.Len() != e.found.Batch.Count
	e.surplus = batchCovers.Minus(streamCovers)
	refused, err := d.copiesOf(ctx, c, &c.Batch, &c.Stream)
	if err != nil {
		return nil, nil, err
	}
	missed, err := d.copiesOf(ctx, c, &c.Stream, &c.Batch)
	if err != nil {
		return nil, nil, err
	}
	markSwaps(refused, missed, c.Batch.Eras[0].Definition)
	e.addStreamOnly(refused, streamCovers)
	e.addBatchOnly(missed, batchCovers)
	e.settle(altered)
	return e.found, e.differences(), nil
}

type explainer struct {
	cell  *Cell
	basis basis
	// stream and batch gain the records that only the other counted, as those are found.
	stream, batch totals.Totals
	// surplus is the batch's coverage minus the stream's, and taken what has been accounted for of it.
	surplus coverage.Coverage
	taken   map[coverage.Identity]int32
	named   map[Cause][]coverage.Range
	swaps   map[claim]bool // those that have been named
	found   *Findings
}

// owed returns how many more times the batch counted id than the stream, beyond what has been accounted for.
func (e *explainer) owed(id coverage.Identity) int32 { return e.surplus.Times(id) - e.taken[id] }

// addStreamOnly finds, among the batch's dead letters, the records that the stream counted.
func (e *explainer) addStreamOnly(refused []asideCopy, streamCovers coverage.Coverage) {
	for _, c := range refused {
		if c.Unread || streamCovers.Times(c.Identity) == 0 || !c.Swapped && e.owed(c.Identity) >= 0 {
			continue
		}
		e.taken[c.Identity]--
		e.batch.Merge(e.basis.project(c.record))
		e.name(causeOf(c.Evidence), c.Evidence, nil, c.record.All())
	}
}

// addBatchOnly finds, among the stream's late records and dead letters, the records that the batch counted.
func (e *explainer) addBatchOnly(missed []asideCopy, batchCovers coverage.Coverage) {
	if e.cell.Batch.Eras[0].Restarts && e.basis.checksum {
		putMissedLivesFirst(missed, e.owed, e.batch.All().Checksum-e.stream.All().Checksum)
	}
	for _, c := range missed {
		// The copy that beat it in the stream may be one that the batch has not read, and so could not refuse.
		repeat := c.Reason == block.Conflict || c.Reason == block.Duplicate
		beaten := repeat && e.cell.Batch.Behind && !e.cell.FromFiles && e.taken[c.Identity] == 0 && batchCovers.Times(c.Identity) > 0
		switch {
		case !c.Unread && (e.owed(c.Identity) > 0 || beaten):
			e.taken[c.Identity]++
			e.stream.Merge(e.basis.project(c.record))
			e.name(causeOf(c.Evidence), c.Evidence, c.record.All(), nil)
		case c.Reason != block.Late || batchCovers.Times(c.Identity) > 0:
			// A dead letter to both, or a late copy of a record that both counted.
		case c.Unread || e.cell.FromFiles:
			e.name(Unread, c.Evidence, nil, nil)
		default: // the batch read a record, and neither counted nor refused it
			e.name(Unexplained, c.Evidence, nil, nil)
		}
	}
}

// name gives a record its cause. gained is what it added to the batch alone, and lost to the stream alone.
func (e *explainer) name(cause Cause, a *Evidence, gained, lost *totals.Total) {
	if cause != Duplicate {
		e.named[cause] = append(e.named[cause], a.Range())
	} else if one := claimOf(&a.Aside, e.cell.Batch.Eras[0].Definition); !e.swaps[one] { // two copies are one record
		e.named[cause], e.swaps[one] = append(e.named[cause], a.Range()), true
	}
	e.found.cause(cause).add(gained, lost)
	e.found.sample(Sample{Cause: cause, Identity: a.Identity, Time: a.Time, Arrived: a.Arrived, Position: a.Position, Reason: a.Reason})
}

// settle gives a cause to all that the asides have left unaccounted for.
func (e *explainer) settle(altered bool) {
	var taken []coverage.Range
	for id, times := range e.taken {
		taken = append(taken, coverage.Range{Sender: id.Sender, From: id.Seq, To: id.Seq, Times: times})
	}
	rest := Unexplained
	for _, r := range e.surplus.Minus(coverage.Sum(taken)) {
		cause := Unexplained
		if r.Times > 0 && e.cell.Stream.Behind || r.Times < 0 && e.cell.Batch.Behind {
			cause, rest = Unread, Unread
		} else if !e.basis.records && !altered {
			cause, rest = Logic, Logic
		}
		r.Times = max(r.Times, -r.Times)
		e.named[cause] = append(e.named[cause], r)
	}
	if altered || len(e.named[Unexplained]) > 0 {
		rest = Unexplained
	}
	stream, batch := e.stream.All(), e.batch.All()
	if altered || !e.basis.agree(e.stream, e.batch, e.basis.measures) {
		e.found.cause(rest).addRest(e.basis.measures, stream, batch)
		e.found.cause(rest).Records = max(1, batch.Count-stream.Count, stream.Count-batch.Count)
	}
	if len(e.basis.changed) > 0 && !e.unchanged(stream, batch) {
		e.found.cause(Logic).addRest(e.basis.changed, stream, batch)
		e.found.cause(Logic).Records = max(1, e.found.Batch.Count)
	}
}

// unchanged reports whether the measures whose definition changed come to the same values all the same.
func (e *explainer) unchanged(stream, batch *totals.Total) bool {
	value := func(t *totals.Total, m feed.Measure) decimal.Decimal { return t.Measure(m.Name, m.Op).Value }
	if stream.Count != batch.Count {
		return !slices.ContainsFunc(e.basis.changed, func(m feed.Measure) bool { return !value(stream, m).Equal(value(batch, m)) })
	}
	return e.basis.agree(e.stream, e.batch, e.basis.changed)
}

func (e *explainer) differences() (all []Differences) {
	w := WindowDrift{Start: e.cell.Window.Start, StreamCount: e.found.Stream.Count, BatchCount: e.found.Batch.Count}
	for _, cause := range Causes {
		records := coverage.Sum(e.named[cause])
		if len(records) == 0 && e.found.Causes[cause] == nil {
			continue
		}
		for i := range records {
			if cause == Unread && !e.cell.Batch.Eras[0].Restarts {
				records[i].Times = 1 // two copies are one record
			}
		}
		worth := e.found.cause(cause)
		if len(records) > 0 {
			worth.Records = records.Len()
			if cause == Unexplained || cause == Unread {
				e.found.sample(Sample{Cause: cause, Identity: coverage.Identity{Sender: records[0].Sender, Seq: records[0].From}, Time: w.Start})
			}
		}
		w.Records, w.Causes = w.Records+worth.Records, append(w.Causes, cause)
		all = append(all, Differences{e.cell.Date, w.Start, cause, records.Pack()})
	}
	if len(all) > 0 {
		e.found.Worst = []WindowDrift{w}
	}
	return all
}
