package spill

import (
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	// bucketBytes is the spilled size of a bucket: about 250,000 records, which take ten times that in memory.
	bucketBytes = 4 << 20
	// stretchFrames is about how many frames of the log one file of conflicts covers.
	stretchFrames = 1 << 16
	// refillFrames is how many conflicts get their bytes at once.
	refillFrames = 4096
)

func init() {
	register.DoFn2x1[[]byte, func(string, *block.Block), error](&byIdentityFn{})
	register.DoFn1x2[string, *block.Block, error](&loadBucketFn{})
	register.DoFn3x0[*block.Aside, func(*block.Aside), func(string, *block.Aside)](&byPositionFn{})
	register.DoFn2x1[string, func(*ledger.Commit), error](&loadConflictsFn{})
	register.DoFn1x2[*ledger.Commit, string, *note](&tallyFn{})
}

// Day is one day that Days.Write has spilled.
type Day struct {
	Dir  Dir
	Date string
	// Frames is how many the day has that were not filtered, and Spans where all were.
	Frames  int64
	Spans   []topic.Span
	Tallies tally.Tallies
	Bytes   int64
}

// Day returns a day, once the pipeline that spilled it has ended.
func (d Days) Day(date string) (*Day, error) {
	day := &Day{Dir: d.Dir, Date: date, Tallies: tally.Tallies{}}
	var spans topic.Spans
	err := Each(d.Dir, date+"/read", func(n *note) {
		day.Frames += n.Frames
		day.Tallies.Merge(n.Tallies)
		for _, span := range n.Spans {
			spans.Add(span)
		}
	})
	if err != nil {
		return nil, err
	}
	day.Spans = spans.List
	day.Bytes, err = d.Dir.Size(date + "/blocks")
	return day, err
}

// Buckets returns the day as a PCollection<*block.Block>, with all copies of an identity in one block. The number
// of blocks follows the size of the day, so their size does not.
func (d *Day) Buckets(s beam.Scope) beam.PCollection {
	s = s.Scope("spill.Buckets")
	parts := beam.ParDo(s, &byIdentityFn{d.Dir, d.Date, int(d.Bytes/bucketBytes) + 1}, beam.Impulse(s))
	return beam.ParDo(s, &loadBucketFn{d.Dir}, Write(s, d.Dir, parts))
}

type byIdentityFn struct {
	Dir     Dir
	Date    string
	Buckets int
}

func (fn *byIdentityFn) ProcessElement(_ []byte, emit func(string, *block.Block)) error {
	return worker.Fail(Each(fn.Dir, fn.Date+"/blocks", func(b *block.Block) {
		for bucket, part := range b.Shard(fn.Buckets) {
			emit(fmt.Sprintf("%s/bucket-%d", fn.Date, bucket), part)
		}
	}))
}

type loadBucketFn struct{ Dir Dir }

func (fn *loadBucketFn) ProcessElement(key string) (*block.Block, error) {
	bucket := block.NewBuilder(0)
	err := Each(fn.Dir, key, bucket.Append)
	return bucket.Done(), worker.Fail(err)
}

// InLogOrder takes a PCollection<*block.Aside> apart. Those that have their bytes it returns as they are. The others
// it returns as a PCollection<*ledger.Commit>, each from one stretch of the log: to fetch their bytes bucket by
// bucket would read the whole log once for each.
func (d *Day) InLogOrder(s beam.Scope, asides beam.PCollection) (whole, bare beam.PCollection) {
	s = s.Scope("spill.InLogOrder")
	first, last := map[int32]int64{}, map[int32]int64{}
	offsets := int64(0)
	for _, span := range d.Spans {
		if _, seen := first[span.Partition]; !seen || span.First < first[span.Partition] {
			first[span.Partition] = span.First
		}
		last[span.Partition] = max(last[span.Partition], span.Last)
	}
	for partition := range first {
		offsets += last[partition] - first[partition] + 1
	}
	stretch := max(1, min(stretchFrames, stretchFrames*offsets/max(1, d.Frames))) // a message may hold many frames
	whole, keyed := beam.ParDo2(s, &byPositionFn{d.Date, stretch}, asides)
	return whole, beam.ParDo(s, &loadConflictsFn{d.Dir}, Write(s, d.Dir, keyed))
}

type byPositionFn struct {
	Date    string
	Stretch int64
}

func (fn *byPositionFn) ProcessElement(a *block.Aside, whole func(*block.Aside), bare func(string, *block.Aside)) {
	if a.Frame != nil {
		whole(a)
	} else {
		bare(fmt.Sprintf("%s/conflicts-%d-%d", fn.Date, a.Partition, a.Offset/fn.Stretch), a)
	}
}

type loadConflictsFn struct{ Dir Dir }

func (fn *loadConflictsFn) ProcessElement(key string, emit func(*ledger.Commit)) error {
	var asides []block.Aside
	if err := Each(fn.Dir, key, func(a *block.Aside) { asides = append(asides, *a) }); err != nil {
		return worker.Fail(err)
	}
	slices.SortFunc(asides, func(a, b block.Aside) int { return a.Compare(b.Position) })
	for some := range slices.Chunk(asides, refillFrames) {
		emit(&ledger.Commit{Asides: some})
	}
	return nil
}

// Tally notes the counts of a PCollection<*ledger.Commit>, for Counts to read.
func (d *Day) Tally(s beam.Scope, commits beam.PCollection) {
	s = s.Scope("spill.Tally")
	Write(s, d.Dir, beam.ParDo(s, &tallyFn{d.Date}, commits))
}

type tallyFn struct{ Date string }

func (fn *tallyFn) ProcessElement(c *ledger.Commit) (string, *note) {
	return fn.Date + "/counted", &note{Counts: c.Counts}
}

// Counts returns what Tally noted. It fails unless that accounts for every frame that was spilled.
func (d *Day) Counts() (counts block.Counts, err error) {
	err = Each(d.Dir, d.Date+"/counted", func(n *note) { counts = counts.Plus(n.Counts) })
	if err == nil && counts.Frames() != d.Frames {
		err = fmt.Errorf("%d frames were read, but %d are accounted for", d.Frames, counts.Frames())
	}
	counts.Filtered = d.Tallies.Filtered()
	return counts, err
}
