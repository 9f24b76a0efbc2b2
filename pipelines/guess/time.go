package guess

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/instant"
)

var (
	eventTime = regexp.MustCompile(`^(ts|time|timestamp|datetime|date_time|at|ce_time)(_(ms|us|ns|utc))?$|(^|_)(event_?(time|ts|timestamp)|occurred(_at|_on)?)(_ms)?$`)
	timeName  = regexp.MustCompile(`(^|_)(ts|t|at|date|when|created|epoch)(_|$)|time`)
)

// clock is a column read as event times.
type clock struct {
	*Column
	times []feed.Time
	// unusable counts the records that it would make dead letters, and late those that it would make late.
	unusable, late int
	// lag is the median distance from the arrival times.
	lag time.Duration
}

func plausible(f feed.Feed, r record, t feed.Time) bool {
	return t >= f.MinTime && t <= r.arrived.Add(f.MaxFuture)
}

// clock returns nil unless most values of c are times.
func (t *table) clock(f feed.Feed, c *Column) *clock {
	k, watermarks := &clock{Column: c, times: make([]feed.Time, len(t.records))}, map[int32]feed.Time{}
	var lags []time.Duration
	for i, r := range t.records {
		parsed, err := instant.Parse(c.values[i], time.UTC)
		if k.times[i] = feed.At(parsed); err == nil {
			lags = append(lags, r.arrived.Sub(k.times[i]).Abs())
		}
		if err != nil || !plausible(f, r, k.times[i]) {
			k.unusable++
			continue
		}
		watermarks[r.Partition] = max(watermarks[r.Partition], f.Watermark(k.times[i], r.arrived))
		if k.times[i].Add(f.Window) <= f.Closed(watermarks[r.Partition]) {
			k.late++
		}
	}
	if 2*len(lags) <= c.present || c.numbers > 0 && k.unusable == len(t.records) {
		return nil
	}
	slices.Sort(lags)
	k.lag = lags[len(lags)/2]
	return k
}

// time chooses the field of event times, and gives them to the records.
func (t *table) time(f feed.Feed) Settings {
	var clocks []*clock
	for _, c := range t.free(func(c *Column) bool { return c.numbers == 0 || timeName.MatchString(c.words) }) {
		if k := t.clock(f, c); k != nil {
			clocks = append(clocks, k)
			c.taken = c.words != "epoch"
		}
	}
	slices.SortStableFunc(clocks, func(a, b *clock) int {
		return cmp.Or(trueFirst(eventTime.MatchString(a.words), eventTime.MatchString(b.words)), cmp.Compare(a.lag, b.lag))
	})
	doubts := Settings{remark("No field is sure to be the event time, so Kafka's timestamp is used.")}
	for _, k := range clocks[:min(len(clocks), 3)] {
		switch n := len(t.records); {
		case 20*k.unusable > n:
			doubts = append(doubts, suggest("time", Scalar(k.Name), "in %d of the records it is missing, before min_time or in the future; see `timezone`", k.unusable))
		case 10*k.late > n && !eventTime.MatchString(k.words):
			doubts = append(doubts, suggest("time", Scalar(k.Name), "it is so far out of order that %d of the records would be late", k.late))
		default:
			for i := range t.records {
				t.records[i].time = k.times[i]
			}
			return k.settings()
		}
	}
	return doubts
}

func (k *clock) settings() Settings {
	why := "of the fields that hold times, it is the nearest to Kafka's timestamps"
	if eventTime.MatchString(k.words) {
		why = "its name says so, and it holds times"
	}
	if k.unusable > 0 {
		why += fmt.Sprintf("; %d of the records have none that will do, and will be dead letters", k.unusable)
	}
	all := Settings{set("time", Scalar(k.Name), "%s", why)}
	if k.late > 0 {
		all = append(all, remark("%d of the records come so far out of order that they are late; see allowed_lateness.", k.late))
	}
	utc, _ := instant.Parse(k.distinct[0], time.UTC)
	if elsewhere, _ := instant.Parse(k.distinct[0], time.FixedZone("", 3600)); !elsewhere.Equal(utc) {
		all = append(all, remark("These times have no offset: unless they are in UTC, set `timezone`."))
	}
	return all
}
