package oracle

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Check asserts that the store holds just what the messages make: the whole stream layer, the batch layer and the
// report of each day, and the gaps. The stream must have read every message, and these days and no others must have
// been backfilled and reconciled since.
func Check(t testing.TB, p *pipelines.Project, f pipelines.Feed, days []feed.Day, messages []Message) {
	t.Helper()
	stream, batches := CheckStream(t, p, f, messages), CheckBatch(t, p, f, days, messages)
	view(t, p, f, func(s stored) {
		for i, day := range days {
			want, got := Reconcile(f, day.Date, stream, batches[i]), s.report(day)
			same(t, "differences of "+day.Date, want.Differences, got.Differences)
			want.Differences, got.Differences = nil, nil
			assert.Equal(t, want, got, "report of %s", day.Date)
		}
		assert.Equal(t, Gaps(append(batches, stream)...), s.gaps(), "gaps")
	})
}

// CheckStream asserts the stream layer alone, and returns the oracle's. The store keeps counts only for the last
// attempt, so comparing those is left to the caller.
func CheckStream(t testing.TB, p *pipelines.Project, f pipelines.Feed, messages []Message) *Layer {
	t.Helper()
	want := Stream(f.Feed, messages)
	view(t, p, f, func(s stored) { s.check("stream", lambda.StreamRun, want) })
	return want
}

// CheckBatch asserts the published run of each day, and returns the oracle's.
func CheckBatch(t testing.TB, p *pipelines.Project, f pipelines.Feed, days []feed.Day, messages []Message) (layers []*Layer) {
	t.Helper()
	batches, zone := Batch(f.Feed, messages), zoneOf(f.Timezone)
	view(t, p, f, func(s stored) {
		for _, day := range days {
			want := cmp.Or(batches[day.Date], new(Layer))
			runs, err := s.Published(day.Window)
			require.NoError(t, err)
			require.Len(t, runs, 1, "published runs of %s", day.Date)
			assert.Equal(t, day.Date, zone.date(int64(day.Start)))
			assert.Equal(t, zone.day(int64(day.Start)), windowOf(runs[0].Day.Window), "span of %s", day.Date)
			assert.Equal(t, want.Counts, Counts(runs[0].Counts), "counts of %s", day.Date)
			s.check("batch of "+day.Date, runs[0].ID, want)
			layers = append(layers, want)
		}
	})
	return layers
}

func view(t testing.TB, p *pipelines.Project, f pipelines.Feed, read func(stored)) {
	t.Helper()
	require.NoError(t, p.Store.View(t.Context(), f.Name, func(tx *store.Tx) error {
		read(stored{tx, t, f.Measures})
		return nil
	}))
}

// check asserts every row of a run.
func (s stored) check(name string, run lambda.RunID, want *Layer) {
	s.t.Helper()
	asides, covered := map[Position]aside{}, map[Difference]int{}
	for _, f := range want.Asides {
		asides[f.Position] = aside{f.Reason, f.Identity, f.Time, f.Arrived, f.Belongs, fmt.Sprintf("%x", f.Bytes)}
	}
	for _, f := range want.Counted {
		covered[Difference{Window: f.Start, Identity: f.Identity}]++
	}
	same(s.t, "totals of the "+name, want.Totals(), s.totals(run))
	same(s.t, "coverage of the "+name, covered, s.coverage(run))
	same(s.t, "late records and dead letters of the "+name, asides, s.asides(run))
}

// same asserts that two maps are equal. They may be large, so it shows only a few of the entries that differ.
func same[K comparable, V any](t testing.TB, what string, want, got map[K]V) {
	t.Helper()
	var faults []string
	for key, w := range want {
		if g, ok := got[key]; !ok {
			faults = append(faults, fmt.Sprintf("%+v is missing: want %+v", key, w))
		} else if !reflect.DeepEqual(w, g) {
			faults = append(faults, fmt.Sprintf("%+v is %+v: want %+v", key, g, w))
		}
	}
	for key, g := range got {
		if _, ok := want[key]; !ok {
			faults = append(faults, fmt.Sprintf("%+v should not be there: it is %+v", key, g))
		}
	}
	if slices.Sort(faults); len(faults) > 0 {
		t.Errorf("%s: %d differ from the oracle's %d, such as\n%s", what, len(faults), len(want), strings.Join(faults[:min(len(faults), 8)], "\n"))
	}
}
