package decode

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	minute feed.Time = 60_000
	noon   feed.Time = 1772366400000 // on 1 March 2026
)

func orders() feed.Feed {
	f := feed.New("orders")
	f.MaxFrame, f.Measures = 100, []feed.Measure{{Name: "revenue", Op: feed.Sum, Field: "amount"}}
	return f
}

func event(at feed.Time, payload string) []byte {
	return (&frame.Frame{Source: 7, Seq: 1, Time: int64(at), Payload: []byte(payload)}).Append(nil)
}

func forged(at feed.Time, payload string) []byte {
	return (&frame.Frame{Source: 7, Time: int64(at), Algorithm: frame.CRC32C, Claim: []byte("fake"), Payload: []byte(payload)}).Append(nil)
}

// atNoon is a fetch of messages that arrived at noon, from offset 0 of partition 3.
func atNoon(values ...[]byte) *topic.Fetch {
	in := &topic.Fetch{Extent: topic.Extent{Partition: 3}, Watermark: feed.Earliest}
	for i, value := range values {
		in.Messages = append(in.Messages, topic.Message{Offset: int64(i), Timestamp: noon, Value: value})
	}
	return in
}

type tested struct {
	*Decoder
	t testing.TB
}

func decoder(t testing.TB, f feed.Feed) tested {
	d, err := New(f, worker.Brief)
	require.NoError(t, err)
	return tested{d, t}
}

func (d tested) Fetch(in *topic.Fetch, now feed.Time) block.Fetch {
	out, err := d.Decoder.Fetch(context.Background(), in, now)
	if err != nil {
		d.t.Fatal(err)
	}
	return out
}

// Each frame also has every fault of those below it that it can have.
func TestFirstCheckThatFailsGivesTheReason(t *testing.T) {
	const ahead = noon + 5*minute + 1
	large, y2k := strings.Repeat("x", 100), orders().MinTime
	for name, c := range map[string]struct {
		value  []byte
		reason block.Reason
		detail string
		at     feed.Time
	}{
		"empty":               {[]byte{}, block.Malformed, "empty", noon},
		"JSON":                {[]byte(`{}`), block.Malformed, "plain JSON", noon},
		"4GB":                 {slices.Replace(event(1, ""), 7, 8, 0xFF), block.Oversize, "16MiB", noon},
		"CRC":                 {slices.Replace(forged(ahead, large), 60, 61, 0), block.CRC, "CRC", noon},
		"oversize":            {forged(ahead, large), block.Oversize, "149 bytes, and max_frame is 100", noon},
		"oversize, by a byte": {event(noon-minute, large[:62]), block.Oversize, "101 bytes", noon - minute},
		"fingerprint":         {forged(ahead, "x"), block.Fingerprint, "crc32c", noon},
		"future":              {event(ahead, "x"), block.Future, "over 5m0s past", noon},
		"end of time":         {event(math.MaxInt64, "x"), block.Future, "past", noon},
		"too old":             {event(y2k-1, "x"), block.TooOld, "1999-12-31T23:59:59.999Z", noon},
		"start of time":       {event(math.MinInt64, "x"), block.TooOld, "min_time", noon},
		"payload":             {event(y2k, large[:61]), block.Payload, "not a JSON object", y2k},
		"payload, and ahead":  {event(ahead-1, `{"amount":"x"}`), block.Payload, "amount", ahead - 1},
		"late":                {event(y2k, "{}"), block.Late, "", y2k},
	} {
		in := atNoon(slices.Clone(c.value))
		in.Watermark = noon - 10*minute
		out := decoder(t, orders()).Fetch(in, noon+60*minute)
		clear(in.Messages[0].Value) // it was only lent
		require.Len(t, out.Block.Asides, 1, name)
		a := out.Block.Asides[0]
		assert.Equal(t, []any{c.reason, c.at, noon, c.value}, []any{a.Reason, a.At, a.Arrived, a.Frame}, name)
		assert.Contains(t, a.Detail, c.detail, name)
		assert.Empty(t, out.Block.Records, name)
		assert.Equal(t, in.Watermark, out.Watermark, name)
		assert.Equal(t, []topic.Span{{Quarter: c.at.Floor(topic.Quarter), Partition: 3}}, out.Spans, name)
	}
}

func TestWatermarkFollowsTheEarlierOfEventAndArrival(t *testing.T) {
	for at, want := range map[feed.Time]feed.Time{noon - minute: noon - minute - 5000, noon + 5*minute: noon - 5000} {
		out := decoder(t, orders()).Fetch(atNoon(event(at, "{}"), event(noon-2*minute, "{}")), noon+60*minute)
		assert.Equal(t, want, out.Watermark)
		assert.Len(t, out.Block.Records, 2)
	}
}

func TestRecordIsLateFromTheMillisecondThatItsWindowCloses(t *testing.T) {
	const end = noon - 30*minute
	const closes = end + 10*minute + 5000
	in := atNoon(event(closes-1, "{}"), event(end-minute, "{}"), event(closes, "{}"), event(end, "{}"), event(end-1, "{}"))
	late := decoder(t, orders()).Fetch(in, noon).Block.Asides
	require.Len(t, late, 1)
	assert.EqualValues(t, 4, late[0].Offset)
	assert.Empty(t, decoder(t, orders().Batch()).Fetch(in, noon).Block.Asides)
}

