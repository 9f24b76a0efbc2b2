package kafka

import (
	"errors"
	"fmt"
	"sync"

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

// errEnough leaves the rest of a reply for the next fetch. franz-go keeps the records before it.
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

// PutRecords implements kgo.PoolRecords. They all come back at once, when parse returns.
func (*parser) PutRecords([]kgo.Record) {}

// parse checks the batches of one partition, and returns their committed messages from an offset on.
func (c *Client) parse(raw *kmsg.FetchResponseTopicPartition, from int64) (*fetched, error) {
	p, _ := parserPool.Get().(*parser)
	defer func() {
		clear(p.records)
		parserPool.Put(p)
	}()
	p.Decompressor, p.records, p.unpacked = c.decompressor, p.records[:0], 0
	options := kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted(), Pools: []kgo.Pool{p}}
	parsed, next := kgo.ProcessFetchPartition(options, raw, p, nil)

	out, _ := fetchedPool.Get().(*fetched)
	messages := out.Messages[:0]
	for _, r := range parsed.Records {
		messages = append(messages, topic.Message{Offset: r.Offset, Timestamp: feed.At(r.Timestamp), Value: r.Value})
	}
	if bomb, ok := errors.AsType[*kgo.ErrDecompressTooLarge](parsed.Err); ok {
		refused := fmt.Sprintf("the batch of offsets %d to %d unpacks to over %d bytes; it is still in the topic", bomb.Offset, bomb.NextOffset-1, MaxBatch)
		messages = append(messages, topic.Message{Offset: max(from, bomb.Offset), Timestamp: timestampOf(raw, bomb.Offset), Refused: refused})
		next = bomb.NextOffset
	} else if parsed.Err != nil && !errors.Is(parsed.Err, errEnough) {
		return nil, parsed.Err
	}
	*out = fetched{
		Fetch: topic.Fetch{
			Extent:    topic.Extent{Partition: raw.Partition, Next: next, End: raw.HighWatermark},
			Watermark: feed.Earliest, Messages: messages,
		},
		stable: raw.LastStableOffset, bytes: max(p.unpacked, len(raw.RecordBatches)),
	}
	return out, nil
}

// timestampOf returns the timestamp of the batch that starts at an offset, or -1.
func timestampOf(raw *kmsg.FetchResponseTopicPartition, offset int64) feed.Time {
	const lengthEnd = 12 // a batch's length counts the bytes after it
	var batch kmsg.RecordBatch
	for rest := raw.RecordBatches; batch.ReadFrom(rest) == nil; rest = rest[lengthEnd+batch.Length:] {
		if batch.FirstOffset == offset {
			return feed.Time(batch.MaxTimestamp)
		}
	}
	return -1
}
