// Package topic is what a source hands to the transforms: messages, and where in the log they were.
package topic

import (
	"cmp"
	"time"

	"github.com/plumbline/plumbline/transforms/feed"
)

// Message is a Kafka message.
type Message struct {
	_         struct{} `cbor:",toarray"`
	Offset    int64
	Timestamp feed.Time
	// Value is nil in a tombstone, which holds no frame.
	Value   []byte
	Key     []byte
	Headers Headers
	// Refused says why the source could not deliver the message, which then becomes a dead letter.
	Refused string
}

// Arrived returns the arrival time of a message that was read at now: its timestamp, unless that is ahead of the
// clock or missing.
func Arrived(timestamp, now feed.Time) feed.Time {
	if timestamp < 0 {
		return now
	}
	return min(timestamp, now)
}

// Position is the place of a frame in the log.
type Position struct {
	Partition int32
	Offset    int64
	// Index counts the frames and stretches of damage before this one in its message.
	Index int32
}

// Compare orders positions by partition, offset and index.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Partition, q.Partition), cmp.Compare(p.Offset, q.Offset), cmp.Compare(p.Index, q.Index))
}

// Extent says how far a partition has been read.
type Extent struct {
	Partition int32
	// Next is the offset to read next, and End the partition's end at that moment.
	Next, End int64
}

// Fetch is consecutive messages of one partition, perhaps none.
type Fetch struct {
	Extent
	// Watermark is at most the partition's watermark before these messages.
	Watermark feed.Time
	// Redo is set while a rewound stream reads these messages for a second time.
	Redo     Redo
	Messages []Message
}

// Redo tells what a rewind kept: the frames below Offset that belong to a time before Since.
type Redo struct {
	Offset int64
	Since  feed.Time
}

// Tick places a poll in the order of an attempt.
type Tick struct {
	// Number counts an attempt's polls from 0. Shards apply them in this order, whatever order a runner picks.
	Number int64
	// Now is the source's clock.
	Now feed.Time
	// Outage is how long the source could not poll before this, if polling was broken off.
	Outage time.Duration
	// Commit, unless 0, is the number of the commit that ends with this poll.
	Commit int64
	// More promises that another commit follows this one, so that nothing need wait until it is stored.
	More bool
}

// Poll is what a source read from a topic in one go. The messages are lent: a transform that keeps their bytes
// copies them.
type Poll struct {
	Tick
	Fetches []Fetch
}