func TestArrivalIsCappedAtNow(t *testing.T) {
	for _, timestamp := range []feed.Time{-1, noon + 1000*minute} {
		in := atNoon(event(noon+999*minute, "{}"))
		in.Messages[0].Timestamp = timestamp
		out := decoder(t, orders()).Fetch(in, noon)
		assert.Equal(t, []feed.Time{noon, noon, noon}, []feed.Time{out.Oldest, out.Newest, out.Block.Asides[0].Arrived})
		assert.Equal(t, block.Future, out.Block.Asides[0].Reason)
	}
}

func TestFramesAndDamageShareTheIndexesOfAMessage(t *testing.T) {
	in := atNoon(nil, slices.Concat(event(noon, `{"amount":1}`), []byte("junk"), event(noon, `{}`)), nil)
	in.Messages[2].Refused = "too large"
	b := decoder(t, orders()).Fetch(in, noon).Block
	require.Equal(t, []int{2, 2}, []int{len(b.Records), len(b.Asides)}, "a tombstone holds no frame")
	position := func(offset int64, index int32) topic.Position {
		return topic.Position{Partition: 3, Offset: offset, Index: index}
	}
	assert.Equal(t, []topic.Position{position(1, 0), position(1, 1), position(1, 2), position(2, 0)},
		[]topic.Position{b.Records[0].Position(), b.Asides[0].Position, b.Records[1].Position(), b.Asides[1].Position})
	assert.Equal(t, block.Values{decimal.New(1), {}}, b.Values)
	assert.NotNil(t, b.Asides[1].Frame, "or its bytes would be fetched again")
}

func TestRedoPassesOnlyWhatTheRewindKept(t *testing.T) {
	in := atNoon(event(noon-1, "{}"), event(noon-1, "x"), event(noon, "{}"), event(noon-1, "{}"))
	in.Redo = topic.Redo{Offset: 3, Since: noon}
	b := decoder(t, orders()).Fetch(in, noon).Block
	require.Len(t, b.Records, 2)
	assert.EqualValues(t, 2, b.Records[0].Offset)
	assert.Empty(t, b.Asides)
}

// The sources share slots of the cache of senders, and the eras differ in all that a decoder reads.
func TestCachesMixUpNoSenderGroupOrEra(t *testing.T) {
	f := orders()
	f.GroupBy = []string{"amount"}
	f.Earlier = []feed.Era{{Until: noon, Definition: feed.Definition{Window: time.Minute, Fingerprint: frame.CRC32C, GroupBy: []string{feed.BySource}}}}
	d, random := decoder(t, f), rand.New(rand.NewPCG(1, 1))
	for range 20 {
		var values [][]byte
		var want, got []string
		for i := range 30 {
			sent := frame.Frame{
				Source: random.Uint32N(3) * uint32(len(d.senders.recent)), Epoch: random.Uint32N(2), Seq: random.Uint64(),
				Time: int64(noon) - random.Int64N(2), Payload: fmt.Appendf(nil, `{"amount":%d}`, i),
			}
			group, algorithm := fmt.Sprintf(`{"amount":"%d"}`, i), frame.SHA256
			if sent.Time < int64(noon) {
				group, algorithm = fmt.Sprintf(`{"source":"%d"}`, sent.Source), frame.CRC32C
			}
			values = append(values, sent.Append(nil))
			want = append(want, fmt.Sprintf("{{%d %d} %d} %s %d", sent.Source, sent.Epoch, sent.Seq, group, frame.Short(algorithm.Append(nil, sent.Payload))))
		}
		b := d.Fetch(atNoon(values...), noon).Block
		for _, r := range b.Records {
			got = append(got, fmt.Sprintf("%v %s %d", b.Identity(&r), b.Groups[r.Group], r.Fingerprint))
		}
		require.Equal(t, want, got)
	}
}

func FuzzEveryFrameIsAccountedFor(f *testing.F) {
	f.Add([]byte("junk"), `{"amount":1}`, int64(noon), int64(noon))
	f.Add(forged(noon, ""), `{`, int64(math.MinInt64), int64(math.MaxInt64))
	d := decoder(f, orders())
	f.Fuzz(func(t *testing.T, before []byte, payload string, at, timestamp int64) {
		in := atNoon(slices.Concat(before, event(feed.Time(at), payload)))
		in.Messages[0].Timestamp = feed.Time(timestamp)
		var s frame.Scanner
		frames := 0
		for s.Reset(in.Messages[0].Value); s.Scan(); {
			frames++
		}
		out := d.Fetch(in, noon)
		require.Equal(t, frames, len(out.Block.Records)+len(out.Block.Asides))
		require.Len(t, out.Block.Values, len(out.Block.Records))
		require.Less(t, out.Watermark, noon)
		for _, a := range out.Block.Asides {
			require.True(t, 0 <= a.At && a.At <= noon+5*minute, "a dead letter belongs to no absurd day")
		}
	})
}
