package topic

import (
	"iter"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kbin"
)

// Headers is a message's headers as Kafka packs them: a count, then each name and value behind its length. Most feeds
// read none, so they are unpacked only when asked for. The zero value has none.
type Headers []byte

// With returns a copy of h that has one more header.
func (h Headers) With(name string, value []byte) Headers {
	in := kbin.Reader{Src: h}
	count := kbin.AppendVarint(nil, in.Varint()+1)
	return kbin.AppendVarintBytes(kbin.AppendVarintString(slices.Concat(count, in.Src), name), value)
}

// Any reports whether h has a header.
func (h Headers) Any() bool { return len(h) > 1 }

// All yields each name and value, up to any that is malformed.
func (h Headers) All() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		in := kbin.Reader{Src: h}
		for range in.Varint() {
			if name, value := in.VarintBytes(), in.VarintBytes(); !in.Ok() || !yield(name, value) {
				return
			}
		}
	}
}

// Get returns the value of the last header that has a name, in any letter case, or nil.
func (h Headers) Get(name string) (value []byte) {
	for known, v := range h.All() {
		if len(known) == len(name) && strings.EqualFold(string(known), name) {
			value = v
		}
	}
	return value
}
