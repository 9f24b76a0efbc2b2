// Package traffic makes seeded load with faults in it, and knows the right answers.
package traffic

import (
	"container/heap"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/plumbline/plumbline/io/encode"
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
	Corrupt    float64 // a bit of its frame flipped on the way, or with no frame its bytes lost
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
	// As lists the formats that records take turns in, as encode.New takes them. Only Send heeds it.
	As []string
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
	object     []byte
	writers    []writer
	err        error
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
	if err := fits(f, o); err != nil {
		return nil, err
	}
	calendar, err := feed.NewCalendar(f)
	g := &Generator{Options: o, feed: f, partitions: partitions, random: rand.New(rand.NewPCG(o.Seed, 0))}
	g.writers = []writer{{Encoder: &encode.Encoder{Framed: !f.Unframed}}}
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

// All yields each message, with the time at which it is due. Those that are still delayed at the end come then. It
// stops at a record that its format cannot hold, which Err then tells.
func (g *Generator) All() iter.Seq2[kafka.Message, feed.Time] {
	return func(yield func(kafka.Message, feed.Time) bool) {
		release := func(until, now feed.Time) bool {
			for len(g.delayed) > 0 && g.delayed[0].due <= until {
				e, _ := heap.Pop(&g.delayed).(*event)
				if e.due = min(e.due, now); g.Backdate && e.Timestamp == 0 {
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
			if g.make(i, now); g.err != nil || !release(now, now) {
				return
			}
		}
		release(feed.Latest, g.End())
	}
}

// Err returns why All stopped short, or nil.
func (g *Generator) Err() error { return g.err }

// make queues the messages of one record.
func (g *Generator) make(i int64, now feed.Time) {
	index := g.random.IntN(len(g.sources))
	s := &g.sources[index]
	e := &event{due: now, time: now, order: 2 * i, source: index, seq: g.FirstSeq + s.made*(1+g.Skip), cents: g.random.Int64N(20000) + 1}
	s.made++
	e.Partition, e.Key = s.partition, s.key
	if g.feed.Timeless() {
		e.Timestamp = now
	}
	w := &g.writers[i%int64(len(g.writers))]
	f := frame.Frame{Source: uint32(index + 1), Seq: e.seq, Time: int64(now)}
	f.Payload = g.write(w, e, g.fill(i, e.cents))
	if e.Value = w.Seal(f); g.err != nil {
		return
	}

	roll := g.random.Float64()
	strikes := func(share float64) bool {
		roll -= share
		return roll < 0
	}
	again := func(fate fate, value []byte) {
		second := *e
		second.order, second.due, second.fate, second.Value = e.order+1, g.within(now, g.feed.OutOfOrderness), fate, value
		if g.feed.Identity() == feed.ByPosition {
			second.fate = intact
		}
		if fate == conflicting {
			second.cents++
		}
		heap.Push(&g.delayed, &second)
	}
	switch {
	case strikes(g.Duplicates):
		again(repeated, e.Value)
	case strikes(g.Conflicts):
		f.Payload = g.write(w, e, g.fill(i, e.cents+1))
		again(conflicting, w.Seal(f))
	case strikes(g.Disorder):
		e.due = g.within(now, g.feed.OutOfOrderness)
	case strikes(g.Late):
		closes := now.Add(g.feed.Window + g.feed.AllowedLateness + g.feed.OutOfOrderness)
		// The partition's watermark moves only with a record, so wait for a few of those too.
		e.due = g.within(closes+g.timeOf(int64(8*g.partitions))-g.Start, g.feed.Window)
	case strikes(g.Corrupt):
		if e.fate = damaged; w.Framed {
			e.Value[len(e.Value)-5-g.random.IntN(len(f.Payload))] ^= 1 << g.random.IntN(8)
		} else {
			e.Value = []byte{0xFF} // a flipped bit might still read as a record, and no format takes this
		}
	case strikes(g.Tampered):
		f.Algorithm, f.Claim = g.feed.Fingerprint, g.feed.Fingerprint.Append(nil, f.Payload)
		f.Payload = g.write(w, e, g.fill(i, e.cents+1))
		e.fate, e.Value = damaged, f.Append(nil)
	case strikes(g.Dropped):
		return
	}
	heap.Push(&g.delayed, e)
}

func (g *Generator) within(t feed.Time, d time.Duration) feed.Time {
	return t + feed.Time(g.random.Int64N(d.Milliseconds()+1))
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
