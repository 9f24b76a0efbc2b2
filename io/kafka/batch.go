package kafka

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Places in a record batch, and the bits of its attributes. They are part of Kafka's format.
const (
	lengthAt, lengthEnd = 8, 12 // the length counts the bytes that follow it
	magicAt             = 16
	crcAt, crcEnd       = 17, 21 // and so does the CRC

	batchMagic = 2

	codecBits        = 0x07
	logAppendTimeBit = 0x08
	transactionalBit = 0x10
	controlBit       = 0x20
)

// maxOffset is beyond any log, and far from an overflow.
const maxOffset = 1 << 62

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// cutBatch splits off the first batch. It is nil if that is not whole, as the last of a reply may not be.
func cutBatch(batches []byte) (first, rest []byte) {
	if len(batches) <= magicAt {
		return nil, batches
	}
	end := max(magicAt+1, lengthEnd+int64(binary.BigEndian.Uint32(batches[lengthAt:])))
	if end > int64(len(batches)) {
		return nil, batches
	}
	return batches[:end], batches[end:]
}

var errDamaged = errors.New("the batch is damaged, on the broker's disk or on the way")

func readBatch(b *kmsg.RecordBatch, raw []byte) error {
	if b.ReadFrom(raw) != nil || b.Magic != batchMagic || b.LastOffsetDelta < 0 ||
		uint32(b.CRC) != crc32.Checksum(raw[crcEnd:], castagnoli) {
		return errDamaged
	}
	return nil
}

// appendRecords adds the messages of a batch from an offset on. It allocates nothing for a
// record: franz-go's own parser takes 200 bytes for one that may be 7 on the wire.
func appendRecords(to []topic.Message, b *kmsg.RecordBatch, records []byte, from int64) ([]topic.Message, error) {
	all, before := kbin.Reader{Src: records}, len(to)
	for i := range b.NumRecords {
		r := kbin.Reader{Src: all.VarintBytes()}
		r.Int8() // attributes
		timestamp, delta := b.FirstTimestamp+r.Varlong(), r.Varint()
		key, value := r.VarintBytes(), r.VarintBytes()
		if !r.Ok() || delta < 0 || delta > b.LastOffsetDelta {
			return to[:before], fmt.Errorf("its record %d is malformed", i)
		}
		if b.Attributes&logAppendTimeBit != 0 {
			timestamp = b.MaxTimestamp
		}
		if offset := b.FirstOffset + int64(delta); offset >= from {
			to, from = slices.Grow(to, 1)[:len(to)+1], offset+1
			m := &to[len(to)-1] // filled in place, since to copy one takes as long as to parse it
			m.Offset, m.Timestamp, m.Value, m.Key, m.Headers, m.Refused = offset, feed.Time(timestamp), value, key, r.Src, ""
		}
	}
	if len(all.Src) > 0 {
		return to[:before], errors.New("it holds more records than it says")
	}
	return to, nil
}

// aborts follows the aborted transactions that a reply lists, through its batches.
type aborts struct {
	coming []kmsg.FetchResponseTopicPartitionAbortedTransaction
	open   map[int64]bool // by producer
}

func newAborts(listed []kmsg.FetchResponseTopicPartitionAbortedTransaction) aborts {
	slices.SortFunc(listed, func(a, b kmsg.FetchResponseTopicPartitionAbortedTransaction) int {
		return cmp.Compare(a.FirstOffset, b.FirstOffset)
	})
	return aborts{listed, map[int64]bool{}}
}

// hides reports whether the next batch is aborted, or is the marker that ends a transaction.
func (a *aborts) hides(b *kmsg.RecordBatch) bool {
	for ; len(a.coming) > 0 && a.coming[0].FirstOffset <= b.FirstOffset+int64(b.LastOffsetDelta); a.coming = a.coming[1:] {
		a.open[a.coming[0].ProducerID] = true
	}
	if b.Attributes&controlBit != 0 {
		delete(a.open, b.ProducerID)
		return true
	}
	return b.Attributes&transactionalBit != 0 && a.open[b.ProducerID]
}

// pack returns messages as one batch. Those with no timestamp get now.
func pack(messages []Message, now feed.Time) []byte {
	b := kmsg.RecordBatch{
		Magic: batchMagic, PartitionLeaderEpoch: -1, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
		NumRecords: int32(len(messages)), LastOffsetDelta: int32(len(messages) - 1),
		FirstTimestamp: int64(cmp.Or(messages[0].Timestamp, now)),
	}
	var record []byte
	for i, m := range messages {
		timestamp := int64(cmp.Or(m.Timestamp, now))
		r := kmsg.Record{TimestampDelta64: timestamp - b.FirstTimestamp, OffsetDelta: int32(i), Key: m.Key, Value: m.Value}
		record = r.AppendTo(record[:0])
		if len(m.Headers) > 0 {
			record = append(record[:len(record)-1], m.Headers...) // in place of their count of 0
		}
		b.Records = kbin.AppendVarintBytes(b.Records, record[1:]) // with its length in place of the zero
		b.MaxTimestamp = max(b.MaxTimestamp, timestamp)
	}
	return seal(b.AppendTo(nil))
}

// seal fills in the length and the CRC of a batch.
func seal(batch []byte) []byte {
	binary.BigEndian.PutUint32(batch[lengthAt:], uint32(len(batch)-lengthEnd))
	binary.BigEndian.PutUint32(batch[crcAt:], crc32.Checksum(batch[crcEnd:], castagnoli))
	return batch
}
