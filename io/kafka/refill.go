package kafka

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// refillBytes is small, since the frames wanted usually lie far apart.
const refillBytes = 512 << 10

func init() { register.DoFn2x2[context.Context, *ledger.Commit, *ledger.Commit, error](&refillFn{}) }

// Refill fetches, by position, the bytes of the asides in a PCollection<*ledger.Commit> that have none. No payload
// crosses the shuffle, so a ledger that finds a conflict knows only where it is.
func Refill(s beam.Scope, t Topic, f feed.Feed, commits beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("kafka.Refill"), &refillFn{t, f}, commits)
}

type refillFn struct {
	Topic Topic
	Feed  feed.Feed
}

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
			giveUp(bare[0])
			bare = bare[1:]
			continue
		} else if err != nil {
			return nil, worker.Fail(err)
		}
		bare = fn.fillFrom(&h.parts[0].Fetch, bare)
		h.release()
	}
	return &out, nil
}

// fillFrom fills the leading asides that a fetch has passed, and returns the rest.
func (fn *refillFn) fillFrom(f *topic.Fetch, bare []*block.Aside) []*block.Aside {
	through := func(offset int64, fill func(*block.Aside)) {
		for ; len(bare) > 0 && bare[0].Partition == f.Partition && bare[0].Offset <= offset; bare = bare[1:] {
			if fill(bare[0]); bare[0].Frame == nil {
				giveUp(bare[0])
			}
		}
	}
	var r decode.Restorer
	for i := range f.Messages {
		m := &f.Messages[i]
		through(m.Offset-1, giveUp)
		r.Reset(&fn.Feed, m)
		through(m.Offset, r.Restore)
	}
	through(f.Next-1, giveUp)
	return bare
}

func giveUp(a *block.Aside) {
	a.Frame, a.Detail = []byte{}, a.Detail+" (retention or compaction took its bytes before they could be kept)"
}
