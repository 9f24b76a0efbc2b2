package worker

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

func init() {
	register.Function1x0(discard)
	register.Emitter1[[]byte]()
}

// Drain consumes the empty PCollection<[]byte> that a sink returns, in a stage of its own. Prism spins a core for
// as long as it waits on a stage that has no output.
func Drain(s beam.Scope, nothing beam.PCollection) {
	beam.ParDo0(s, discard, beam.Reshuffle(s, nothing))
}

func discard([]byte) {}
