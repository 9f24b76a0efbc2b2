package block

import (
	"encoding/binary"
	"math/bits"

	"github.com/twmb/franz-go/pkg/kbin"

	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Records is a list that packs into about 15 bytes a record, since bytes are what a shuffle costs. Each field is
// written as its distance from the record before; a seq, from the same sender's. The form is never stored.
type Records []Record

// The flags that start each packed record say which of the rarely changing fields follow.
const (
	newPartition = 1 << iota
	newIndex
	newTimestamp
	newGroup
	newTime
	notNextOffset
	notNextSeq
)

// shortestRecord is the bytes of a packed record's flags, fingerprint and sender.
const shortestRecord = 10

// MarshalBinary implements encoding.BinaryMarshaler.
func (rs Records) MarshalBinary() ([]byte, error) {
	senders := int32(0)
	for i := range rs {
		senders = max(senders, rs[i].Sender+1)
	}
	buf := make([]byte, 0, 16+16*len(rs))
	buf = kbin.AppendVarint(kbin.AppendVarint(buf, int32(len(rs))), senders)
	seqs, last := newLastSeqs(len(rs), senders), &Record{}
	for i := range rs {
		r, flags := &rs[i], len(buf)
		buf = binary.LittleEndian.AppendUint64(append(buf, 0), r.Fingerprint)
		buf = kbin.AppendUvarint(buf, uint32(r.Sender))
		put := func(flag byte, delta int64) {
			if delta != 0 {
				buf[flags] |= flag
				buf = kbin.AppendVarlong(buf, delta)
			}
		}
		put(newPartition, int64(r.Partition-last.Partition))
		put(newIndex, int64(r.Index-last.Index))
		put(newTimestamp, int64(r.Timestamp-last.Timestamp))
		put(newGroup, int64(r.Group-last.Group))
		put(newTime, int64(r.Time-last.Time))
		put(notNextOffset, r.Offset-last.Offset-1)
		seq := seqs.of(r.Sender)
		put(notNextSeq, int64(r.Seq-*seq-1))
		*seq, last = r.Seq, r
	}
	return buf, nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (rs *Records) UnmarshalBinary(data []byte) error {
	in := kbin.Reader{Src: data}
	n := readLength(&in, shortestRecord)
	*rs = NewRecords(n)[:n]
	seqs := newLastSeqs(n, in.Varint())
	var r Record
	for i := range *rs {
		head := in.Span(9)
		if head == nil {
			break
		}
		r.Fingerprint, r.Sender = binary.LittleEndian.Uint64(head[1:]), int32(in.Uvarint())
		get := func(flag byte) int64 {
			if head[0]&flag == 0 {
				return 0
			}
			return in.Varlong()
		}
		r.Partition += int32(get(newPartition))
		r.Index += int32(get(newIndex))
		r.Timestamp += feed.Time(get(newTimestamp))
		r.Group += int32(get(newGroup))
		r.Time += feed.Time(get(newTime))
		r.Offset += get(notNextOffset) + 1
		seq := seqs.of(r.Sender)
		r.Seq = *seq + uint64(get(notNextSeq)) + 1
		*seq, (*rs)[i] = r.Seq, r
	}
	return in.Complete()
}

// lastSeqs holds the last seq of each sender. Its size is bounded by the records, so that damaged bytes cannot make
// it large. Senders that share a slot only pack less well.
type lastSeqs []uint64

func newLastSeqs(records int, senders int32) lastSeqs {
	return make(lastSeqs, 1<<bits.Len(min(uint(records), uint(senders))))
}

func (s lastSeqs) of(sender int32) *uint64 { return &s[int(sender)&(len(s)-1)] }

// readLength reads the length of a list whose items take at least size bytes, and fails in if they cannot be there.
func readLength(in *kbin.Reader, size int) int {
	n := int(in.Varint())
	if n < 0 || n > len(in.Src)/size {
		in.Span(-1)
		return 0
	}
	return n
}

// Values is a list of measured values that packs into a few bytes each.
type Values []decimal.Decimal

// MarshalBinary implements encoding.BinaryMarshaler.
func (vs Values) MarshalBinary() ([]byte, error) {
	buf := kbin.AppendVarint(make([]byte, 0, 8+4*len(vs)), int32(len(vs)))
	for _, v := range vs {
		buf = v.Append(buf)
	}
	return buf, nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (vs *Values) UnmarshalBinary(data []byte) error {
	in := kbin.Reader{Src: data}
	n := readLength(&in, 1)
	*vs = NewValues(n)[:n]
	for i := range *vs {
		(*vs)[i] = decimal.Read(&in)
	}
	return in.Complete()
}

// Senders is a list that packs with no field names.
type Senders []coverage.Sender

// MarshalBinary implements encoding.BinaryMarshaler.
func (ss Senders) MarshalBinary() (buf []byte, err error) {
	for _, s := range ss {
		buf = s.Append(buf)
	}
	return buf, nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (ss *Senders) UnmarshalBinary(data []byte) error {
	in := kbin.Reader{Src: data}
	for len(in.Src) > 0 {
		*ss = append(*ss, coverage.ReadSender(&in))
	}
	return in.Complete()
}
