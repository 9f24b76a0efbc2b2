package store

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/transforms/totals"
	"github.com/plumbline/plumbline/transforms/worker"
)

// A sink writes a transaction at the end of each bundle, and whenever it holds this much. A row weighs rowWeight
// besides its blobs.
const (
	bufferWeight = 4 << 20
	rowWeight    = 256
)

// sink applies a DoFn that writes, and emits nothing.
func sink(s beam.Scope, fn any, elements beam.PCollection) {
	worker.Drain(s, beam.ParDo(s, fn, elements))
}

// buffer gathers the elements of one transaction.
type buffer[T any] struct {
	held   []T
	weight int
}

// add reports whether the buffer is full.
func (b *buffer[T]) add(element T, weight int) bool {
	b.held, b.weight = append(b.held, element), b.weight+weight
	return b.weight >= bufferWeight
}

func (b *buffer[T]) flush(write func([]T) error) error {
	held := b.held
	if *b = (buffer[T]{}); len(held) == 0 {
		return nil
	}
	return write(held)
}

func paneWeight(p *totals.Pane) int { return rowWeight*len(p.Totals) + len(p.Coverage) }
