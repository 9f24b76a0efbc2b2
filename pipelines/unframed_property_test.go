package pipelines_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

// purchase is an unframed message, and what it says.
type purchase struct {
	event
	n, price, qty, version int
	time                   feed.Time
}

// purchases returns half an hour around midnight. Some are late, retried or changed, and on any partition.
func (m *mix) purchases(midnight feed.Time) (all []purchase) {
	for n := range 300 {
		o := purchase{n: n, price: m.IntN(40) - 2, qty: m.IntN(4), version: m.IntN(50), time: midnight.Add(-15*time.Minute) + feed.Time(n)*6000}
		for copies := 1 + m.IntN(6)/3*m.IntN(4); copies > 0; copies-- {
			o.partition, o.arrived = m.Int32N(m.partitions), o.time+m.upTo(pick(m, time.Second, time.Minute, 10*time.Minute))
			o.raw = fmt.Appendf(nil, `{"d":"till %d","n":%d,"ts":%d,"price":%d,"qty":%d,"entity":%d,"v":%d}`, n%3, n/3, o.time, o.price, o.qty, n%20, o.version)
			all = append(all, o)
			switch m.IntN(8) {
			case 0:
				o.version++
			case 1:
				o.time += m.upTo(2 * time.Minute)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b purchase) int {
		return cmp.Or(cmp.Compare(a.arrived, b.arrived), cmp.Compare(a.partition, b.partition))
	})
	return all
}

// naiveDay is the batch layer of one day, from its purchases in order of arrival.
type naiveDay struct {
	block.Counts
	revenue int
	seen    map[int]string
}

func (d *naiveDay) add(o purchase, identified bool) (accepted bool) {
	switch first, known := d.seen[o.n]; {
	case o.qty == 0:
		d.Filtered++
	case o.price < 0, identified && known && first != string(o.raw):
		d.DeadLetters++
	case identified && known:
		d.Duplicates++
	default:
		d.Accepted, d.revenue, d.seen[o.n] = d.Accepted+1, d.revenue+o.price*o.qty, string(o.raw)
		return true
	}
	return false
}

// Timing decides which copy the stream counts. So the batch is held to a naive count, and the stream to the diff.
func TestRandomUnframedFeedsAreRightAndExplained(t *testing.T) {
	eachMix(t, 4<<32, *seeds, func(s *scene, m *mix) {
		identity, timing := pick(m, "source: d, seq: n, ", "id: [d, n], ", "id: [d, n], ", ""), pick(m, "time: ts", "")
		settings := fmt.Sprintf(`framing: none, fields: {%s%s}, window: %s, allowed_lateness: %s, where: "qty > 0", rules: {priced: "price >= 0"},
			measures: {revenue: {sum: price * qty}}, latest: {key: entity, version: v}`, identity, timing, pick(m, "10s", "1m", "7m"), pick(m, "0s", "3m"))
		s.t.Log(settings)
		s.configure(settings)
		midnight := s.days(day2)[0].Start
		days, versions := [2]naiveDay{{seen: map[int]string{}}, {seen: map[int]string{}}}, map[string]string{}
		var events []event
		for _, o := range m.purchases(midnight) {
			if events = append(events, o.event); timing == "" {
				o.time = o.arrived
			}
			day, entity := &days[min(1, max(0, o.time-midnight+1))], strconv.Itoa(o.n%20)
			if highest, err := strconv.Atoi(versions[entity]); day.add(o, identity != "") && (err != nil || o.version > highest) {
				versions[entity] = strconv.Itoa(o.version)
			}
		}
		assert.EqualValues(s.t, len(events), s.feedInParts(m, events).Frames())
		s.publish(day1, day2)
		for i, r := range []*lambda.Report{s.reconcile(day1, day2), s.report(day2)} {
			assert.True(s.t, r.Status.OK(), "%s: %q\n%+v\n%+v\n%+v", r.Status, r.Notes, r.Worst, r.Samples, r.Latest)
			assert.Equal(s.t, days[i].Counts, r.Run.Counts)
			assert.Equal(s.t, strconv.Itoa(days[i].revenue), r.Batch.Measures[0].Value.String())
		}
		assert.Equal(s.t, versions, s.versions(lambda.Batch))
	})
}
