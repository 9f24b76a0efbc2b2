package pipelines_test

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
)

// at reads a time in UTC: "10:00:05" on day1, or "29 10:00:05" on another day of its month.
func at(clock string) feed.Time {
	if clock[2] != ' ' {
		clock = "28 " + clock
	}
	t, err := time.Parse(time.DateTime, "2026-03-"+clock)
	if err != nil {
		panic(err)
	}
	return feed.At(t)
}

// event is a message to send.
type event struct {
	frame.Frame
	// raw, unless nil, is sent in place of the frame.
	raw       []byte
	key       []byte
	headers   []kgo.RecordHeader
	partition int32
	// arrived is by default the event time, or the timestamp before it if that is later.
	arrived feed.Time
}

// sale returns a record of source 1.
func sale(seq uint64, clock, amount string) event {
	return event{Frame: frame.Frame{Source: 1, Seq: seq, Time: int64(at(clock))}}.saying(fmt.Sprintf(`{"amount":%s}`, amount))
}

func (e event) saying(payload string) event {
	e.Payload = []byte(payload)
	return e
}

// on moves e to the source that has a partition to itself.
func (e event) on(partition int32) event {
	e.partition, e.Source = partition, uint32(partition)+1
	return e
}

func (e event) arriving(t feed.Time) event {
	e.arrived = t
	return e
}

func (e event) bytes() []byte {
	if e.raw != nil {
		return e.raw
	}
	return e.Append(nil)
}

func (s *scene) send(events ...event) {
	s.t.Helper()
	client := s.client()
	defer client.Close()
	s.sendBy(client, events...)
}

// sendBy writes one batch to each partition, as a rule.
func (s *scene) sendBy(client *kgo.Client, events ...event) {
	s.t.Helper()
	var records []*kgo.Record
	for _, e := range events {
		arrived := cmp.Or(e.arrived, max(s.clock, feed.Time(e.Time)))
		records, s.clock = append(records, &kgo.Record{Partition: e.partition, Timestamp: arrived.UTC(), Value: e.bytes(), Key: e.key, Headers: e.headers}), max(s.clock, arrived)
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	require.NoError(s.t, client.ProduceSync(ctx, records...).FirstErr())
}
