package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/totals"
)

func init() {
	register.Function4x0(route)
	register.Function2x0(dropDuplicate)
	register.Emitter1[*totals.Share]()
	register.Emitter1[*block.Aside]()
}

// Outputs takes a PCollection<*ledger.Commit> apart: into a PCollection<*totals.Share> for Window, and the two side
// outputs, each a PCollection<*block.Aside>. What is refused is dead letters, and the duplicates that were kept.
func Outputs(s beam.Scope, commits beam.PCollection) (shares, late, refused beam.PCollection) {
	return beam.ParDo3(s.Scope("Outputs"), route, commits)
}

// DeadLetters returns those in what Outputs has refused.
func DeadLetters(s beam.Scope, refused beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("DeadLetters"), dropDuplicate, refused)
}

func dropDuplicate(a *block.Aside, emit func(*block.Aside)) {
	if a.Reason != block.Duplicate {
		emit(a)
	}
}

func route(c *ledger.Commit, share func(*totals.Share), late, refused func(*block.Aside)) {
	for i := range c.Shares {
		share(&c.Shares[i])
	}
	for i := range c.Asides {
		if a := &c.Asides[i]; a.Reason == block.Late {
			late(a)
		} else {
			refused(a)
		}
	}
}
