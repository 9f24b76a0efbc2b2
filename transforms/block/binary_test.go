package block

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kbin"

	"github.com/plumbline/plumbline/transforms/feed"
)

type packer interface{ MarshalBinary() ([]byte, error) }

type unpacker[L any] interface {
	*L
	UnmarshalBinary([]byte) error
}

func pack(t testing.TB, list packer) []byte {
	data, err := list.MarshalBinary()
	require.NoError(t, err)
	return data
}

func requireKeeps[L packer, P unpacker[L]](t *testing.T, list L) {
	var back L
	data := pack(t, list)
	require.NoError(t, P(&back).UnmarshalBinary(data))
	require.Equal(t, fmt.Sprint(list), fmt.Sprint(back))
	if len(data) > 0 {
		require.Error(t, P(&back).UnmarshalBinary(data[:len(data)-1]))
	}
}

func TestListsComeBackWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	edge := func() int64 {
		return []int64{0, 1, -1, math.MinInt64, math.MaxInt64, math.MaxInt32, random.Int64()}[random.IntN(7)]
	}
	for range 300 {
		b := randomBlock(random, random.IntN(40))
		for i := range len(b.Records) / 2 {
			b.Records[i] = Record{
				uint64(edge()), uint64(edge()), feed.Time(edge()), feed.Time(edge()), edge(), int32(edge()), int32(edge()),
				random.Int32N(1000), int32(edge()),
			}
		}
		requireKeeps(t, b.Records)
		requireKeeps(t, b.Values)
		requireKeeps(t, b.Senders)
	}
}

func TestOrderlyRecordsPackSmall(t *testing.T) {
	var records Records
	for i := range 1000 {
		at := feed.Time(1e12 + i)
		records = append(records, Record{Seq: uint64(i%8<<40 + i/8), Sender: int32(i % 8), Time: at, Timestamp: at, Offset: int64(i)})
	}
	assert.Less(t, len(pack(t, records)), 13*len(records))
}

func TestDamagedLengthIsNotAllocated(t *testing.T) {
	for _, n := range []int32{-1, math.MaxInt32} {
		data := append(kbin.AppendVarint(nil, n), make([]byte, 100)...)
		require.Error(t, new(Records).UnmarshalBinary(data))
		require.Error(t, new(Values).UnmarshalBinary(data))
		assert.LessOrEqual(t, len(newLastSeqs(3, n)), 4)
	}
}

func fuzzList[L packer, P unpacker[L]](f *testing.F, seed L) {
	f.Add(pack(f, seed))
	f.Fuzz(func(t *testing.T, data []byte) {
		var list L
		if P(&list).UnmarshalBinary(data) == nil {
			requireKeeps[L, P](t, list)
		}
	})
}

func FuzzRecords(f *testing.F) { fuzzList(f, randomBlock(rand.New(rand.NewPCG(1, 1)), 4).Records) }
func FuzzValues(f *testing.F)  { fuzzList(f, randomBlock(rand.New(rand.NewPCG(1, 1)), 4).Values) }
func FuzzSenders(f *testing.F) { fuzzList(f, randomBlock(rand.New(rand.NewPCG(1, 1)), 4).Senders) }
