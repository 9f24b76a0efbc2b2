// Package tally counts what no total holds: the frames of each format, and the records that were filtered.
package tally

import (
	"strings"

	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

// A sender may make up field names without end. Past these limits they are cut, or counted together as Others.
const (
	maxUnknown = 100
	maxName    = 100
	Others     = "(others)"
)

// Tallies holds a tally for each window, by its start.
type Tallies map[feed.Time]*Tally

// Tally is one window's.
type Tally struct {
	Formats  Formats
	Filtered int64
	// Seqs holds the filtered records of a feed that has seqs, so that they leave no gap.
	Seqs coverage.Packed
}

// Formats holds the counts of each format, by its name. Its JSON form is part of the store's format.
type Formats map[string]*Format

// Format counts the frames that were written one way.
type Format struct {
	Frames int64 `json:"frames"`
	// Failures counts those whose payload could not be read.
	Failures int64 `json:"failures"`
	// Unknown counts, by name, the frames with a field that the feed's schema lacks.
	Unknown map[string]int64 `json:"unknown_fields"`
}

// Of returns the tally of a window, which it adds to ts if need be.
func (ts Tallies) Of(start feed.Time) *Tally {
	if ts[start] == nil {
		ts[start] = &Tally{Formats: Formats{}}
	}
	return ts[start]
}

// Merge adds us to ts, and keeps no reference to us.
func (ts Tallies) Merge(us Tallies) {
	for start, u := range us {
		t := ts.Of(start)
		t.Formats.Merge(u.Formats)
		t.Filtered, t.Seqs = t.Filtered+u.Filtered, append(t.Seqs, u.Seqs...)
	}
}

// Filtered returns the number of records that were filtered in all windows.
func (ts Tallies) Filtered() (n int64) {
	for _, t := range ts {
		n += t.Filtered
	}
	return n
}

// Of returns the counts of a format, which it adds to fs if need be.
func (fs Formats) Of(name string) *Format {
	if fs[name] == nil {
		fs[name] = &Format{Unknown: map[string]int64{}}
	}
	return fs[name]
}

// Merge adds gs to fs.
func (fs Formats) Merge(gs Formats) {
	for name, g := range gs {
		f := fs.Of(name)
		f.Frames, f.Failures = f.Frames+g.Frames, f.Failures+g.Failures
		for field, n := range g.Unknown {
			f.AddUnknown(field, n)
		}
	}
}

// AddUnknown counts n frames that have an unknown field.
func (f *Format) AddUnknown(field string, n int64) {
	if _, known := f.Unknown[field]; !known {
		field = strings.ToValidUTF8(strings.ReplaceAll(field[:min(len(field), maxName)], "\x00", "\uFFFD"), "\uFFFD")
		if _, known = f.Unknown[field]; !known && len(f.Unknown) >= maxUnknown || field == "" {
			field = Others
		}
	}
	f.Unknown[field] += n
}
