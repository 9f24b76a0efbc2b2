package pipelines_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/traffic"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

func TestGeneratedAnswersHoldInEveryFormat(t *testing.T) {
	const mixed = "format: auto, schema: [../bench/order.avsc, ../bench/order.proto], "
	every := []string{"json", "avro", "protobuf", "csv", "envelope", "envelope+snappy", "binary"}
	for name, c := range map[string]struct {
		settings string
		as       []string
	}{
		"by seq":      {mixed + "framing: none, fields: {source: device, seq: n, time: ts}", every},
		"by id":       {"format: auto, framing: none, fields: {id: [event, kafka.headers.id], time: ts}", []string{"json", "avro", "csv", "envelope"}},
		"by position": {"framing: none, fields: {time: ts}", nil},
		"timeless":    {"framing: none, format: avro, fields: {source: kafka.key, seq: n}", nil},
		"framed":      {"format: csv", nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 2, c.settings)
			answers, err := traffic.Send(t.Context(), s.Kafka, s.feed.Feed, 2, traffic.Options{
				Seed: 1, Records: 1000, Sources: 5, Start: at("10:00:00"), Rate: 0.5, Size: 160, As: c.as,
				Faults: traffic.Faults{Duplicates: 0.03, Conflicts: 0.02, Disorder: 0.05, Late: 0.02, Corrupt: 0.02, Dropped: 0.01},
			})
			require.NoError(t, err)
			assert.Equal(t, answers.Counts, s.catchUp())
			total := s.serve(lambda.Stream, feed.Always, lambda.Day)[0].Groups["{}"].Measures[0].Result()
			assert.Equal(t, decimal.New(answers.StreamCents).Div(100).String(), total.String())
		})
	}
}
