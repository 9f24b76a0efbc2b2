package lambda

import "github.com/plumbline/plumbline/transforms/feed"

// Log is a topic at one moment.
type Log struct {
	// ID changes when a topic is deleted and made again.
	ID         string
	Partitions []Bounds
	// Seek returns, by partition, the first message whose timestamp is t or later.
	Seek func(t feed.Time) ([]Mark, error)
}

// Written returns the number of offsets that the topic has had.
func (l Log) Written() (n int64) {
	for _, b := range l.Partitions {
		n += b.End
	}
	return n
}

// Bounds is the offsets that a partition holds.
type Bounds struct {
	Start int64
	// Stable is the first offset of the oldest open transaction, or End. Nothing from there on can be read yet.
	Stable int64
	End    int64
}

// Mark is a message's offset and timestamp. Where there is no message it is the partition's Stable, and feed.Latest.
type Mark struct {
	Offset    int64
	Timestamp feed.Time
}

// Range is offsets of a partition, without To.
type Range struct{ From, To int64 }

// Holds reports whether r holds every offset from first to last.
func (r Range) Holds(first, last int64) bool { return r.From <= first && last < r.To }
