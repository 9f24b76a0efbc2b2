package input

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/io/spill"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/ledger"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	register.DoFn1x2[*ledger.Commit, string, *ledger.Commit](&byPlaceFn{})
	register.Function3x0(inOrder)
	register.DoFn3x1[context.Context, string, func(*ledger.Commit), error](&refillFn{})
	register.Emitter1[*ledger.Commit]()
}

// Refill gives their bytes to the asides that Day.InLogOrder returns as a PCollection<*ledger.Commit>. A file can be
// read only from its start, so they wait on disk until one pass can serve them all.
func Refill(s beam.Scope, in *Set, day *spill.Day, commits beam.PCollection) beam.PCollection {
	s = s.Scope("input.Refill")
	keys := spill.Write(s, day.Dir, beam.ParDo(s, &byPlaceFn{day.Date}, commits))
	all := beam.ParDo(s, inOrder, beam.Impulse(s), beam.SideInput{Input: keys})
	return beam.ParDo(s, &refillFn{in, day.Dir}, beam.Reshuffle(s, all)) // for the reasons in spill.Write
}

type byPlaceFn struct{ Date string }

// ProcessElement returns a key that sorts as the commit's place does.
func (fn *byPlaceFn) ProcessElement(c *ledger.Commit) (string, *ledger.Commit) {
	first := c.Asides[0]
	return fmt.Sprintf("%s/refill-%010d-%019d", fn.Date, first.Partition, first.Offset), c
}

func inOrder(_ []byte, next func(*string) bool, emit func(string)) {
	var keys []string
	for key := ""; next(&key); {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	emit(strings.Join(keys, " "))
}

type refillFn struct {
	Set *Set
	Dir spill.Dir
}

func (fn *refillFn) ProcessElement(ctx context.Context, keys string, emit func(*ledger.Commit)) (err error) {
	c := cursor{partition: -1, stop: func() {}}
	defer func() { c.stop() }()
	var r decode.Restorer
	for key := range strings.FieldsSeq(keys) {
		unread := spill.Each(fn.Dir, key, func(commit *ledger.Commit) {
			for i := 0; i < len(commit.Asides) && err == nil; i++ {
				aside := commit.Asides[i]
				if err = c.seek(ctx, fn.Set, aside.Position); err == nil {
					r.Reset(&fn.Set.Feed, &c.message)
					r.Restore(&aside)
					emit(&ledger.Commit{Asides: []block.Aside{aside}})
				}
			}
		})
		if err = errors.Join(err, unread); err != nil {
			return worker.Fail(err)
		}
	}
	return nil
}

// A cursor moves forward through the files.
type cursor struct {
	partition int32
	message   topic.Message
	next      func() (topic.Message, error, bool)
	stop      func()
}

func (c *cursor) seek(ctx context.Context, in *Set, to topic.Position) (err error) {
	if to.Partition != c.partition {
		c.stop()
		*c = cursor{partition: to.Partition}
		c.next, c.stop = iter.Pull2(in.messages(ctx, to.Partition))
	}
	for more := true; more && err == nil && c.message.Offset < to.Offset; {
		c.message, err, more = c.next()
	}
	if err == nil && c.message.Offset != to.Offset {
		err = fmt.Errorf("%s: %w", in.Files[to.Partition].Path, errChanged)
	}
	return err
}
