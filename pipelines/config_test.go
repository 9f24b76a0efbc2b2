package pipelines_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
)

const day = 24 * time.Hour

const fullConfig = `
kafka:
  brokers: [127.0.0.1:9092, "[::1]:9093"]
  tls: {ca: ca.pem, cert: /etc/c.pem, key: c.key, server_name: broker}
  sasl: {mechanism: plain, username: me, password: file:password}
store: env:STORE
feeds:
  orders: &orders
    topic: orders.v2
    fingerprint: crc32c
    timezone: Europe/Berlin
    window: 1h30m
    out_of_orderness: 0
    allowed_lateness: 2d
    idle_after: 500ms
    max_future: 1s
    min_time: 2020
    max_frame: 16MiB
    max_dead_letters: 2.5%
    tolerance: 0
    restarts: allow
    shards: 4
    group_by: [source, user.country, 7]
    measures:
      revenue: {sum: amount}
      least: {min: amount}
    retain: {totals: 7d}
  copy:
    <<: *orders
    shards: 2
`

func parse(t *testing.T, text string) *pipelines.Config {
	t.Helper()
	c, err := pipelines.Parse([]byte(text), "/project")
	require.NoError(t, err)
	return c
}

func TestLeastConfigHasTheDocumentedDefaults(t *testing.T) {
	want := &pipelines.Config{
		Kafka: kafka.Config{Brokers: []string{"127.0.0.1:9092"}},
		Store: "sqlite:/project/plumbline.db",
		Feeds: []pipelines.Feed{{
			Feed: feed.Feed{
				Name: "orders", Topic: "orders", Shards: 1,
				Definition: feed.Definition{Timezone: "UTC", Window: time.Minute, Fingerprint: frame.SHA256},
				Checks:     feed.Checks{MaxFrame: 1 << 20, MaxFuture: 5 * time.Minute, MinTime: 946684800000},
				Lateness:   feed.Lateness{OutOfOrderness: 5 * time.Second, AllowedLateness: 10 * time.Minute, IdleAfter: 2 * time.Minute},
			},
			Limits: lambda.Limits{MaxDeadLetters: 0.01},
			Retain: pipelines.Retain{Detail: 35 * day, Totals: 800 * day},
		}},
	}
	for _, text := range []string{"feeds: {orders: {}}", "feeds:\n  orders:\n", "\uFEFF---\r\nfeeds:\r\n  orders:\r\n    tolerance: none\r\n"} {
		assert.Equal(t, want, parse(t, text), text)
	}
}

func TestEverySettingIsRead(t *testing.T) {
	orders := pipelines.Feed{
		Feed: feed.Feed{
			Name: "orders", Topic: "orders.v2", Shards: 4,
			Definition: feed.Definition{
				Timezone: "Europe/Berlin", Window: 90 * time.Minute, Fingerprint: frame.CRC32C, Restarts: true,
				GroupBy:  []string{"source", "user.country", "7"},
				Measures: []feed.Measure{{Name: "least", Op: feed.Min, Field: "amount"}, {Name: "revenue", Op: feed.Sum, Field: "amount"}},
			},
			Checks:   feed.Checks{MaxFrame: 16 << 20, MaxFuture: time.Second, MinTime: feed.At(time.Date(2019, 12, 31, 23, 0, 0, 0, time.UTC))},
			Lateness: feed.Lateness{AllowedLateness: 2 * day, IdleAfter: 500 * time.Millisecond},
		},
		Limits: lambda.Limits{MaxDeadLetters: 0.025, Tolerance: new(0.0)},
		Retain: pipelines.Retain{Detail: 7 * day, Totals: 7 * day},
	}
	merged := orders
	merged.Name, merged.Shards = "copy", 2
	assert.Equal(t, &pipelines.Config{
		Kafka: kafka.Config{
			Brokers: []string{"127.0.0.1:9092", "[::1]:9093"},
			TLS:     &kafka.TLS{CA: "/project/ca.pem", Cert: "/etc/c.pem", Key: "/project/c.key", ServerName: "broker"},
			SASL:    &kafka.SASL{Mechanism: "plain", Username: "me", Password: "file:/project/password"},
		},
		Store: "env:STORE",
		Feeds: []pipelines.Feed{merged, orders},
	}, parse(t, fullConfig))
}

func TestColonsInAFlowMapArePartOfTheValue(t *testing.T) {
	c := parse(t, "kafka: {brokers: [127.0.0.1:9092], sasl: {password: env:X}}\nfeeds: {a: {}}")
	assert.Equal(t, kafka.Config{Brokers: []string{"127.0.0.1:9092"}, SASL: &kafka.SASL{Password: "env:X"}}, c.Kafka)
}

// badConfigs reads pairs of a config and its error, with "=> " before the error.
func badConfigs(t testing.TB) map[string]string {
	text, err := os.ReadFile("testdata/bad_configs.txt")
	require.NoError(t, err)
	cases := map[string]string{}
	for pair := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		config, message, ok := strings.Cut(pair, "\n=> ")
		require.True(t, ok, pair)
		cases[config] = message
	}
	return cases
}

func TestBadConfigGetsOneClearLine(t *testing.T) {
	for config, message := range badConfigs(t) {
		_, err := pipelines.Parse([]byte(config), "")
		assert.EqualError(t, err, message, config)
	}
}

func TestLoadNamesTheFileAndTakesPathsFromItsFolder(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "plumbline.yaml")
	load := func(text string) (*pipelines.Config, error) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return pipelines.Load(path)
	}
	_, err := pipelines.Load(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, "plumbline init")
	_, err = load("\nfeed: {}")
	require.EqualError(t, err, path+`, line 2: unknown key "feed"; the nearest is feeds`)
	_, err = load(strings.Repeat("#", 1<<20+1))
	require.EqualError(t, err, path+": a config takes at most 1048576 bytes")

	c, err := load("store: sqlite:data/a.db\nfeeds: {b: {}, a: {}}")
	require.NoError(t, err)
	assert.EqualValues(t, "sqlite:"+filepath.Join(dir, "data", "a.db"), c.Store)
	picked, err := c.Select([]string{"b", "b"})
	require.NoError(t, err)
	assert.Equal(t, c.Feeds[1:], picked)
	_, err = c.Select([]string{"c"})
	require.EqualError(t, err, `there is no feed "c"; the config has a, b`)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(fullConfig))
	for config := range badConfigs(f) {
		f.Add([]byte(config))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := pipelines.Parse(text, "/project")
		if err != nil {
			require.NotRegexp(t, `[\r\n]`, err.Error())
			return
		}
		require.NotEmpty(t, c.Feeds)
		for _, parsed := range c.Feeds {
			calendar, err := parsed.Calendar()
			require.NoError(t, err)
			w, _ := calendar.Window(at("10:00:00"))
			require.True(t, w.Holds(at("10:00:00")))
			require.LessOrEqual(t, parsed.Retain.Detail, parsed.Retain.Totals)
		}
	})
}
