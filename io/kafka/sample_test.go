package kafka_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/kafka"
)

func TestSampleTakesBothEndsOfEachPartition(t *testing.T) {
	client, err := kafka.Dial(kafka.Config{Brokers: rig.Brokers(t)})
	require.NoError(t, err)
	defer client.Close()
	ctx, name := t.Context(), rig.Name()
	_, err = client.Sample(ctx, name, 10)
	require.ErrorIs(t, err, kafka.ErrNoTopic)
	_, err = client.Ensure(ctx, name, 3)
	require.NoError(t, err)
	_, err = client.Sample(ctx, name, 10)
	require.ErrorContains(t, err, "is empty")

	messages := []kafka.Message{{Partition: 2, Value: []byte("x")}}
	for range 100 {
		messages = append(messages, kafka.Message{Value: []byte("x")})
	}
	require.NoError(t, client.Write(ctx, name, messages))
	s, err := client.Sample(ctx, name, 6)
	require.NoError(t, err)
	offsets := map[int32][]int64{}
	for _, m := range s.Messages {
		offsets[m.Partition] = append(offsets[m.Partition], m.Offset)
	}
	assert.Equal(t, map[int32][]int64{0: {0, 1, 2, 98, 99}, 2: {0}}, offsets)
	assert.False(t, s.Whole)

	s, err = client.Sample(ctx, name, 1000)
	require.NoError(t, err)
	assert.Len(t, s.Messages, 101)
	assert.True(t, s.Whole)
}
