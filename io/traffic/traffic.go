// Package traffic makes seeded load with faults in it, and knows the right answers.
package traffic

import (
	"container/heap"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
)

// Faults holds the share of records, from 0 to 1, that each fault strikes. A record meets at most one.
type Faults struct {
	Duplicates float64 // sent twice
	Conflicts  float64 // sent again with another payload
	Disorder   float64 // delayed by up to the feed's out-of-orderness
	Late       float64 // delayed until its window has closed
	Corrupt    float64 // a bit flipped on the way
	Tampered   float64 // its payload changed after the sender fingerprinted it, and its CRC mended
	Dropped    float64 // never sent
}

// Options describe the load.
type Options struct {
	Seed uint64
	// Records is how many the sources make, before any fault.
	Records int64
	Sources int
	// FirstSeq is where each source starts counting, and Skip how many seqs it leaves out after each record.
	FirstSeq, Skip uint64
	// Start is the first event time, and Rate the records in each second of event time.
	Start feed.Time
	Rate  float64
	// Size is the least size of a payload.
	Size int
	// Opaque makes payloads random bytes. Otherwise they are JSON with a region and an amount.
	Opaque bool
	// Backdate gives each message the Kafka timestamp at which it would have arrived, and not the present.
	Backdate bool
	// Paced has Send take as long as the event times span, as if Start were now.
	Paced bool
	Faults
}

// Generator makes the load for one feed.
type Generator struct {
	Options
	feed       feed.Feed
	partitions int
	random     *rand.Rand
	sources    []source
	delayed    queue
	padding    []byte
	payload    []byte
	judge
}

type source struct {
	key       []byte
	partition int
	made      uint64
}

// event is a message on its way.
type event struct {
	kafka.Message
	due, time feed.Time
	order     int64
	source    int
	seq       uint64
	cents     int64
	fate      fate
}

// New returns a generator for a topic with the given number of partitions.
func New(f feed.Feed, partitions int, o Options) (*Generator, error) {
	sum := 0.0
	for _, share := range []float64{o.Duplicates, o.Conflicts, o.Disorder, o.Late, o.Corrupt, o.Tampered, o.Dropped} {
		if sum += share; share < 0 || sum > 1.000001 {
			return nil, fmt.Errorf("the rates of faults must not be negative, nor add up to over 100%%")
		}
	}
	calendar, err := feed.NewCalendar(f)
	g := &Generator{Options: o, feed: f, partitions: partitions, random: rand.New(rand.NewPCG(o.Seed, 0))}
	g.judge = newJudge(f, calendar, partitions, o.Sources)
	for i := range o.Sources {
		key := strconv.AppendInt(nil, int64(i+1), 10)
		g.sources = append(g.sources, source{key: key, partition: kafka.PartitionOf(key, partitions)})
	}
	for range 2*o.Size + 64 {
		g.padding = append(g.padding, byte('a'+g.random.IntN(26)))
	}
	return g, err
}

// End returns the time at which the last record is made.
func (o Options) End() feed.Time { return o.timeOf(o.Records - 1) }

func (o Options) timeOf(record int64) feed.Time {
	return o.Start + feed.Time(float64(record)*1000/o.Rate)
}

// All yields each message, with the time at which it is due. Those that are still delayed at the end come then.
func (g *Generator) All() iter.Seq2[kafka.Message, feed.Time] {
	return func(yield func(kafka.Message, feed.Time) bool) {
		release := func(until, now feed.Time) bool {
			for len(g.delayed) > 0 && g.delayed[0].due <= until {
				e, _ := heap.Pop(&g.delayed).(*event)
				if e.due = min(e.due, now); g.Backdate {
					e.Timestamp = e.due
				}
				if g.see(e); !yield(e.Message, e.due) {
					return false
				}
			}
			return true
		}
		for i := range g.Records {
			now := g.timeOf(i)
			if g.make(i, now); !release(now, now) {
				return
			}
		}
		release(feed.Latest, g.End())
	}
}

// make queues the messages of one record.
func (g *Generator) make(i int64, now feed.Time) {
	index := g.random.IntN(len(g.sources))
	s := &g.sources[index]
	e := &event{due: now, time: now, order: 2 * i, source: index, seq: g.FirstSeq + s.made*(1+g.Skip), cents: g.random.Int64N(20000) + 1}
	s.made++
	e.Partition, e.Key = s.partition, s.key
	f := frame.Frame{Source: uint32(index + 1), Seq: e.seq, Time: int64(now), Payload: g.fill(i, e.cents)}
	e.Value = f.Append(make([]byte, 0, len(f.Payload)+40))

	roll := g.random.Float64()
	strikes := func(share float64) bool {
		roll -= share
		return roll < 0
	}
	again := func(fate fate, value []byte) {
		second := *e
		second.order, second.due, second.fate, second.Value = e.order+1, g.within(now, g.feed.OutOfOrderness), fate, value
		heap.Push(&g.delayed, &second)
	}
	switch {
	case strikes(g.Duplicates):
		again(repeated, e.Value)
	case strikes(g.Conflicts):
		f.Payload = g.fill(i, e.cents+1)
		again(conflicting, f.Append(nil))
	case strikes(g.Disorder):
		e.due = g.within(now, g.feed.OutOfOrderness)
	case strikes(g.Late):
		closes := now.Add(g.feed.Window + g.feed.AllowedLateness + g.feed.OutOfOrderness)
		// The partition's watermark moves only with a record, so wait for a few of those too.
		e.due = g.within(closes+g.timeOf(int64(8*g.partitions))-g.Start, g.feed.Window)
	case strikes(g.Corrupt):
		e.fate = damaged
		e.Value[len(e.Value)-5-g.random.IntN(len(f.Payload))] ^= 1 << g.random.IntN(8)
	case strikes(g.Tampered):
		f.Algorithm, f.Claim = g.feed.Fingerprint, g.feed.Fingerprint.Append(nil, f.Payload)
		f.Payload = g.fill(i, e.cents+1)
		e.fate, e.Value = damaged, f.Append(nil)
	case strikes(g.Dropped):
		return
	}
	heap.Push(&g.delayed, e)
}

func (g *Generator) within(t feed.Time, d time.Duration) feed.Time {
	return t + feed.Time(g.random.Int64N(d.Milliseconds()+1))
}

var (
	regions  = []string{"africa", "americas", "asia", "europe", "oceania"}
	channels = []string{"app", "phone", "store", "web"}
)

// fill returns a payload, which is valid until the next call.
func (g *Generator) fill(i, cents int64) []byte {
	b := g.payload[:0]
	if g.Opaque {
		for len(b) < max(1, g.Size) {
			b = append(b, byte(g.random.Uint32()))
		}
		b[0] = byte(cents)
	} else {
		b = fmt.Appendf(b, `{"order":%d,"region":%q,"amount":%d.%02d,"qty":%d,"channel":%q,"customer":{"id":%d,"member":%t},"note":"`,
			i, regions[g.random.IntN(len(regions))], cents/100, cents%100, 1+g.random.IntN(9),
			channels[g.random.IntN(len(channels))], g.random.IntN(1e6), i%3 == 0)
		note := g.padding[g.random.IntN(g.Size+64):]
		b = append(append(b, note[:max(0, g.Size-len(b)-2)]...), `"}`...)
	}
	g.payload = b
	return b
}

// queue is a heap of events, by the time that they are due.
type queue []*event

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return q[i].due < q[j].due || q[i].due == q[j].due && q[i].order < q[j].order
}

func (q *queue) Push(e any) {
	pushed, _ := e.(*event)
	*q = append(*q, pushed)
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
