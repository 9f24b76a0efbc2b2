package kafka

import (
	"iter"

	"github.com/plumbline/plumbline/transforms/topic"
)

// ahead runs a sequence four steps ahead of its reader, so that the next fetches are on the wire while this one is
// decoded. With every core decoding, a reply may wait milliseconds for its goroutine to run.
func ahead[T any](source iter.Seq2[T, error]) iter.Seq2[T, error] {
	type step struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		steps, done := make(chan step, 3), make(chan struct{})
		defer func() {
			close(done)
			for range steps { // the source must have ended before its state is used again
			}
		}()
		go func() {
			defer close(steps)
			for value, err := range source {
				select {
				case steps <- step{value, err}:
				case <-done:
					return
				}
			}
		}()
		for s := range steps {
			if !yield(s.value, s.err) {
				return
			}
		}
	}
}

// poll returns the haul as an element, which is valid until the haul is released.
func (h *haul) poll(tick topic.Tick) *topic.Poll {
	poll := &topic.Poll{Tick: tick}
	for _, part := range h.parts {
		poll.Fetches = append(poll.Fetches, part.Fetch)
	}
	return poll
}

// rotate starts wants at another partition each turn, since a broker fills its reply in the order asked.
func rotate(wants []want, turn int64) []want {
	if len(wants) == 0 {
		return nil
	}
	at := int(turn % int64(len(wants)))
	return append(wants[at:len(wants):len(wants)], wants[:at]...)
}
