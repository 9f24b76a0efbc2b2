package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

const (
	// MaxBatch is the most that one compressed batch may unpack to. A larger one becomes a single dead letter.
	MaxBatch = 64 << 20
	// maxRecords does the same for the messages in a batch, which take more memory than bytes if they are empty.
	maxRecords = 1 << 20
	// enoughMessages is more than partitionBytes can hold of the shortest frames.
	enoughMessages = 1 << 17
)

// boundedDecompressor returns franz-go's decompressor with a limit, which only a client's options can set.
// The client is never used, so it never connects.
func boundedDecompressor() (kgo.Decompressor, error) {
	client, err := kgo.NewClient(kgo.MaxDecompressBatchBytes(MaxBatch), kgo.DisableClientMetrics())
	if err != nil {
		return nil, err
	}
	defer client.Close()
	decompressor, ok := client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
	if !ok {
		return nil, errors.New("franz-go has no default decompressor")
	}
	return decompressor, nil
}

// parse checks the batches of one partition, and returns their committed messages from an offset on.
func (c *Client) parse(raw *kmsg.FetchResponseTopicPartition, from int64) (*fetched, error) {
	if err := kerr.ErrorForCode(raw.ErrorCode); err != nil {
		return nil, err
	}
	out, _ := fetchedPool.Get().(*fetched)
	*out = fetched{stable: raw.LastStableOffset, Fetch: topic.Fetch{
		Extent:    topic.Extent{Partition: raw.Partition, Next: from, End: raw.HighWatermark},
		Watermark: feed.Earliest, Messages: out.Messages[:0],
	}}
	p := parser{c.decompressor, out, newAborts(raw.AbortedTransactions)}
	// A reply may hold thousands of packed batches. What is left of it is fetched again.
	for batch, rest := cutBatch(raw.RecordBatches); batch != nil && !out.full(); batch, rest = cutBatch(rest) {
		next := out.Next
		if err := p.add(batch); err != nil && out.Next > from {
			break // the batches before it count, and the next fetch meets it again
		} else if err != nil {
			return nil, fmt.Errorf("offset %d: %w", next, err)
		}
	}
	return out, nil
}

func (f *fetched) full() bool { return f.bytes > 2*partitionBytes || len(f.Messages) > enoughMessages }

// parser adds batches to one partition's part of a haul.
type parser struct {
	decompressor kgo.Decompressor
	out          *fetched
	aborts       aborts
}

// Decompress counts what is unpacked, and what was before it was given up.
func (p *parser) Decompress(packed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	data, err := p.decompressor.Decompress(packed, codec)
	if err != nil {
		p.out.bytes += MaxBatch
	} else if codec != kgo.CodecNone {
		p.out.bytes += len(data)
	}
	return data, err
}

// add fails only at damage, which another fetch or another leader may not have. A batch that is as its sender wrote
// it, and cannot be read, becomes a dead letter.
func (p *parser) add(raw []byte) error {
	if binary.BigEndian.Uint64(raw) > maxOffset { // no CRC covers it
		return errDamaged
	}
	if p.out.bytes += len(raw); raw[magicAt] < batchMagic {
		return p.addLegacy(raw)
	}
	var b kmsg.RecordBatch
	if err := readBatch(&b, raw); err != nil {
		return err
	}
	last := b.FirstOffset + int64(b.LastOffsetDelta)
	if !p.aborts.hides(&b) && last >= p.out.Next {
		if err := p.unpack(&b); err != nil {
			p.refuse(max(p.out.Next, b.FirstOffset), last, feed.Time(b.MaxTimestamp), err)
		}
	}
	p.out.Next = max(p.out.Next, last+1) // compaction may have taken its last records
	return nil
}

func (p *parser) unpack(b *kmsg.RecordBatch) error {
	if b.NumRecords > maxRecords {
		return fmt.Errorf("it has over %d messages", maxRecords)
	}
	records, err := p.Decompress(b.Records, kgo.CompressionCodecType(b.Attributes&codecBits))
	if err == nil {
		p.out.Messages, err = appendRecords(p.out.Messages, b, records, p.out.Next)
	}
	return err
}

func (p *parser) refuse(first, last int64, timestamp feed.Time, why error) {
	if errors.Is(why, kgo.ErrMaxDecompress) {
		why = fmt.Errorf("it unpacks to over %d bytes", MaxBatch)
	}
	p.out.Messages = append(p.out.Messages, topic.Message{
		Offset: first, Timestamp: timestamp,
		Refused: fmt.Sprintf("the batch of offsets %d to %d cannot be read, and is still in the topic: %v", first, last, why),
	})
}

// addLegacy leaves the formats from before Kafka 0.11 to franz-go. They have no transactions.
func (p *parser) addLegacy(raw []byte) error {
	parsed, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: p.out.Next},
		&kmsg.FetchResponseTopicPartition{RecordBatches: raw}, p, nil)
	if bomb, ok := errors.AsType[*kgo.ErrDecompressTooLarge](parsed.Err); ok && bomb.NextOffset > p.out.Next {
		p.refuse(p.out.Next, bomb.NextOffset-1, -1, kgo.ErrMaxDecompress)
		next = bomb.NextOffset
	} else if parsed.Err != nil {
		return fmt.Errorf("%w: %w", errDamaged, parsed.Err)
	}
	for _, r := range parsed.Records {
		p.out.Messages = append(p.out.Messages, topic.Message{Offset: r.Offset, Timestamp: feed.At(r.Timestamp), Value: r.Value, Key: r.Key})
	}
	p.out.Next = next
	return nil
}
