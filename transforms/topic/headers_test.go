package topic

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestHeadersArePackedAsKafkaPacksThem(t *testing.T) {
	h := Headers(nil).With("Trace", []byte("a")).With("empty", nil).With("trace", []byte("b"))
	record := kmsg.Record{Headers: []kmsg.Header{{Key: "Trace", Value: []byte("a")}, {Key: "empty"}, {Key: "trace", Value: []byte("b")}}}
	packed := record.AppendTo(nil)
	assert.Equal(t, packed[len(packed)-len(h):], []byte(h))
	assert.Equal(t, "b", string(h.Get("TRACE")))
	assert.Nil(t, h.Get("other"))
}

func FuzzHeaders(f *testing.F) {
	f.Add([]byte(Headers(nil).With("a", []byte("b"))))
	f.Add([]byte("\xfe\xff\xff\xff\x0f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		size := 0
		for name, value := range Headers(data).All() {
			size += 2 + len(name) + len(value)
		}
		require.LessOrEqual(t, size, len(data))
	})
}
