package block

import (
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Reason says why a frame was set aside. Most reasons make it a dead letter.
type Reason string

// The reasons.
const (
	Late Reason = "late"
	// Duplicate is a retry, in a feed with no event times, that is in another window than the copy which was counted.
	// The other layer may count this one, and the diff then needs its bytes.
	Duplicate Reason = "duplicate"
	// Filtered records are only counted, and never kept.
	Filtered Reason = "filtered"

	Malformed   Reason = "malformed"
	CRC         Reason = "crc"
	Oversize    Reason = "oversize"
	Fingerprint Reason = "fingerprint"
	Future      Reason = "future"
	TooOld      Reason = "too_old"
	Payload     Reason = "payload"
	Rule        Reason = "rule"
	Conflict    Reason = "conflict"
)

// DeadLetterReasons lists the reasons that make a dead letter.
var DeadLetterReasons = []Reason{Malformed, CRC, Oversize, Fingerprint, Future, TooOld, Payload, Rule, Conflict}

// Aside is a frame that is kept and not counted: mostly a late record or a dead letter.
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
	// Key and Headers are those of its message.
	Key     []byte        `cbor:",omitempty"`
	Headers topic.Headers `cbor:",omitempty"`
	// Version is set on a late record of a feed that keeps versions, since that is never too late. It is not stored.
	Version *latest.Version `cbor:",omitempty"`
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
	Filtered    int64 `json:",omitzero"`
}

// Frames returns the number of frames read.
func (c Counts) Frames() int64 {
	return c.Accepted + c.Duplicates + c.Late + c.DeadLetters + c.Filtered
}

// Plus returns c + d.
func (c Counts) Plus(d Counts) Counts {
	return Counts{c.Accepted + d.Accepted, c.Duplicates + d.Duplicates, c.Late + d.Late, c.DeadLetters + d.DeadLetters, c.Filtered + d.Filtered}
}
