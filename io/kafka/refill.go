package kafka

import (
	"bytes"
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// refillBytes is small, since the frames wanted usually lie far apart.
const refillBytes = 512 << 10

func init() { register.DoFn2x2[context.Context, *ledger.Commit, *ledger.Commit, error](&refillFn{}) }

// Refill fetches, by position, the bytes of the asides in a PCollection<*ledger.Commit> that have none. No payload
// crosses the shuffle, so a ledger that finds a conflict knows only where it is.
func Refill(s beam.Scope, t Topic, commits beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("kafka.Refill"), &refillFn{Topic: t}, commits)
}

type refillFn struct{ Topic Topic }

func (fn *refillFn) ProcessElement(ctx context.Context, in *ledger.Commit) (*ledger.Commit, error) {
	out := *in
	out.Asides = slices.Clone(in.Asides)
	var bare []*block.Aside
	for i := range out.Asides {
		if out.Asides[i].Frame == nil {
			bare = append(bare, &out.Asides[i])
		}
	}
	slices.SortFunc(bare, func(a, b *block.Aside) int { return a.Compare(b.Position) })
	for len(bare) > 0 {
		h, err := fn.Topic.fetch(ctx, []want{{bare[0].Partition, bare[0].Offset}}, refillBytes)
		if isGone(err) {
			fill(bare[0], nil)
			bare = bare[1:]
			continue
		} else if err != nil {
			return nil, worker.Fail(err)
		}
		bare = fillFrom(&h.parts[0].Fetch, bare)
		h.release()
	}
	return &out, nil
}

// fillFrom fills the leading asides that a fetch has passed, and returns the rest.
func fillFrom(f *topic.Fetch, bare []*block.Aside) []*block.Aside {
	wanted := func(offset int64) bool {
		return len(bare) > 0 && bare[0].Partition == f.Partition && bare[0].Offset <= offset
	}
	giveUpThrough := func(offset int64) {
		for ; wanted(offset); bare = bare[1:] {
			fill(bare[0], nil)
		}
	}
	var s frame.Scanner
	for _, m := range f.Messages {
		giveUpThrough(m.Offset - 1)
		s.Reset(m.Value)
		for index := int32(0); wanted(m.Offset) && s.Scan(); index++ {
			if bare[0].Index == index {
				fill(bare[0], s.Bytes)
				bare = bare[1:]
			}
		}
	}
	giveUpThrough(f.Next - 1)
	return bare
}

func fill(a *block.Aside, raw []byte) {
	if a.Frame = bytes.Clone(raw); raw == nil {
		a.Frame, a.Detail = []byte{}, a.Detail+" (retention or compaction took its bytes before they could be kept)"
	}
}
