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
	register.Emitter1[*totals.Share]()
	register.Emitter1[*block.Aside]()
}

// Outputs takes a PCollection<*ledger.Commit> apart: into a PCollection<*totals.Share> for Window, and the two side
// outputs, each a PCollection<*block.Aside>.
func Outputs(s beam.Scope, commits beam.PCollection) (shares, late, deadLetters beam.PCollection) {
	return beam.ParDo3(s.Scope("Outputs"), route, commits)
}

func route(c *ledger.Commit, share func(*totals.Share), late, deadLetter func(*block.Aside)) {
	for i := range c.Shares {
		share(&c.Shares[i])
	}
	for i := range c.Asides {
		if a := &c.Asides[i]; a.Reason == block.Late {
			late(a)
		} else {
			deadLetter(a)
		}
	}
}
