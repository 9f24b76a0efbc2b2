package interop

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
)

func TestAnotherClientsFormatsGiveTheSameTotals(t *testing.T) {
	if os.Getenv(rig.KafkaEnv) == "" {
		t.Skip(rig.KafkaEnv + " is not set")
	}
	const (
		unframed = "framing: none, fields: {source: device, seq: n, time: ts}, "
		avsc     = "$CLIENTS/v1/sale.avsc, $CLIENTS/v2/sale.avsc"
		proto    = "$CLIENTS/v1/sale.proto, $CLIENTS/v2/sale.proto"
	)
	feeds := map[string]string{
		"frames":         "topic: $TOPIC-frames",
		"json":           unframed + "topic: $TOPIC-json",
		"avro":           unframed + "topic: $TOPIC-avro, format: avro",
		"avro_files":     unframed + "topic: $TOPIC-avro, format: avro, schema: [" + avsc + "]",
		"protobuf":       unframed + "topic: $TOPIC-protobuf, format: protobuf",
		"protobuf_files": unframed + "topic: $TOPIC-protobuf, format: protobuf, message: Sale, schema: [" + proto + "]",
		"mixed":          unframed + "topic: $TOPIC-mixed, format: auto",
		"mixed_files":    unframed + "topic: $TOPIC-mixed, format: auto, message: Sale, schema: [" + avsc + ", " + proto + "]",
	}
	config := "feeds:\n"
	for name, keys := range feeds {
		config += fmt.Sprintf("  %s: {%s, group_by: [customer.region], measures: {revenue: {sum: price * qty}, discounts: {sum: discount}, cheapest: {min: price}}}\n", name, keys)
	}
	s := newSession(t, config)
	want := decode[struct {
		Accepted, Duplicates int
		Regions              map[string]map[string]decimal.Decimal
	}](s, exec.CommandContext(t.Context(), filepath.Join(s.clients, "run"), s.broker, s.registry.URL, s.topic))[0]
	require.Positive(t, want.Duplicates)

	for _, job := range [][]string{{"stream", "--until-caught-up"}, {"backfill", "--from", day}} {
		counts := s.run(job...)
		require.Len(t, counts, len(feeds))
		for _, got := range counts {
			assert.Equal(t, []int{want.Accepted, want.Duplicates}, []int{got.Accepted, got.Duplicates}, "%s of %s", job[0], got.Feed)
		}
	}
	require.Empty(t, s.run("dlq", "list", "--limit", "3"))
	for _, layer := range []string{"stream", "batch"} {
		windows := s.run("windows", "--layer", layer, "--by", "day")
		require.Len(t, windows, len(feeds)*len(want.Regions))
		for _, w := range windows {
			got, totals := maps.Clone(w.Measures), want.Regions[w.Group["customer.region"]]
			got["count"] = decimal.NewFromInt(int64(w.Count))
			assert.True(t, maps.EqualFunc(totals, got, decimal.Decimal.Equal), "the %s of %s has %v, and not %v", layer, w.Feed, got, totals)
		}
	}
	reports := s.run("reconcile", "--from", day)
	require.Len(t, reports, len(feeds))
	for _, report := range reports {
		assert.Equal(t, "match", report.Status, report.Feed)
	}
}
