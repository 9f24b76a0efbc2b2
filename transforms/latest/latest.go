// Package latest keeps the highest version of each entity. That is a maximum, so neither the order of records nor
// their repeats change it.
package latest

import (
	"bytes"
	"maps"
	"slices"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Version is what one record says of an entity. The zero value says nothing.
type Version struct {
	_ struct{} `cbor:",toarray"`
	// Since is the start of the record's day, or of its definition if that came later. Each keeps its own highest
	// version, since the batch judges a day alone.
	Since feed.Time
	// Key and Number are the entity and its version, as they are written.
	Key, Number []byte
	Rank        Rank
	Time        feed.Time
	Position    topic.Position
	// Payload is the record as JSON.
	Payload []byte
}

// Clone returns a copy of v that shares no bytes with it.
func (v Version) Clone() Version {
	buf := make([]byte, 0, len(v.Key)+len(v.Number)+len(v.Rank)+len(v.Payload))
	keep := func(b []byte) []byte {
		buf = append(buf, b...)
		return buf[len(buf)-len(b) : len(buf) : len(buf)]
	}
	v.Key, v.Number, v.Rank, v.Payload = keep(v.Key), keep(v.Number), keep(v.Rank), keep(v.Payload)
	return v
}

// Set holds the highest of the versions that it has been offered. The zero value is empty.
type Set struct {
	bySince map[feed.Time]map[string]*Version
}

// Offer keeps a copy of v, which shares its bytes, unless s has one as high.
func (s *Set) Offer(v *Version) {
	if v == nil || len(v.Rank) == 0 {
		return
	}
	if s.bySince == nil {
		s.bySince = map[feed.Time]map[string]*Version{}
	}
	entities := s.bySince[v.Since]
	if entities == nil {
		entities = map[string]*Version{}
		s.bySince[v.Since] = entities
	}
	if held := entities[string(v.Key)]; held == nil {
		entities[string(v.Key)] = new(*v)
	} else if bytes.Compare(v.Rank, held.Rank) > 0 {
		*held = *v
	}
}

// Take empties s, and returns what it held, in order of Since and key.
func (s *Set) Take() (all []Version) {
	for _, since := range slices.Sorted(maps.Keys(s.bySince)) {
		for _, key := range slices.Sorted(maps.Keys(s.bySince[since])) {
			all = append(all, *s.bySince[since][key])
		}
	}
	s.bySince = nil
	return all
}
