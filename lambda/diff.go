package lambda

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/codec"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	codec.Register[*Cell]()
	codec.Register[*Facts]()
	codec.Register[*Findings]()
	codec.Register[*Differences]()
	codec.Register[*Report]()
	register.DoFn4x1[context.Context, *Cell, func(string, *Findings), func(*Differences), error](&explainFn{})
	register.DoFn3x1[string, func(**Facts) bool, func(**Findings) bool, *Report](&concludeFn{})
	register.Combiner1[*Findings](&mergeFindingsFn{})
	register.Function1x2(keyFacts)
	register.Emitter2[string, *Findings]()
	register.Emitter1[*Differences]()
	register.Iter1[*Facts]()
	register.Iter1[*Findings]()
}

// Diff reconciles the layers. It takes what Join gives for some days, as a PCollection<*Facts> and a
// PCollection<*Cell>, and returns a PCollection<*Report> with one for each day, and a PCollection<*Differences>.
// Only summaries cross a shuffle.
func Diff(s beam.Scope, f feed.Feed, limits Limits, facts, cells beam.PCollection) (reports, differences beam.PCollection) {
	s = s.Scope("Diff")
	findings, differences := beam.ParDo2(s, &explainFn{Decoders{Feed: f}}, cells)
	days := beam.CoGroupByKey(s, beam.ParDo(s, keyFacts, facts), beam.CombinePerKey(s, &mergeFindingsFn{}, findings))
	return beam.ParDo(s, &concludeFn{Limits: limits}, days), differences
}

type explainFn struct{ Decoders Decoders }

func (fn *explainFn) ProcessElement(ctx context.Context, c *Cell, emit func(string, *Findings), name func(*Differences)) error {
	found, differences, err := Explain(ctx, &fn.Decoders, c)
	if err != nil {
		return worker.Fail(err)
	}
	emit(c.Date, found)
	for i := range differences {
		name(&differences[i])
	}
	return nil
}

type mergeFindingsFn struct{}

func (*mergeFindingsFn) CreateAccumulator() *Findings { return new(Findings) }

func (*mergeFindingsFn) MergeAccumulators(a, b *Findings) *Findings {
	a.Merge(b)
	return a
}

func keyFacts(f *Facts) (string, *Facts) { return f.Day.Date, f }

type concludeFn struct{ Limits Limits }

func (fn *concludeFn) ProcessElement(_ string, nextFacts func(**Facts) bool, nextFindings func(**Findings) bool) *Report {
	facts, found := new(Facts), new(Findings) // a day with no cells has no findings
	nextFacts(&facts)
	nextFindings(&found)
	return Conclude(facts, found, fn.Limits)
}
