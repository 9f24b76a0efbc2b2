package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() { register.DoFn1x2[*block.Block, *ledger.Commit, error](&recountFn{}) }

// Recount is Ledger for a batch. It takes a PCollection<*block.Block> in which all of a day's copies of an
// identity share a block, and returns a PCollection<*ledger.Commit>.
func Recount(s beam.Scope, f feed.Feed, buckets beam.PCollection) beam.PCollection {
	return beam.ParDo(s.Scope("Recount"), &recountFn{Feed: f}, buckets)
}

type recountFn struct{ Feed feed.Feed }

func (fn *recountFn) ProcessElement(bucket *block.Block) (*ledger.Commit, error) {
	commit, err := ledger.Recount(fn.Feed, bucket, feed.Now())
	return commit, worker.Fail(err)
}
