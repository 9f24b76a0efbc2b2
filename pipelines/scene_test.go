package pipelines_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them run at once than there are cores.
	_ = flag.Set("test.parallel", "8")
	// Prism spins while it waits for a bundle, and on few threads the spinning keeps that bundle from running.
	runtime.GOMAXPROCS(max(16, runtime.NumCPU()))
	// No result may depend on TZ, so the tests run in a zone that no feed has.
	time.Local = time.FixedZone("Marquesas", -19*1800)
	worker.Log.SetOutput(io.Discard)
	os.Exit(m.Run())
}

const (
	// patience is how long a test waits for what should take a moment.
	patience = 90 * time.Second
	// The days of most tests.
	day1, day2 = "2026-03-28", "2026-03-29"
)

// scene is a project with one feed, on a topic and a store of its own.
type scene struct {
	*pipelines.Project
	t    *testing.T
	feed pipelines.Feed
	// clock is the latest Kafka timestamp sent.
	clock feed.Time
}

// newScene starts a parallel test on SQLite.
func newScene(t *testing.T, partitions int32, settings string) *scene {
	t.Helper()
	t.Parallel()
	return sceneOn(t, rig.Brokers(t), rig.SQLite(t), partitions, settings)
}

func sceneOn(t *testing.T, brokers []string, url secret.Ref, partitions int32, settings string) *scene {
	t.Helper()
	config := &pipelines.Config{Store: url}
	config.Kafka.Brokers = brokers
	project, err := pipelines.Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, project.Close()) })
	s := &scene{Project: project, t: t, feed: pipelines.NewFeed(rig.Name())}
	s.configure(settings)
	s.createTopic(partitions)
	t.Cleanup(s.deleteTopic)
	return s
}

// configure gives the feed some settings, written as in a YAML flow map. Unless they say otherwise it sums `amount`,
// takes any share of dead letters, and has no idle partition.
func (s *scene) configure(settings string) {
	s.t.Helper()
	for key, value := range map[string]string{"measures": "{total: {sum: amount}}", "max_dead_letters": "100%", "idle_after": "36500d"} {
		if !strings.Contains(settings, key+":") {
			settings = key + ": " + value + ", " + settings
		}
	}
	config, err := pipelines.Parse(fmt.Appendf(nil, "feeds: {%s: {%s}}", s.feed.Name, settings), "")
	require.NoError(s.t, err)
	s.feed = config.Feeds[0]
}

func (s *scene) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), "waited in vain for %s", what)
	}
}

func (s *scene) messages() []oracle.Message {
	return oracle.ReadTopic(s.t, s.Config.Kafka.Brokers, s.feed.Topic)
}

func (s *scene) days(dates ...string) (days []feed.Day) {
	for _, date := range dates {
		day, err := s.feed.Day(date)
		require.NoError(s.t, err)
		days = append(days, day)
	}
	return days
}

func (s *scene) backfill(o pipelines.BackfillOptions, dates ...string) []pipelines.DayResult {
	s.t.Helper()
	results, err := s.Backfill(s.t.Context(), s.feed, s.days(dates...), o)
	require.NoError(s.t, err)
	return results
}

// publish recomputes days that must not be current.
func (s *scene) publish(dates ...string) {
	s.t.Helper()
	for _, r := range s.backfill(pipelines.BackfillOptions{}, dates...) {
		require.Equal(s.t, pipelines.Published, r.Outcome, "%s: %s", r.Day.Date, r.Note)
	}
}

// reconcile returns the report of the first day.
func (s *scene) reconcile(dates ...string) *lambda.Report {
	s.t.Helper()
	require.NoError(s.t, s.Reconcile(s.t.Context(), s.feed, s.days(dates...)))
	return s.report(dates[0])
}

// settle takes what has been sent through both layers and the diff, and holds every result to the oracle's. It returns
// the report of the first day.
func (s *scene) settle(dates ...string) *lambda.Report {
	s.t.Helper()
	s.catchUp()
	s.publish(dates...)
	report := s.reconcile(dates...)
	oracle.Check(s.t, s.Project, s.feed, s.days(dates...), s.messages())
	return report
}

func (s *scene) view(read func(*store.Tx) error) {
	s.t.Helper()
	require.NoError(s.t, s.Store.View(s.t.Context(), s.feed.Name, read))
}

// exec changes at least one row of the store, behind the product's back.
func (s *scene) exec(statement string, args ...any) {
	s.t.Helper()
	result, err := rig.SQL(s.t, s.Config.Store).Exec(statement, args...)
	require.NoError(s.t, err)
	changed, err := result.RowsAffected()
	require.NoError(s.t, err)
	require.Positive(s.t, changed, statement)
}

// assertOutcome backfills one day, and returns its note.
func (s *scene) assertOutcome(want pipelines.Outcome, o pipelines.BackfillOptions, date string) string {
	s.t.Helper()
	result := s.backfill(o, date)[0]
	assert.Equal(s.t, want, result.Outcome, "%s: %s", date, result.Note)
	return result.Note
}
