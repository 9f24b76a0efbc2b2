package input

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// A poll ends at whichever of these comes first.
const (
	pollBytes    = 2 << 20
	pollMessages = 16 << 10
)

func init() {
	register.DoFn3x1[context.Context, []byte, func(*topic.Poll), error](&readFn{})
	register.Emitter1[*topic.Poll]()
}

// Read returns the messages of files as a PCollection<*topic.Poll>.
func Read(s beam.Scope, job worker.Job, in *Set) beam.PCollection {
	s = s.Scope("input.Read")
	return beam.ParDo(s, &readFn{job, in}, beam.Impulse(s))
}

type readFn struct {
	Job worker.Job
	Set *Set
}

func (fn *readFn) ProcessElement(ctx context.Context, _ []byte, emit func(*topic.Poll)) error {
	for i, file := range fn.Set.Files {
		var held []topic.Message
		size := 0
		for m, err := range fn.Set.messages(ctx, int32(i)) {
			if err != nil {
				return worker.Fail(err)
			}
			held, size = append(held, m), size+len(m.Value)+len(m.Key)+len(m.Headers)
			if size < pollBytes && len(held) < pollMessages && m.Offset < file.Messages {
				continue
			}
			extent := topic.Extent{Partition: int32(i), Next: m.Offset + 1, End: file.Messages + 1}
			emit(&topic.Poll{Tick: topic.Tick{Now: fn.Set.Now}, Fetches: []topic.Fetch{{Extent: extent, Watermark: feed.Earliest, Messages: held}}})
			fn.Job.Advance(int64(len(held)))
			held, size = held[:0], 0
		}
	}
	return nil
}
