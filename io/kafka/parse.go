package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// MaxBatch is the most that one compressed batch may unpack to. A larger one becomes a single dead letter.
const MaxBatch = 64 << 20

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

// parser is the scratch space for one partition's part of a reply.
type parser struct {
	kgo.Decompressor
	records  []kgo.Record
	unpacked int
}

var parserPool = sync.Pool{New: func() any { return new(parser) }}

// errEnough leaves the rest of a reply for the next fetch.
var errEnough = errors.New("enough is unpacked")

// Decompress bounds what a whole reply unpacks to, since it may hold thousands of batches.
func (p *parser) Decompress(packed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if p.unpacked > 2*partitionBytes {
		return nil, errEnough
	}
	data, err := p.Decompressor.Decompress(packed, codec)
	p.unpacked += len(data)
	return data, err
}

// GetRecords implements kgo.PoolRecords, so that no record is allocated.
func (p *parser) GetRecords(n int) []kgo.Record {
	if cap(p.records)-len(p.records) < n {
		p.records = make([]kgo.Record, 0, max(n, 2*cap(p.records)))
	}
	start := len(p.records)
	p.records = p.records[:start+n]
	return p.records[start : start+n : start+n]
}

// PutRecords implements kgo.PoolRecords. They all come back at once, after each call to franz-go.
func (*parser) PutRecords([]kgo.Record) {}

// parse checks the batches of one partition, and returns their committed messages from an offset on.
func (c *Client) parse(raw *kmsg.FetchResponseTopicPartition, from int64) (*fetched, error) {
	p, _ := parserPool.Get().(*parser)
	defer parserPool.Put(p)
	p.Decompressor, p.unpacked = c.decompressor, 0
	out, _ := fetchedPool.Get().(*fetched)
	*out = fetched{stable: raw.LastStableOffset, Fetch: topic.Fetch{
		Extent:    topic.Extent{Partition: raw.Partition, Next: from, End: raw.HighWatermark},
		Watermark: feed.Earliest, Messages: out.Messages[:0],
	}}
	err := kerr.ErrorForCode(raw.ErrorCode)
	for part, rest := *raw, raw.RecordBatches; len(rest) > 0 && err == nil; rest = rest[len(part.RecordBatches):] {
		// A batch at a time keeps franz-go's large records in the processor's cache. To follow aborted transactions,
		// it must see them all at once.
		if part.RecordBatches = rest; len(raw.AbortedTransactions) == 0 {
			part.RecordBatches = rest[:batchLength(rest)]
		}
		err = p.parse(&part, &out.Fetch)
	}
	if out.bytes = max(p.unpacked, len(raw.RecordBatches)); errors.Is(err, errEnough) {
		err = nil
	}
	return out, err
}

func (p *parser) parse(raw *kmsg.FetchResponseTopicPartition, out *topic.Fetch) error {
	p.records = p.records[:0]
	options := kgo.ProcessFetchPartitionOpts{Offset: out.Next, IsolationLevel: kgo.ReadCommitted(), Pools: []kgo.Pool{p}}
	parsed, next := kgo.ProcessFetchPartition(options, raw, p, nil)
	for _, r := range parsed.Records {
		out.Messages = append(out.Messages, topic.Message{Offset: r.Offset, Timestamp: feed.At(r.Timestamp), Value: r.Value})
	}
	out.Next = next
	bomb, ok := errors.AsType[*kgo.ErrDecompressTooLarge](parsed.Err)
	if !ok {
		return parsed.Err
	}
	out.Messages = append(out.Messages, topic.Message{
		Offset: max(next, bomb.Offset), Timestamp: timestampOf(raw.RecordBatches, bomb.Offset),
		Refused: fmt.Sprintf("the batch of offsets %d to %d unpacks to over %d bytes; it is still in the topic", bomb.Offset, bomb.NextOffset-1, MaxBatch),
	})
	out.Next = bomb.NextOffset
	return errEnough
}

// batchLength returns the length of the first batch, or of all that is left if that is cut short.
func batchLength(batches []byte) int {
	const lengthAt, lengthEnd = 8, 12 // after the first offset; it counts the bytes that follow it
	if len(batches) < lengthEnd {
		return len(batches)
	}
	return int(min(int64(len(batches)), lengthEnd+int64(binary.BigEndian.Uint32(batches[lengthAt:]))))
}

// timestampOf returns the timestamp of the batch that starts at an offset, or -1.
func timestampOf(batches []byte, offset int64) feed.Time {
	var batch kmsg.RecordBatch
	for ; batch.ReadFrom(batches) == nil; batches = batches[batchLength(batches):] {
		if batch.FirstOffset == offset {
			return feed.Time(batch.MaxTimestamp)
		}
	}
	return -1
}
