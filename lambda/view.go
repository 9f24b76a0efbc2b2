// Package lambda relates the two layers: where an attempt starts, which days a backfill recomputes, what readers
// are served, and why the layers differ.
package lambda

import (
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
)

// RunID names the rows of one run. Rows of the stream layer have StreamRun.
type RunID int64

// StreamRun stands for the stream layer where a run is asked for.
const StreamRun RunID = 0

// View is what this package needs of a store: one feed, as of one moment. A callback must not use the view.
type View interface {
	// State returns the stream layer's state, whose Attempt is 0 if the stream has never run.
	State() (State, error)
	// Published returns the published runs that overlap a span of time, in order.
	Published(feed.Window) ([]Run, error)
	// Spans returns where a layer read the frames of the quarters that overlap a span of time.
	Spans(RunID, feed.Window) ([]Span, error)
	// Windows yields the windows that start in a span of time, in order, with the shards merged.
	Windows(RunID, feed.Window, func(Totals) error) error
	// Coverage yields the coverage of those windows, in pieces and in any order.
	Coverage(RunID, feed.Window, func(start feed.Time, c coverage.Packed) error) error
	// Filtered does the same for the seqs that were filtered.
	Filtered(RunID, feed.Window, func(start feed.Time, c coverage.Packed) error) error
	// Formats counts by format the frames of the windows that start in a span of time.
	Formats(RunID, feed.Window) (tally.Formats, error)
	// Versions yields versions in order of key, and each key's highest first.
	Versions(VersionFilter, func(Version) error) error
	// Asides yields late records and dead letters, in order of the time that they belong to.
	Asides(AsideFilter, func(block.Aside) error) error
	// Reasons counts a layer's late records and dead letters that belong to a span of time.
	Reasons(RunID, feed.Window) (map[block.Reason]int64, error)
	// Weights counts a layer's window rows and asides by the second, so that a day can be read in parts.
	Weights(RunID, feed.Window) (map[feed.Time]int64, error)
}

// Totals is a stored window.
type Totals struct {
	Window feed.Window
	Groups totals.Totals
	// Altered is set if a row is not as plumbline wrote it.
	Altered bool
}

// Span is a span of one incarnation of a topic.
type Span struct {
	topic.Span
	TopicID string
}

// AsideFilter selects late records and dead letters.
type AsideFilter struct {
	Run RunID
	// In holds the time that an aside belongs to.
	In feed.Window
	// Reasons, unless empty, holds its reason.
	Reasons []block.Reason
	// Source, unless empty, is its source.
	Source string
	// Claimed, unless zero, holds the event time that it claims, which must differ from the time it belongs to.
	Claimed feed.Window
	// Bare leaves out the bytes.
	Bare bool
}
