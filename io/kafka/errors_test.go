package kafka

import (
	"io"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"
)

func TestOnlyAnUnbrokenRefusalStands(t *testing.T) {
	var r refusal
	age := func() { r.since = r.since.Add(-refusalWait - time.Second) }
	require.False(t, r.stands(kafkago.SASLAuthenticationFailed))
	age()
	require.True(t, r.stands(kafkago.SASLAuthenticationFailed))

	require.False(t, r.stands(io.EOF))
	require.False(t, r.stands(ErrNoTopic), "a broker that is back from a long outage has its time to learn the topics")
	age()
	require.True(t, r.stands(ErrNoTopic))
	require.False(t, r.stands(nil))
}
