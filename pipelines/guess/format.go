package guess

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// maxFrames is the most frames that are looked at of one message.
const maxFrames = 20

// record is a sampled message, or a frame of one.
type record struct {
	*kafka.Sampled
	payload []byte
	framed  bool
	arrived feed.Time
	// time is the event time, as far as it is known.
	time feed.Time
	// json is nil for a binary payload, and stamp is the timestamp of an envelope.
	json, stamp []byte
}

func recordsOf(sample *kafka.Sample) (records []record, framed int) {
	var s frame.Scanner
	now := feed.Now()
	for i := range sample.Messages {
		m, before := &sample.Messages[i], len(records)
		arrived := topic.Arrived(m.Timestamp, now)
		for s.Reset(m.Value); len(records) < before+maxFrames && s.Scan() && (s.Damage == 0 || s.Damage == frame.BadCRC); {
			if s.Damage == 0 {
				records = append(records, record{Sampled: m, payload: s.Frame.Payload, framed: true, arrived: arrived, time: feed.Time(s.Frame.Time)})
			}
		}
		if framed += len(records) - before; len(records) == before && m.Value != nil {
			records = append(records, record{Sampled: m, payload: m.Value, arrived: arrived, time: arrived})
		}
	}
	return records, framed
}

// reading is what one format makes of the sample.
type reading struct {
	feed.Format
	// records holds those that it reads, and counts has their number by format.
	records []record
	counts  map[string]int
	failure error // the first
}

func read(ctx context.Context, as feed.Format, registry feed.Registry, records []record) (*reading, error) {
	r := &reading{Format: as, counts: map[string]int{}}
	reader, err := format.NewReader(as, registry, worker.Brief)
	if err != nil { // such as protobuf without a schema
		r.failure, records = err, nil
	}
	for _, one := range records {
		content, err := reader.Read(ctx, one.payload, one.Headers)
		if errors.Is(err, format.ErrRegistry) {
			return nil, err
		}
		if err == nil && content.JSON != nil && (jx.DecodeBytes(content.JSON).Next() != jx.Object || !jx.Valid(content.JSON)) {
			err = errors.New("not a valid JSON object")
		}
		if err != nil {
			r.failure = cmp.Or(r.failure, fmt.Errorf("partition %d, offset %d: %w", one.Partition, one.Offset, err))
			continue
		}
		one.json, one.stamp = bytes.Clone(content.JSON), bytes.Clone(content.Timestamp)
		r.records = append(r.records, one)
		r.counts[content.Format]++
	}
	return r, nil
}

// best returns the reading of the format that suits records. That is auto only where no one format does as well.
func best(ctx context.Context, f feed.Feed, records []record) (*reading, error) {
	named := func(name string) feed.Format {
		as := f.Format
		as.Name = name
		return as
	}
	auto, err := read(ctx, named(feed.Auto), f.Registry, records)
	if err != nil {
		return nil, err
	}
	// Formats without a mark read much by chance, so they are tried only where auto fails.
	others := slices.Sorted(maps.Keys(auto.counts))
	unmarked := 2*len(auto.records) < len(records)
	if unmarked {
		others = slices.DeleteFunc(slices.Clone(format.Names()), func(name string) bool { return name == feed.Auto || name == feed.Binary })
	}
	chosen := auto
	for _, name := range others {
		as := named(name)
		if name == feed.CSV && unmarked && !shapeCSV(&as, records) {
			continue
		}
		r, err := read(ctx, as, f.Registry, records)
		if err != nil {
			return nil, err
		}
		same := slices.EqualFunc(r.records, auto.records, func(a, b record) bool { return bytes.Equal(a.json, b.json) })
		if same && chosen == auto && len(r.records) > 0 || unmarked && len(r.records) > max(len(chosen.records), len(records)/2) {
			chosen = r
		}
	}
	return chosen, nil
}

