package block

import (
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Reason says why a frame was set aside. Every reason but Late makes it a dead letter.
type Reason string

// The reasons.
const (
	Late        Reason = "late"
	Malformed   Reason = "malformed"
	CRC         Reason = "crc"
	Oversize    Reason = "oversize"
	Fingerprint Reason = "fingerprint"
	Future      Reason = "future"
	TooOld      Reason = "too_old"
	Payload     Reason = "payload"
	Conflict    Reason = "conflict"
)

// DeadLetterReasons lists every reason but Late.
var DeadLetterReasons = []Reason{Malformed, CRC, Oversize, Fingerprint, Future, TooOld, Payload, Conflict}

// Aside is a frame that is kept and not counted: a late record or a dead letter.
type Aside struct {
	Reason Reason
	Detail string
	topic.Position
	Arrived feed.Time
	// At is the time that decides its day: the event time if that can be trusted, else the arrival time.
	At feed.Time
	// Identity and Time are what the frame says of itself. The source is empty if it was too damaged to say.
	coverage.Identity
	Time feed.Time
	// Frame is nil if the verdict came after the shuffle, until the bytes have been fetched again.
	Frame []byte
}

// SetAside returns r, a record of b that was read at now, as an aside without its bytes.
func (b *Block) SetAside(r *Record, now feed.Time, reason Reason, detail string) Aside {
	return Aside{
		Reason: reason, Detail: detail, Position: r.Position(), Arrived: topic.Arrived(r.Timestamp, now),
		At: r.Time, Identity: b.Identity(r), Time: r.Time,
	}
}

// Counts accounts for every frame.
type Counts struct {
	Accepted    int64
	Duplicates  int64
	Late        int64
	DeadLetters int64
}

// Frames returns the number of frames read.
func (c Counts) Frames() int64 { return c.Accepted + c.Duplicates + c.Late + c.DeadLetters }

// Plus returns c + d.
func (c Counts) Plus(d Counts) Counts {
	return Counts{c.Accepted + d.Accepted, c.Duplicates + d.Duplicates, c.Late + d.Late, c.DeadLetters + d.DeadLetters}
}
