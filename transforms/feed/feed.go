// Package feed describes a feed: what its totals mean, what it refuses, and how long it waits for a record.
package feed

import (
	"math"
	"time"

	"github.com/plumbline/plumbline/transforms/frame"
)

// Feed is a named input: a topic and its policy.
type Feed struct {
	Name  string
	Topic string
	// Definition holds for event times after the last of Earlier.
	Definition
	// Earlier lists the definitions that the stream layer had before, oldest first.
	Earlier  []Era
	Format   Format
	Registry Registry
	Checks
	Lateness
	// Shards is the number of parts that the stream's ledger is split into. It changes no result.
	Shards int
	// FinalOnly gives a window no pane until it closes. The store needs none before, and with many groups they are dear.
	FinalOnly bool
}

// Era is a definition that held for event times before Until.
type Era struct {
	Until Time
	Definition
}

// Checks decide which frames are dead letters.
type Checks struct {
	MaxFrame  int
	MaxFuture time.Duration
	MinTime   Time
	// JSONSchema, unless nil, and Rules are what a payload must satisfy.
	JSONSchema *Schema `json:",omitzero"`
	Rules      []Rule  `json:",omitzero"`
}

// Rule is a named CEL condition.
type Rule struct{ Name, Condition string }

// Lateness decides how long the stream waits.
type Lateness struct {
	OutOfOrderness  time.Duration
	AllowedLateness time.Duration
	IdleAfter       time.Duration
}

// Forever, as the allowed lateness, makes nothing late.
const Forever time.Duration = math.MaxInt64

// New returns a feed with every default.
func New(name string) Feed {
	return Feed{
		Name:       name,
		Topic:      name,
		Definition: Definition{Timezone: "UTC", Window: time.Minute, Fingerprint: frame.SHA256},
		Checks: Checks{
			MaxFrame:  1 << 20,
			MaxFuture: 5 * time.Minute,
			MinTime:   At(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)),
		},
		Lateness: Lateness{OutOfOrderness: 5 * time.Second, AllowedLateness: 10 * time.Minute, IdleAfter: 2 * time.Minute},
		Shards:   1,
	}
}

// Batch returns f as the batch layer runs it: today's definition for all time, and no lateness limit.
func (f Feed) Batch() Feed {
	f.Earlier, f.AllowedLateness, f.Shards = nil, Forever, 1
	return f
}

// ReadsFrames reports whether f takes messages that are frames. In an unframed feed they may be one format among others.
func (f *Feed) ReadsFrames() bool {
	return !f.Unframed || f.Format.Name == Auto || f.Format.Name == Binary
}

// Eras lists every definition of f, oldest first. The last holds until Latest.
func (f Feed) Eras() []Era {
	return append(f.Earlier[:len(f.Earlier):len(f.Earlier)], Era{Latest, f.Definition})
}

// Watermark returns where one record puts its partition's watermark, unless that is further already.
func (l Lateness) Watermark(event, arrived Time) Time {
	return min(event, arrived).Add(-l.OutOfOrderness)
}

// Closed returns the time through which windows are closed at a watermark: a record is late if its window
// ends then or before.
func (l Lateness) Closed(watermark Time) Time {
	if l.AllowedLateness == Forever || watermark == Earliest {
		return Earliest
	}
	return watermark.Add(-l.AllowedLateness)
}
