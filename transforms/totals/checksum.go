package totals

import "github.com/plumbline/plumbline/transforms/coverage"

// Seed is a sender's part in the checksum terms of its records. The arithmetic here is part of the store's format,
// and docs/formats.md states it for other programs.
type Seed uint64

// SeedOf returns mix(FNV-1a(source) + epoch).
func SeedOf(s coverage.Sender) Seed {
	h := uint64(0xcbf29ce484222325)
	for i := range len(s.Source) {
		h = (h ^ uint64(s.Source[i])) * 0x100000001b3
	}
	return Seed(mix(h + uint64(s.Epoch)))
}

// Term returns what a record adds to its window's checksum, modulo 2⁶⁴.
func (s Seed) Term(seq, fingerprint uint64) uint64 { return mix(mix(uint64(s)^seq) ^ fingerprint) }

// mix is the finalizer of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
