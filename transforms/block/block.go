// Package block moves many records as one Beam element. A record here has no payload: only what the ledger needs
// crosses a shuffle, unless the feed keeps versions.
package block

import (
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Record is a frame that passed its checks.
type Record struct {
	Seq         uint64
	Fingerprint uint64
	Time        feed.Time
	Timestamp   feed.Time // Kafka's
	Offset      int64
	Partition   int32
	Index       int32
	// Sender and Group are indexes into the block's lists.
	Sender, Group int32
}

// Position returns the place of r in the log.
func (r *Record) Position() topic.Position {
	return topic.Position{Partition: r.Partition, Offset: r.Offset, Index: r.Index}
}

// Block is records, and the frames among them that were set aside.
type Block struct {
	Senders Senders
	Groups  []string
	Records Records
	// Values holds Width measured values for each record.
	Values Values
	Width  int
	// Versions holds one for each record, or none in a feed that keeps none.
	Versions []latest.Version
	Asides   []Aside
}

// ValuesOf returns the measured values of the record at index i.
func (b *Block) ValuesOf(i int) []decimal.Decimal { return b.Values[i*b.Width : (i+1)*b.Width] }

// VersionOf returns the version of the record at index i, or nil.
func (b *Block) VersionOf(i int) *latest.Version {
	if len(b.Versions) == 0 {
		return nil
	}
	return &b.Versions[i]
}

// Identity returns the identity of r, a record of b.
func (b *Block) Identity(r *Record) coverage.Identity {
	return coverage.Identity{Sender: b.Senders[r.Sender], Seq: r.Seq}
}

// Fetch is the block of a topic.Fetch, with what the watermark needs to know of the whole fetch.
type Fetch struct {
	topic.Extent
	// Watermark is where the fetch's records leave the partition's watermark, at least.
	Watermark feed.Time
	// Oldest and Newest are the arrival times of the first and last message, or 0 if there is none.
	Oldest, Newest feed.Time
	Spans          []topic.Span
	Tallies        tally.Tallies
	Block          *Block
}

// Poll is the decoded form of a topic.Poll, or one shard's part of it.
type Poll struct {
	topic.Tick
	Fetches []Fetch
}
