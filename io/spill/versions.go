package spill

import (
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	register.DoFn2x0[*ledger.Commit, func(string, *ledger.Commit)](&bySlotFn{})
	register.DoFn1x2[string, *ledger.Commit, error](&loadVersionsFn{})
	register.Emitter2[string, *ledger.Commit]()
}

// MergeVersions returns the versions in a PCollection<*ledger.Commit> as another, in which each has the highest for one
// range of slots. A bucket's own lie all over the store's table, and to write those takes a page for each.
func (d *Day) MergeVersions(s beam.Scope, commits beam.PCollection) beam.PCollection {
	s = s.Scope("spill.MergeVersions")
	parts := beam.ParDo(s, &bySlotFn{d.Date, d.Bytes/(2*bucketBytes) + 1}, commits)
	return beam.ParDo(s, &loadVersionsFn{d.Dir}, Write(s, d.Dir, parts))
}

type bySlotFn struct {
	Date   string
	Ranges int64
}

func (fn *bySlotFn) ProcessElement(c *ledger.Commit, emit func(string, *ledger.Commit)) {
	parts := map[int64][]*latest.Version{}
	for _, v := range c.Versions {
		i := int64(v.Slot) * fn.Ranges >> 32
		parts[i] = append(parts[i], v)
	}
	for i, versions := range parts {
		emit(fmt.Sprintf("%s/versions-%d", fn.Date, i), &ledger.Commit{Versions: versions})
	}
}

type loadVersionsFn struct{ Dir Dir }

func (fn *loadVersionsFn) ProcessElement(key string) (*ledger.Commit, error) {
	var highest latest.Set
	err := Each(fn.Dir, key, func(c *ledger.Commit) {
		for _, v := range c.Versions {
			highest.Offer(v)
		}
	})
	return &ledger.Commit{Versions: highest.Take()}, worker.Fail(err)
}
