package kafka

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

var codecs = map[string]kgo.CompressionCodec{
	"gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// batchOf returns a batch of three messages from an offset on. Its CRC fits whatever the changes make of it.
func batchOf(t testing.TB, offset int64, changes ...func(*kmsg.RecordBatch)) []byte {
	var b kmsg.RecordBatch
	require.NoError(t, b.ReadFrom(pack([]Message{{Key: []byte("k"), Value: []byte("a")}, {Value: []byte{}}, {Timestamp: 900}}, 1000)))
	b.FirstOffset = offset
	for _, change := range changes {
		change(&b)
	}
	return seal(b.AppendTo(nil))
}

func messagesOf(offset int64) []topic.Message {
	return []topic.Message{
		{Offset: offset, Timestamp: 1000, Key: []byte("k"), Value: []byte("a"), Headers: topic.Headers{0}},
		{Offset: offset + 1, Timestamp: 1000, Value: []byte{}, Headers: topic.Headers{0}},
		{Offset: offset + 2, Timestamp: 900, Headers: topic.Headers{0}},
	}
}

func packedWith(t testing.TB, codec kgo.CompressionCodec) func(*kmsg.RecordBatch) {
	compressor, err := kgo.DefaultCompressor(codec)
	require.NoError(t, err)
	return func(b *kmsg.RecordBatch) {
		packed, kind := compressor.Compress(new(bytes.Buffer), b.Records)
		b.Records, b.Attributes = packed, b.Attributes|int16(kind)
	}
}

func holding(records []byte) func(*kmsg.RecordBatch) {
	return func(b *kmsg.RecordBatch) { b.Records = records }
}

// legacyOf returns a message in the format of Kafka 0.10.
func legacyOf(offset int64) []byte {
	raw := (&kmsg.MessageV1{Offset: offset, Magic: 1, Timestamp: 1000, Value: []byte("old")}).AppendTo(nil)
	binary.BigEndian.PutUint32(raw[lengthAt:], uint32(len(raw)-lengthEnd))
	binary.BigEndian.PutUint32(raw[lengthEnd:], crc32.ChecksumIEEE(raw[magicAt:]))
	return raw
}

func newParse(t testing.TB) func(from int64, batches ...[]byte) (*fetched, error) {
	client, err := Dial(Config{})
	require.NoError(t, err)
	return func(from int64, batches ...[]byte) (*fetched, error) {
		return client.parse(&kmsg.FetchResponseTopicPartition{RecordBatches: slices.Concat(batches...)}, from)
	}
}

func TestReplyStartsAndEndsInsideABatch(t *testing.T) {
	parse, last := newParse(t), batchOf(t, 7)
	for cut := range last {
		out, err := parse(2, legacyOf(0), batchOf(t, 1), legacyOf(4), last[:cut])
		require.NoError(t, err)
		require.Equal(t, append(messagesOf(1)[1:], topic.Message{Offset: 4, Timestamp: 1000, Value: []byte("old")}), out.Messages)
		require.EqualValues(t, 5, out.Next)
	}
}

func TestBrokersTimestampStandsForEveryMessage(t *testing.T) {
	out, err := newParse(t)(0, batchOf(t, 0, func(b *kmsg.RecordBatch) { b.Attributes, b.MaxTimestamp = logAppendTimeBit, 5000 }))
	require.NoError(t, err)
	require.Len(t, out.Messages, 3)
	for _, m := range out.Messages {
		require.EqualValues(t, 5000, m.Timestamp)
	}
}

func TestDamagedBatchIsNeverPassedOver(t *testing.T) {
	parse, damaged := newParse(t), batchOf(t, 3)
	damaged[len(damaged)-1] ^= 1
	out, err := parse(0, batchOf(t, 0), damaged, batchOf(t, 6))
	require.NoError(t, err)
	require.Equal(t, messagesOf(0), out.Messages)
	_, err = parse(out.Next, damaged, batchOf(t, 6))
	require.ErrorContains(t, err, "offset 3: the batch is damaged")
}

func TestUnreadableBatchIsOneDeadLetter(t *testing.T) {
	parse := newParse(t)
	for name, change := range map[string]func(*kmsg.RecordBatch){
		"not gzip":         func(b *kmsg.RecordBatch) { b.Attributes = int16(kgo.CodecGzip) },
		"unknown codec":    func(b *kmsg.RecordBatch) { b.Attributes = 7 },
		"record cut short": func(b *kmsg.RecordBatch) { b.Records = b.Records[:len(b.Records)-1] },
		"too few records":  func(b *kmsg.RecordBatch) { b.NumRecords++ },
		"too many records": func(b *kmsg.RecordBatch) { b.NumRecords-- },
		"2 GB record":      holding(binary.AppendVarint(nil, 1<<31-1)),
		"4 GB of snappy": func(b *kmsg.RecordBatch) {
			b.Attributes, b.Records = int16(kgo.CodecSnappy), binary.AppendUvarint(nil, 1<<32-1)
		},
		"millions of empty records": func(b *kmsg.RecordBatch) {
			b.NumRecords, b.Records = maxRecords+1, bytes.Repeat([]byte{12, 0, 0, 0, 1, 1, 0}, maxRecords+1)
			packedWith(t, kgo.ZstdCompression())(b)
		},
	} {
		batches := slices.Concat(batchOf(t, 0), batchOf(t, 3, change))
		var out *fetched
		var err error
		require.Less(t, allocated(func() { out, err = parse(0, batches) }), uint64(1<<20), name)
		require.NoError(t, err, name)
		require.Len(t, out.Messages, 4, name)
		require.Contains(t, out.Messages[3].Refused, "offsets 3 to 5 cannot be read", name)
		require.EqualValues(t, 6, out.Next, name)
	}
}

func TestBombIsUnpackedNoFurtherThanTheLimit(t *testing.T) {
	parse, zeros := newParse(t), make([]byte, MaxBatch+1)
	for name, codec := range codecs {
		bomb := batchOf(t, 0, holding(zeros), packedWith(t, codec), func(b *kmsg.RecordBatch) {
			if name != "snappy" { // the others' streams can be joined, here to 4 GB
				b.Records = bytes.Repeat(b.Records, 64)
			}
		})
		var out *fetched
		var err error
		require.Less(t, allocated(func() { out, err = parse(0, bomb) }), uint64(6*MaxBatch), name) // a buffer doubles
		require.NoError(t, err, name)
		require.Len(t, out.Messages, 1, name)
		require.Contains(t, out.Messages[0].Refused, "unpacks to over", name)
	}
}

func TestManySmallBombsTakeManyFetches(t *testing.T) {
	var batches [][]byte
	records := pack([]Message{{Value: make([]byte, partitionBytes)}}, 1000)
	for offset := range int64(10) {
		batches = append(batches, batchOf(t, offset, func(b *kmsg.RecordBatch) {
			require.NoError(t, b.ReadFrom(records))
			b.FirstOffset = offset
		}, packedWith(t, kgo.ZstdCompression())))
	}
	out, err := newParse(t)(0, batches...)
	require.NoError(t, err)
	require.Len(t, out.Messages, 2)
	require.EqualValues(t, 2, out.Next)
}

// Each input is parsed as it is, and again with a CRC that fits, so that the fuzzer gets past the check.
func FuzzBatches(f *testing.F) {
	f.Add(slices.Concat(batchOf(f, 0), legacyOf(3), batchOf(f, 4)), uint8(1))
	f.Add(batchOf(f, 9, func(b *kmsg.RecordBatch) { b.LastOffsetDelta = -2 }), uint8(0))
	for _, codec := range codecs {
		f.Add(batchOf(f, 0, packedWith(f, codec)), uint8(0))
	}
	parse := newParse(f)
	f.Fuzz(func(t *testing.T, batches []byte, from uint8) {
		check := func(batches []byte) []topic.Message {
			out, err := parse(int64(from), batches)
			if err != nil {
				return nil
			}
			next := int64(from)
			for _, m := range out.Messages {
				require.GreaterOrEqual(t, m.Offset, next)
				next = m.Offset + 1
			}
			require.GreaterOrEqual(t, out.Next, next)
			return out.Messages
		}
		check(batches)
		// franz-go gives a meaning of its own to an attribute that Kafka does not use.
		if len(batches) < crcEnd+2 || batches[magicAt] != batchMagic || batches[crcEnd+1]&0x80 != 0 {
			return
		}
		sealed := seal(slices.Clone(batches))
		if got := check(sealed); len(got) > 0 && got[0].Refused == "" {
			// franz-go reads headers too, so it may stop sooner.
			parsed, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: int64(from)},
				&kmsg.FetchResponseTopicPartition{RecordBatches: sealed}, kgo.DefaultDecompressor(), nil)
			require.LessOrEqual(t, len(parsed.Records), len(got))
			for i, r := range parsed.Records {
				require.Equal(t, topic.Message{Offset: r.Offset, Timestamp: feed.Time(r.Timestamp.UnixMilli()), Key: r.Key, Value: r.Value, Headers: got[i].Headers}, got[i])
				var headers []kgo.RecordHeader
				for name, value := range got[i].Headers.All() {
					headers = append(headers, kgo.RecordHeader{Key: string(name), Value: value})
				}
				require.ElementsMatch(t, r.Headers, headers)
			}
		}
	})
}
