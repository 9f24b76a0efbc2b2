package coverage

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kbin"
)

// Packed is coverage in a few bytes a range, as it crosses shuffles and rests in stores. Two of them, one after
// the other, are their sum.
//
// The form is part of the store's format. Each range is varints: twice its Times, plus 1 if a new sender follows
// (source, then epoch); its distance from the sender's previous range, or from 0; and To - From.
type Packed []byte

// Pack returns the packed form of c.
func (c Coverage) Pack() Packed {
	var buf []byte
	var last uint64
	for i, r := range c {
		if i > 0 && r.Sender == c[i-1].Sender {
			buf = kbin.AppendVarint(buf, 2*r.Times)
		} else {
			buf, last = r.Append(kbin.AppendVarint(buf, 2*r.Times+1)), 0
		}
		buf = kbin.AppendVarlong(buf, int64(r.From-last))
		buf = kbin.AppendVarlong(buf, int64(r.To-r.From))
		last = r.To
	}
	return buf
}

// Unpack returns the coverage in p.
func (p Packed) Unpack() (Coverage, error) {
	var ranges []Range
	var last Range
	in := kbin.Reader{Src: p}
	for len(in.Src) > 0 {
		head := in.Varint()
		if head&1 == 1 {
			last = Range{Sender: ReadSender(&in)}
		}
		last.Times, last.From = head>>1, last.To+uint64(in.Varlong())
		if last.To = last.From + uint64(in.Varlong()); last.To < last.From {
			return nil, fmt.Errorf("read coverage: a range ends at %d, before its start", last.To)
		}
		ranges = append(ranges, last)
	}
	if err := in.Complete(); err != nil {
		return nil, fmt.Errorf("read coverage: %w", err)
	}
	return Sum(ranges), nil
}

// Append adds the binary form of s to buf.
func (s Sender) Append(buf []byte) []byte {
	return kbin.AppendUvarint(kbin.AppendVarintString(buf, s.Source), s.Epoch)
}

// ReadSender takes what Sender.Append wrote from r.
func ReadSender(r *kbin.Reader) Sender { return Sender{r.VarintString(), r.Uvarint()} }
