package lambda

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
)

// Cause says why the layers differ.
type Cause string

// The causes. A record has the first that fits.
const (
	Duplicate   Cause = "duplicate"   // the layers counted different copies of one identity
	Late        Cause = "late"        // the stream set the record aside as late, and the batch counted it
	DeadLetter  Cause = "dead_letter" // one layer refused a frame that the other counted
	Unread      Cause = "unread"      // one layer has not read that part of the log
	Logic       Cause = "logic"       // the definition of a measure changed between the two
	Unexplained Cause = "unexplained" // none of those: loss, corruption or a bug
)

// Causes lists the causes in order.
var Causes = []Cause{Duplicate, Late, DeadLetter, Unread, Logic, Unexplained}

// Differences names the records that one cause makes the layers differ by in one window. Records is empty where
// the totals differ and the records do not.
type Differences struct {
	Date    string
	Window  feed.Time
	Cause   Cause
	Records coverage.Packed
}

// Explain compares the layers in a cell. Per group, the stream's totals plus the records that only the batch counted
// must equal the batch's totals plus the records that only the stream counted.
func Explain(f feed.Feed, c *Cell) (*Findings, []Differences, error) {
	b := basisOf(c)
	e := explainer{
		feed: f, cell: c, basis: b, stream: b.project(c.Stream.Totals), batch: b.project(c.Batch.Totals),
		found: newFindings(c), named: map[Cause][]coverage.Range{},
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
	if err := e.addStreamOnly(streamCovers); err != nil {
		return nil, nil, err
	}
	if err := e.addBatchOnly(batchCovers); err != nil {
		return nil, nil, err
	}
	e.settle(altered)
	return e.found, e.differences(), nil
}

type explainer struct {
	feed  feed.Feed
	cell  *Cell
	basis basis
	// stream and batch gain the records that only the other counted, as those are found.
	stream, batch totals.Totals
	// surplus is the batch's coverage minus the stream's, and taken what has been accounted for of it.
	surplus coverage.Coverage
	taken   map[coverage.Identity]int32
	named   map[Cause][]coverage.Range
	found   *Findings
}

// owed returns how many more times the batch counted id than the stream, beyond what has been accounted for.
func (e *explainer) owed(id coverage.Identity) int32 { return e.surplus.Times(id) - e.taken[id] }

// addStreamOnly finds, among the batch's dead letters, the records that the stream counted.
func (e *explainer) addStreamOnly(streamCovers coverage.Coverage) error {
	e.taken = map[coverage.Identity]int32{}
	return e.eachCopy(&e.cell.Batch, &e.cell.Stream, func(a *Evidence, record totals.Totals) {
		if a.Unread || streamCovers.Times(a.Identity) == 0 || a.Reason != block.Conflict && e.owed(a.Identity) >= 0 {
			return
		}
		e.taken[a.Identity]--
		e.batch.Merge(e.basis.project(record))
		e.name(causeOf(a), a, nil, record.All())
	})
}

// addBatchOnly finds, among the stream's late records and dead letters, the records that the batch counted.
func (e *explainer) addBatchOnly(batchCovers coverage.Coverage) error {
	return e.eachCopy(&e.cell.Stream, &e.cell.Batch, func(a *Evidence, record totals.Totals) {
		switch {
		case !a.Unread && e.owed(a.Identity) > 0:
			e.taken[a.Identity]++
			e.stream.Merge(e.basis.project(record))
			e.name(causeOf(a), a, record.All(), nil)
		case a.Reason != block.Late || batchCovers.Times(a.Identity) > 0:
			// A dead letter to both, or a late copy of a record that both counted.
		case a.Unread:
			e.name(Unread, a, nil, nil)
		default: // the batch read a record, and neither counted nor refused it
			e.name(Unexplained, a, nil, nil)
		}
	})
}

func causeOf(a *Evidence) Cause {
	switch {
	case a.Swapped:
		return Duplicate
	case a.Reason == block.Late:
		return Late
	default:
		return DeadLetter
	}
}

// eachCopy yields the distinct records that one side set aside and the other did not, each as the other side would
// have counted it. They are decoded afresh from their bytes, so a damaged row explains nothing.
func (e *explainer) eachCopy(side, other *Side, yield func(*Evidence, totals.Totals)) error {
	both := make(map[topic.Position]bool, len(other.Asides))
	for i := range other.Asides {
		both[other.Asides[i].Position] = true
	}
	fetch := topic.Fetch{Watermark: feed.Earliest}
	for i := range side.Asides {
		if a := &side.Asides[i]; !both[a.Position] {
			fetch.Messages = append(fetch.Messages, topic.Message{Offset: int64(i), Timestamp: a.Time, Value: a.Frame})
		}
	}
	if len(fetch.Messages) == 0 {
		return nil
	}
	// Where a sender restarted within the window, its later life is the likelier to have missed the stream.
	slices.SortStableFunc(fetch.Messages, func(a, b topic.Message) int { return cmp.Compare(b.Timestamp, a.Timestamp) })

	f, last := e.feed.Batch(), len(other.Eras)-1
	f.Earlier, f.Definition = other.Eras[:last], other.Eras[last].Definition
	f.Checks = feed.Checks{MaxFrame: frame.MaxSize, MinTime: feed.Earliest}
	decoder, err := decode.New(f)
	if err != nil {
		return fmt.Errorf("explain window %s: %w", e.cell.Window.Start, err)
	}
	b := decoder.Fetch(&fetch, feed.Latest).Block
	seen := map[block.Record]bool{}
	for i, r := range b.Records {
		a := &side.Asides[r.Offset]
		if r.Offset = 0; seen[r] && !a.Unread || b.Identity(&r) != a.Identity {
			continue
		}
		seen[r] = seen[r] || !a.Unread
		era := other.Eras[slices.IndexFunc(other.Eras, func(era feed.Era) bool { return r.Time < era.Until })]
		t := totals.New(era.Measures)
		t.Add(totals.SeedOf(a.Sender).Term(r.Seq, r.Fingerprint), b.ValuesOf(i))
		yield(a, totals.Totals{b.Groups[r.Group]: t})
	}
	return nil
}

// name gives a record its cause. gained is what it added to the batch alone, and lost to the stream alone.
func (e *explainer) name(cause Cause, a *Evidence, gained, lost *totals.Total) {
	e.named[cause] = append(e.named[cause], a.Range())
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
			if cause == Duplicate || cause == Unread && records[i].Times > 1 && !e.cell.Batch.Eras[0].Restarts {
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
