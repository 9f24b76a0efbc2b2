package transforms

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	register.DoFn3x1[context.Context, *topic.Poll, func(*block.Poll), error](&decodeFn{})
	register.Emitter1[*block.Poll]()
}

// Decode finds, fingerprints and checks the frames in a PCollection<*topic.Poll>, and returns a
// PCollection<*block.Poll>. It does all the work that needs a frame's bytes, so it belongs right behind the source.
// Like the messages, the blocks are lent: a transform that keeps their records copies them.
func Decode(s beam.Scope, f feed.Feed, polls beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("Decode"), &decodeFn{Feed: f}, polls)
}

type decodeFn struct {
	Feed     feed.Feed
	decoders []*decode.Decoder // one for each core
	held     *block.Poll       // decoded, and not emitted yet
}

func (fn *decodeFn) Setup() error {
	patience := worker.Endless // with a schema registry
	if fn.Feed.AllowedLateness == feed.Forever {
		patience = worker.Long
	}
	for range min(runtime.NumCPU(), runtime.GOMAXPROCS(0)) {
		d, err := decode.New(fn.Feed, patience)
		if err != nil {
			return worker.Fail(err)
		}
		fn.decoders = append(fn.decoders, d)
	}
	return nil
}

// ProcessElement spreads a poll over the cores itself, since a runner gives a feed's source only one. It emits
// the poll before meanwhile, so that the fused transforms which follow work side by side with it.
func (fn *decodeFn) ProcessElement(ctx context.Context, poll *topic.Poll, emit func(*block.Poll)) error {
	fetches := divide(poll.Fetches, len(fn.decoders))
	out := &block.Poll{Tick: poll.Tick, Fetches: make([]block.Fetch, len(fetches))}
	var taken atomic.Int64
	var group sync.WaitGroup
	errs := make([]error, len(fn.decoders))
	for core, d := range fn.decoders[:min(len(fn.decoders), len(fetches))] {
		group.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(fetches) && errs[core] == nil; i = int(taken.Add(1)) - 1 {
				out.Fetches[i], errs[core] = d.Fetch(ctx, &fetches[i], poll.Now)
			}
		})
	}
	fn.FinishBundle(emit)
	group.Wait()
	if err := cmp.Or(errs...); err != nil {
		return worker.Fail(err)
	}
	if fn.held = out; poll.Commit != 0 {
		fn.FinishBundle(emit)
	}
	return nil
}

func (fn *decodeFn) FinishBundle(emit func(*block.Poll)) {
	if held := fn.held; held != nil {
		fn.held = nil
		emit(held)
		held.Release()
	}
}

// divide cuts up any fetch that is over half of one core's share, so that a core which is free can take more.
func divide(fetches []topic.Fetch, cores int) []topic.Fetch {
	total := 0
	for _, f := range fetches {
		total += len(f.Messages)
	}
	var parts []topic.Fetch
	for _, f := range fetches {
		if len(f.Messages) == 0 {
			parts = append(parts, f)
		}
		for messages := range slices.Chunk(f.Messages, max(256, total/(2*cores)+1)) {
			f.Messages = messages
			parts = append(parts, f)
		}
	}
	return parts
}
