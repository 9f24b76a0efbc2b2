// Package transforms holds the Beam transforms that the streaming job and the batch share. Each is a thin shell
// over a plain package beside it, and none does I/O.
//
//	Decode ─▶ Ledger (stream) or Recount (batch) ─▶ Outputs ─▶ Window
//	                                                   ├─▶ late records
//	                                                   ╰─▶ dead letters
//
// Elements are pointers, and fused transforms share them: a transform must not change an element that it is given.
package transforms

import (
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/codec"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
)

func init() {
	codec.Register[*topic.Poll]()
	codec.Register[*block.Poll]()
	codec.Register[*block.Block]()
	codec.Register[*block.Aside]()
	codec.Register[*ledger.Commit]()
	codec.Register[*totals.Share]()
	codec.Register[*totals.Accumulator]()
	codec.Register[*totals.Pane]()
}
