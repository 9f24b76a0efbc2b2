package kafka

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// allocated returns the bytes that f allocates. Its caller must not be a parallel test.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func receive(wire []byte) ([]byte, error) {
	e := &exchange{request: kmsg.NewPtrApiVersionsRequest()}
	_, err := e.RawExchange(struct {
		io.Reader
		io.Writer
	}{bytes.NewReader(wire), io.Discard})
	return e.reply, err
}

func TestHugeReplyIsNotAllocated(t *testing.T) {
	for _, size := range []uint32{maxReply + 1, 1 << 31, 1<<32 - 1} {
		var err error
		require.Less(t, allocated(func() { _, err = receive(binary.BigEndian.AppendUint32(nil, size)) }), uint64(1<<20))
		require.ErrorIs(t, err, errNotKafka)
	}
}

func FuzzReply(f *testing.F) {
	keys := slices.Sorted(maps.Keys(newest))
	response := func(pick uint8) kmsg.Response {
		key := keys[int(pick)%len(keys)]
		r := key.Response()
		r.SetVersion(newest[key])
		return r
	}
	for pick := range uint8(len(keys)) {
		f.Add(pick, response(pick).AppendTo(make([]byte, 5)))
	}
	f.Fuzz(func(t *testing.T, pick uint8, sent []byte) {
		reply, err := receive(kbin.AppendBytes(nil, sent))
		require.NoError(t, err)
		require.Equal(t, string(sent), string(reply))
		if first := response(pick); readReply(first, reply) == nil {
			require.NoError(t, response(pick).ReadFrom(first.AppendTo(nil)))
		}
	})
}