// shapeCSV sets the separator that parts nearly all records into the same, and the highest, number of cells. It names
// the columns of rows that have no header.
func shapeCSV(as *feed.Format, records []record) bool {
	type shape struct{ rows, cells int }
	most := 1
	for _, separator := range ",;\t|" {
		shapes := map[shape]int{}
		for _, r := range records {
			reader := csv.NewReader(bytes.NewReader(r.payload))
			reader.Comma = separator
			if rows, err := reader.ReadAll(); err == nil && len(rows) > 0 && isText(r.payload) {
				shapes[shape{len(rows), len(rows[0])}]++
			}
		}
		for s, n := range shapes {
			if 10*n >= 9*len(records) && s.cells > most && s.cells <= maxColumns {
				most, as.Separator, as.Columns = s.cells, string(separator), nil
				for i := 1; s.rows == 1 && i <= s.cells; i++ {
					as.Columns = append(as.Columns, fmt.Sprint("column", i))
				}
			}
		}
	}
	return most > 1
}

func isText(data []byte) bool {
	return !bytes.ContainsFunc(data, func(r rune) bool { return r == unicode.ReplacementChar || unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// format chooses the framing and the format, and returns the records that they read.
func (g *Guess) format(ctx context.Context, f feed.Feed, sample *kafka.Sample) ([]record, error) {
	records, framed := recordsOf(sample)
	if len(records) == 0 {
		return nil, fmt.Errorf("topic %s has only tombstones where it was sampled", f.Topic)
	}
	r, err := best(ctx, f, records)
	if err != nil {
		return nil, err
	}
	opaque := 2*len(r.records) < len(records)
	g.framed = 2*framed > len(records) && !slices.ContainsFunc(r.records, func(r record) bool { return !r.framed })
	if g.framed {
		g.Format = append(g.Format, set("framing", "frames", "the messages are frames, which say their own source, seq and time"))
	} else {
		g.Format = append(g.Format, set("framing", "none", "each message is one record"))
	}
	switch {
	case opaque && !g.framed && (len(f.Format.Schemas) > 0 || f.Registry.URL != ""):
		return nil, fmt.Errorf("most messages of topic %s cannot be read with that registry or schema; the first is at %w", f.Topic, r.failure)
	case opaque && !g.framed && needSchemas(records):
		return nil, fmt.Errorf("the messages of topic %s start with the id of a schema; name its registry with --registry URL, or its file with --schema FILE", f.Topic)
	case opaque:
		g.Format = append(g.Format, set("format", feed.Binary, "the payloads have no fields"),
			remark("No format reads the payloads. If they are Avro or Protobuf, run init with --schema FILE."))
		return slices.DeleteFunc(records, func(r record) bool { return g.framed && !r.framed }), nil
	case framed > 0 && !g.framed:
		r.Name, r.counts["frames"] = feed.Auto, framed
	}
	g.Format = append(g.Format, r.settings(len(records))...)
	return r.records, nil
}

// needSchemas reports whether most records start with Confluent's prefix, whose id is seldom high.
func needSchemas(records []record) bool {
	n := 0
	for _, r := range records {
		if len(r.payload) >= 5 && bytes.HasPrefix(r.payload, []byte{0, 0}) && r.payload[3]|r.payload[4] != 0 || r.Headers.Get("__value_schema_id") != nil {
			n++
		}
	}
	return 2*n > len(records)
}

func (r *reading) settings(sampled int) Settings {
	var counts []string
	for _, name := range slices.Sorted(maps.Keys(r.counts)) {
		counts = append(counts, fmt.Sprint(r.counts[name], " ", name))
	}
	all := Settings{set("format", Scalar(r.Name), "seen: %s", strings.Join(counts, ", "))}
	if r.failure != nil {
		all = append(all, remark("%d of %d cannot be read, and will be dead letters; the first is at %v", sampled-len(r.records), sampled, r.failure))
	}
	if r.Separator != "" {
		all = append(all, set("separator", Scalar(r.Separator), "it gives the rows the same number of cells"))
	}
	if r.Columns != nil {
		all = append(all, set("columns", List(r.Columns...), "the rows have no header: give these their names, here and below"))
	}
	return all
}
