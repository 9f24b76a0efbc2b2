package decode

import (
	"bytes"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
)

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

// Restore gives the message's next bare aside its bytes. They stay nil if the message has no such frame.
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
