// Package latest keeps the highest version of each entity. That is a maximum, so neither the order of records nor
// their repeats change it.
package latest

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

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
	// Slot is a hash of the key. A store orders its rows by it, so that they can be split evenly into ranges.
	Slot     uint32
	Rank     Rank
	Time     feed.Time
	Position topic.Position
	// Payload is the record as JSON.
	Payload []byte
}

// SlotOf returns the slot of a key. It is part of the store's format.
func SlotOf(key []byte) uint32 { return uint32(xxh3.Hash(key)) }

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
	held map[entity]*Version
}

type entity struct {
	since feed.Time
	key   string
}

// Offer keeps a copy of v, which shares its bytes, unless s has one as high.
func (s *Set) Offer(v *Version) {
	if v == nil || len(v.Rank) == 0 {
		return
	}
	if s.held == nil {
		s.held = map[entity]*Version{}
	}
	if held := s.held[entity{v.Since, string(v.Key)}]; held == nil {
		s.held[entity{v.Since, string(v.Key)}] = new(*v)
	} else if bytes.Compare(v.Rank, held.Rank) > 0 {
		*held = *v
	}
}

// Take empties s, and returns what it held in order of Since and Slot, as a store has them.
func (s *Set) Take() []*Version {
	all := slices.AppendSeq(make([]*Version, 0, len(s.held)), maps.Values(s.held))
	slices.SortFunc(all, func(a, b *Version) int { return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Slot, b.Slot)) })
	s.held = nil
	return all
}
