package kafka_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
)

func TestCompressedBatches(t *testing.T) {
	eachBroker(t, nil, func(s *site) {
		for i, codec := range []kgo.CompressionCodec{kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
			batch := records(uint64(100*i+1), uint64(100*i+100))
			s.produce(s.client(kgo.ProducerBatchCompression(codec), kgo.ProducerLinger(time.Second)), batch...)
			require.EqualValues(s, i+1, batch[0].Attrs.CompressionType())
		}
		s.counts(block.Counts{Accepted: 400})
		s.agrees()
	})
}

// The fake ignores the setting.
func TestLogAppendTime(t *testing.T) {
	s := withTopic(t, map[string]*string{"message.timestamp.type": new("LogAppendTime")}, apache(t))
	batch := records(1, 50)
	for _, r := range batch {
		r.Timestamp = noon.AddDate(-1, 0, 0) // as an arrival time, it would put every event in the future
	}
	s.produce(s.client(), batch...)
	s.counts(block.Counts{Accepted: 50})
	s.agrees()
}

func TestCompactedTopic(t *testing.T) {
	settings := map[string]*string{"cleanup.policy": new("compact"), "segment.ms": new("1000"), "min.cleanable.dirty.ratio": new("0")}
	eachBroker(t, settings, func(s *site) {
		client := s.client(kgo.ProducerLinger(time.Second))
		tombstones := func(of ...[]*kgo.Record) {
			batch := slices.Concat(of...)
			for _, r := range batch {
				r.Value, r.Timestamp = nil, noon.Add(time.Minute)
			}
			s.produce(client, batch...)
		}
		for first := uint64(1); first <= 40; first += 10 {
			s.produce(client, records(first, first+9)...)
		}
		tombstones(records(4, 5), records(11, 22), records(38, 40)) // a batch's middle, a whole one, a head and a tail
		s.produce(client, records(100, 100)...)
		s.produce(client, records(200, 200)...) // the newest segment is never compacted
		tombstones(records(999, 999))           // the log ends in one
		const left = 40 - 17 + 2
		s.await(func() bool {
			frames := 0
			for _, m := range s.messages() {
				frames += min(1, len(m.Value))
			}
			return frames == left
		})
		s.counts(block.Counts{Accepted: left})
		s.agrees()
	})
}

// begin writes records in a transaction, and returns the way to end it.
func (s *site) begin(id string, records []*kgo.Record, options ...kgo.Opt) (end func(kgo.TransactionEndTry)) {
	client := s.client(append(options, kgo.TransactionalID(s.feed.Topic+id), kgo.TransactionTimeout(patience))...)
	require.NoError(s, client.BeginTransaction())
	s.produce(client, records...)
	return func(how kgo.TransactionEndTry) { require.NoError(s, client.EndTransaction(s.Context(), how)) }
}

// settled waits for the markers of the transactions that have ended, which a broker writes in its own time.
func (s *site) settled() {
	s.await(func() bool {
		log, err := s.Kafka.Log(s.Context(), s.feed.Topic)
		return err == nil && log.Partitions[0].Stable == log.Partitions[0].End
	})
}

func TestAbortedTransactions(t *testing.T) {
	eachBroker(t, nil, func(s *site) {
		// An attempt's first reply holds one batch, so it ends inside this transaction.
		endFirst := s.begin("a", records(1, 300), kgo.ProducerBatchMaxBytes(4096))
		endSecond := s.begin("b", records(301, 320))
		s.produce(s.client(), records(321, 325)...)
		endFirst(kgo.TryAbort)
		endSecond(kgo.TryCommit)
		s.begin("a", records(326, 330))(kgo.TryCommit) // the producer that aborted
		s.begin("a", records(331, 340))(kgo.TryAbort)  // the log ends in a marker
		s.settled()
		s.counts(block.Counts{Accepted: 30})
		s.agrees()
	})
}

func TestOpenTransaction(t *testing.T) {
	eachBroker(t, nil, func(s *site) {
		s.produce(s.client(), records(1, 10)...)
		end := s.begin("a", records(11, 15))
		s.produce(s.client(), records(16, 17)...)
		require.Equal(s, block.Counts{Accepted: 10}, s.stream())
		day := s.backfill()
		require.Equal(s, pipelines.Failed, day.Outcome)
		require.Contains(s, day.Note, "a transaction is open on partition 0 at offset 10")

		end(kgo.TryCommit)
		s.settled()
		require.Equal(s, block.Counts{Accepted: 7}, s.stream())
		require.Equal(s, block.Counts{Accepted: 17}, s.backfill().Counts)
		s.agrees()
	})
}

func TestCompressionBomb(t *testing.T) {
	eachBroker(t, nil, func(s *site) {
		bomb := func() []*kgo.Record {
			return []*kgo.Record{{Value: make([]byte, kafka.MaxBatch+1), Timestamp: noon.Add(time.Minute)}}
		}
		options := []kgo.Opt{kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(kafka.MaxBatch + 1<<20)}
		s.produce(s.client(), records(1, 10)...)
		s.produce(s.client(options...), bomb()...)
		s.begin("a", bomb(), options...)(kgo.TryAbort) // an aborted one is nothing at all
		s.produce(s.client(), records(11, 20)...)
		s.settled()
		s.counts(block.Counts{Accepted: 20, DeadLetters: 1})

		require.NoError(s, s.Store.View(s.Context(), s.feed.Name, func(tx *store.Tx) error {
			return tx.Asides(lambda.AsideFilter{In: feed.Always}, func(a block.Aside) error {
				require.Equal(s, block.Oversize, a.Reason)
				require.Equal(s, feed.At(noon.Add(time.Minute)), a.Arrived)
				require.Contains(s, a.Detail, "offsets 10 to 10 cannot be read, and is still in the topic: it unpacks to over")
				return nil
			})
		}))
	})
}

func TestMessageLargerThanAFetch(t *testing.T) {
	eachBroker(t, map[string]*string{"max.message.bytes": new("20000000")}, func(s *site) {
		const frames = 70000
		large := &kgo.Record{Timestamp: noon}
		for seq := range uint64(frames) {
			f := frame.Frame{Source: 2, Seq: seq, Time: noon.UnixMilli(), Payload: make([]byte, 100)}
			large.Value = f.Append(large.Value)
		}
		require.Greater(s, len(large.Value), kafka.BrokerBytes)
		client := s.client(kgo.ProducerBatchMaxBytes(16<<20), kgo.ProducerBatchCompression(kgo.NoCompression()))
		s.produce(client, records(1, 10)...)
		s.produce(client, large)
		s.produce(client, records(11, 20)...)
		s.counts(block.Counts{Accepted: frames + 20})
	})
}

func TestOffsetsReachTheGroup(t *testing.T) {
	eachBroker(t, nil, func(s *site) {
		s.produce(s.client(), records(1, 42)...)
		admin := kadm.NewClient(s.client())
		s.await(func() bool { // a note is brief, and a broker that has had no group is slow over its first
			s.stream()
			offsets, err := admin.FetchOffsets(s.Context(), pipelines.Group(s.feed.Name))
			return err == nil && offsets[s.feed.Topic][0].At == 42
		})
	})
}
