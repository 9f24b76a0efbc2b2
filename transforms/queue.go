package transforms

import (
	"errors"
	"iter"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"

	"github.com/plumbline/plumbline/transforms/worker"
)

// errLostState occurs when a runner moves a key to a process that does not hold its working set.
var errLostState = errors.New("a worker lost its working set; start the job again, and it resumes from its last commit")

// queue is the working set of one key of a stateful DoFn. It puts numbered elements back in order, since a runner
// keeps none across a shuffle. It lives in the process because each read or write of Beam state is a blocking call
// to the runner; commits to the store are what make it durable.
type queue[E, H any] struct {
	sync.Mutex
	next    int64
	waiting map[int64][]E
	held    H
}

// openQueue returns the queue of a key. Beam state records that the key has one, so that its loss is an error
// and never a wrong count.
func openQueue[E, H any](job worker.Job, key string, first int64, begun state.Value[bool], p state.Provider) (*queue[E, H], error) {
	return worker.Shared(job, key, func() (*queue[E, H], error) {
		_, before, err := begun.Read(p)
		if err != nil {
			return nil, err
		}
		if before {
			return nil, errLostState
		}
		return &queue[E, H]{next: first, waiting: map[int64][]E{}}, begun.Write(p, true)
	})
}

// add takes an element, and yields the elements of each number, in order, once all n of them are there.
func (q *queue[E, H]) add(number int64, element E, n int) iter.Seq[[]E] {
	q.waiting[number] = append(q.waiting[number], element)
	return func(yield func([]E) bool) {
		for len(q.waiting[q.next]) == n {
			ready := q.waiting[q.next]
			delete(q.waiting, q.next)
			if q.next++; !yield(ready) {
				return
			}
		}
	}
}

// Close implements io.Closer. A queue holds only memory.
func (*queue[E, H]) Close() error { return nil }
