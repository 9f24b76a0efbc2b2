package codec

import (
	"math"
	"reflect"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/totals"
)

func roundTrip[T any](t *testing.T, element T) T {
	data, err := encode(element)
	require.NoError(t, err)
	back, err := decode(reflect.TypeFor[T](), data)
	require.NoError(t, err)
	return back.(T)
}

var (
	aside = block.Aside{
		Reason: block.Payload, Detail: "not UTF-8: \xff", Position: topic.Position{Partition: 1, Offset: 2, Index: 3}, Arrived: 4, At: 5,
		Identity: coverage.Identity{Sender: coverage.Sender{Source: "6", Epoch: 7}, Seq: math.MaxUint64}, Time: math.MinInt64, Frame: []byte{},
	}
	poll = &block.Poll{Tick: topic.Tick{Number: 1, Now: 2, Outage: 3, Commit: 4}, Fetches: []block.Fetch{{}, {
		Extent: topic.Extent{Partition: 1, Next: 2, End: 3}, Watermark: feed.Earliest, Spans: []topic.Span{{Last: 1}},
		Block: &block.Block{
			Senders: block.Senders{aside.Sender}, Groups: []string{"{}"}, Records: block.Records{{Seq: 1}},
			Values: block.Values{{}, decimal.New(1)}, Width: 2, Asides: []block.Aside{aside},
		},
	}}}
	commit = &ledger.Commit{
		Asides:  []block.Aside{aside, {}}, // bytes that are empty are not bytes to fetch again
		History: &coverage.Packed{},       // an empty history replaces the stored one
		Journal: []ledger.Entry{{Pages: []byte{1}, Marks: []byte{2}}},
		Shares: []totals.Share{{Closing: true, Totals: totals.Totals{"{}": {
			Count: 1, Checksum: math.MaxUint64, Measures: []totals.Measure{{Name: "a", Op: feed.Min}, {N: 1, Value: decimal.New(2)}},
		}}}},
	}
)

func TestElementsComeBackWhole(t *testing.T) {
	assert.Equal(t, poll, roundTrip(t, poll))
	assert.Equal(t, commit, roundTrip(t, commit))
	tombstoneAndEmpty := &topic.Poll{Fetches: []topic.Fetch{{Messages: []topic.Message{{}, {Value: []byte{}}}}}}
	assert.Equal(t, tombstoneAndEmpty, roundTrip(t, tombstoneAndEmpty))
}

func TestMoreGroupsThanCBORTakesByDefault(t *testing.T) {
	const n = 1<<17 + 1
	groups := totals.Totals{}
	for i := range n {
		groups.Of(strconv.Itoa(i))
	}
	assert.Len(t, roundTrip(t, groups), n)
	assert.Len(t, roundTrip(t, groups.Groups()), n)
}

func FuzzDecode(f *testing.F) {
	elements := []any{poll, commit, &topic.Poll{}, &totals.Accumulator{}}
	for _, element := range elements {
		data, err := encode(element)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, kind := range elements {
			if element, err := decode(reflect.TypeOf(kind), data); err == nil {
				again, err := encode(element)
				require.NoError(t, err)
				_, err = decode(reflect.TypeOf(kind), again)
				require.NoError(t, err)
			}
		}
	})
}
