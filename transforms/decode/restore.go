package decode

import (
	"bytes"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Restore gives a bare aside its bytes, from the message that it was in. They stay nil if that has no such frame.
func Restore(a *block.Aside, f feed.Feed, m *topic.Message) {
	var r Restorer
	r.Reset(&f, m)
	r.Restore(a)
}

// Restorer gives their bytes to the bare asides of one message, which must come in order.
type Restorer struct {
	message *topic.Message
	framed  bool
	scanner frame.Scanner
	scanned int32
}

// Reset starts r on a message of f.
func (r *Restorer) Reset(f *feed.Feed, m *topic.Message) {
	r.message, r.framed, r.scanned = m, holdsFrames(f, m.Value), 0
	r.scanner.Reset(m.Value)
}

// Restore is the function of that name, for the next aside of the message.
func (r *Restorer) Restore(a *block.Aside) {
	if !r.framed {
		keep(a, r.message.Value, r.message)
	}
	for ; r.framed && r.scanned <= a.Index && r.scanner.Scan(); r.scanned++ {
		if r.scanned == a.Index {
			keep(a, r.scanner.Bytes, r.message)
		}
	}
}

func keep(a *block.Aside, raw []byte, m *topic.Message) {
	if a.Frame, a.Key = append([]byte{}, raw...), bytes.Clone(m.Key); m.Headers.Any() {
		a.Headers = bytes.Clone(m.Headers)
	}
}
