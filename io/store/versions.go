package store

import (
	"context"
	"math/bits"
	"slices"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/zeebo/xxh3"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/ledger"
)

func init() {
	register.DoFn3x1[context.Context, *ledger.Commit, func([]byte), error](&writeVersionsFn{})
}

// sealOf tells a row that has been changed, as that of a window does.
func sealOf(v *latest.Version) int64 {
	seal := uint64(v.Since) ^ bits.RotateLeft64(uint64(v.Time), 32)
	for _, column := range [...][]byte{v.Key, v.Rank, v.Number, v.Payload} {
		seal = xxh3.HashSeed(column, seal)
	}
	return int64(seal)
}

// putVersions keeps the higher of each version and the stored one, so it can be repeated, and in any order.
func (t *Tx) putVersions(run lambda.RunID, versions []*latest.Version) error {
	var rows [][]any
	for some := range slices.Chunk(versions, 1024) { // as arguments they take twice the room
		rows = rows[:0]
		for _, v := range some {
			p := v.Position
			rows = append(rows, list(run, v.Since, v.Slot, v.Key, []byte(v.Rank), v.Number, v.Time, p.Partition, p.Offset, p.Index, sealOf(v), blob(v.Payload)))
		}
		err := t.insert("versions", rows, `ON CONFLICT (feed, run, since, slot, entity) DO UPDATE SET rank = excluded.rank, version = excluded.version,
			event_time = excluded.event_time, partition_no = excluded.partition_no, offset_no = excluded.offset_no, index_no = excluded.index_no,
			seal = excluded.seal, payload = excluded.payload WHERE excluded.rank > versions.rank`)
		if err != nil {
			return err
		}
	}
	return nil
}

// Versions implements lambda.View.
func (t *Tx) Versions(f lambda.VersionFilter, yield func(lambda.Version) error) error {
	runs, args := "0", list(f.In.Start, f.In.End)
	for _, run := range f.Runs {
		runs += ", " + strconv.FormatInt(int64(run), 10)
	}
	where := "run IN (" + runs + ") AND since >= $2 AND since < $3"
	if f.Key != "" {
		where, args = where+" AND slot = $4 AND entity = $5", append(args, latest.SlotOf([]byte(f.Key)), []byte(f.Key))
	}
	var v lambda.Version
	var seal int64
	p := &v.Position
	return t.each(`SELECT run, since, entity, rank, version, event_time, partition_no, offset_no, index_no, seal, payload
		FROM versions WHERE feed = $1 AND `+where+` ORDER BY entity, rank DESC, run DESC`, args,
		list(&v.Run, &v.Since, &v.Key, (*[]byte)(&v.Rank), &v.Number, &v.Time, &p.Partition, &p.Offset, &p.Index, &seal, &v.Payload),
		func() error {
			v.Altered = seal != sealOf(&v.Version)
			return yield(v)
		})
}

// WriteVersions adds the versions in a PCollection<*ledger.Commit> to a run.
func WriteVersions(s beam.Scope, r Run, commits beam.PCollection) {
	sink(s.Scope("store.WriteVersions"), &writeVersionsFn{r}, commits)
}

type writeVersionsFn struct{ Run Run }

func (fn *writeVersionsFn) ProcessElement(ctx context.Context, c *ledger.Commit, _ func([]byte)) error {
	if len(c.Versions) == 0 {
		return nil
	}
	return fn.Run.put(ctx, func(t *Tx) error { return t.putVersions(fn.Run.ID, c.Versions) })
}
