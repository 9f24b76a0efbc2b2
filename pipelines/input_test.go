package pipelines_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
)

type archived struct {
	Source int64   `json:"source" avro:"source" parquet:"source"`
	Seq    int64   `json:"seq"    avro:"seq"    parquet:"seq"`
	Time   int64   `json:"time"   avro:"time"   parquet:"time"`
	Amount float64 `json:"amount" avro:"amount" parquet:"amount"`
}

func (a archived) json() []byte { return must(json.Marshal(a)) }

func (a archived) frame() []byte {
	return (&frame.Frame{Source: uint32(a.Source), Seq: uint64(a.Seq), Time: a.Time, Payload: a.json()}).Append(nil)
}

// archives writes the same rows as each kind of file.
func archives(t *testing.T, rows []archived) map[string][]byte {
	var frames, lines, avroFile, parquetFile bytes.Buffer
	csv := []byte("SOURCE,Seq,Time,Amount\r\n")
	container := must(ocf.NewWriter(&avroFile, must(avro.Parse(`{"type": "record", "name": "Row", "fields": [{"name": "source", "type": "long"},
		{"name": "seq", "type": "long"}, {"name": "time", "type": "long"}, {"name": "amount", "type": "double"}]}`))))
	for _, r := range rows {
		frames.Write(r.frame())
		lines.Write(append(r.json(), '\n'))
		csv = fmt.Appendf(csv, "%d,%d,%d,%v\r\n", r.Source, r.Seq, r.Time, r.Amount)
		require.NoError(t, container.Encode(r))
	}
	require.NoError(t, container.Close())
	require.NoError(t, parquet.Write(&parquetFile, rows))
	return map[string][]byte{
		"frames": frames.Bytes(), "jsonl": lines.Bytes(), "csv.zst": must(zstd.NewWriter(nil)).EncodeAll(csv, nil),
		"avro": avroFile.Bytes(), "parquet": parquetFile.Bytes(),
	}
}

// backfillFiles returns the counts of all the days, which must be published.
func (s *scene) backfillFiles(contents ...[]byte) (counts block.Counts) {
	s.t.Helper()
	dir := s.t.TempDir()
	for i, content := range contents {
		require.NoError(s.t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), content, 0o600))
	}
	results, err := s.BackfillFiles(s.t.Context(), s.feed, pipelines.Files{Globs: []string{filepath.Join(dir, "*")}}, nil, pipelines.BackfillOptions{})
	require.NoError(s.t, err)
	for _, r := range results {
		require.Equal(s.t, pipelines.Published, r.Outcome, r.Note)
		counts = counts.Plus(r.Counts)
	}
	return counts
}

func TestEveryKindOfFileGivesTheTotalsOfTheTopic(t *testing.T) {
	random, start := rand.New(rand.NewPCG(1, 2)), int64(at("23:58:00"))
	var rows []archived
	for i := range int64(200) {
		row := archived{1 + i%3, i / 3, start + 1000*i, float64(random.IntN(1e4)) / 100}
		if rows = append(rows, row); i%10 == 0 {
			row.Amount += float64(i % 20) // a duplicate and a conflict take turns
			rows = append(rows, row)
		}
	}
	for name, settings := range map[string]string{
		"framed":   "",
		"unframed": "framing: none, format: auto, fields: {id: [source, seq], time: time}",
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 1, settings)
			events := make([]event, len(rows))
			for i, row := range rows {
				if events[i] = (event{raw: row.frame(), arrived: at("29 01:00:00")}); s.feed.Unframed {
					events[i].raw = row.json()
				}
			}
			s.send(events...)
			s.publish(day1, day2)
			want := s.rows(lambda.Batch, "")
			require.Len(t, want, 4)
			for kind, content := range archives(t, rows) {
				assert.Equal(t, block.Counts{Accepted: 200, Duplicates: 10, DeadLetters: 10}, s.backfillFiles(content), kind)
				assert.Equal(t, want, s.rows(lambda.Batch, ""), kind)
			}
		})
	}
}

func TestConflictsGetTheirBytesFromTheFiles(t *testing.T) {
	s := newScene(t, 1, "framing: none, fields: {source: source, seq: seq, time: time}")
	const conflicts = 5000 // in each file, and more than are refilled at once
	files, lines := make([][]byte, 3), map[[2]int64][]byte{}
	for file := range int64(len(files)) {
		for seq := range int64(conflicts) {
			lines[[2]int64{file, seq + 1}] = archived{1, seq, int64(at("10:00:00")), float64(file)}.json()
			files[file] = append(files[file], lines[[2]int64{file, seq + 1}]...)
		}
	}
	assert.Equal(t, block.Counts{Accepted: conflicts, DeadLetters: 2 * conflicts}, s.backfillFiles(files...))
	found := 0
	s.view(func(tx *store.Tx) error {
		runs, err := tx.Published(feed.Always)
		require.NoError(t, err)
		assert.Len(t, runs[0].Input, len(files))
		return tx.Asides(lambda.AsideFilter{Run: runs[0].ID, In: feed.Always}, func(a block.Aside) error {
			require.Equal(t, string(lines[[2]int64{int64(a.Partition), a.Offset}]), string(a.Frame))
			found++
			return nil
		})
	})
	assert.Equal(t, 2*conflicts, found)
}

func TestOnlyForceReplacesADayFromFiles(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "29 10:00:00", "1"))
	s.publish(day2)
	s.backfillFiles(sale(2, "10:00:00", "2").bytes())
	s.send(sale(3, "10:00:00", "4")) // read when the other day is checked for news
	assert.Contains(t, s.backfill(pipelines.BackfillOptions{}, day1, day2)[0].Note, "published from files")
	s.assertRows(lambda.Batch, "28 10:00 1m0s 1 total=2", "29 10:00 1m0s 1 total=1")
	s.assertOutcome(pipelines.Published, pipelines.BackfillOptions{Force: true}, day1)
	s.assertRows(lambda.Batch, "28 10:00 1m0s 1 total=4", "29 10:00 1m0s 1 total=1")
}

func TestStrayRowTakesNoDaysPlace(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(2, "10:00:01", "2"))
	s.catchUp()
	path := filepath.Join(t.TempDir(), "day2")
	require.NoError(t, os.WriteFile(path, append(sale(2, "10:00:01", "2").bytes(), sale(3, "29 10:00:00", "4").bytes()...), 0o600))
	outcomes := func(o pipelines.BackfillOptions, dates ...string) (all []pipelines.Outcome) {
		results, err := s.BackfillFiles(t.Context(), s.feed, pipelines.Files{Globs: []string{path}}, s.days(dates...), o)
		require.NoError(t, err)
		for _, r := range results {
			all = append(all, r.Outcome)
		}
		return all
	}
	assert.Equal(t, []pipelines.Outcome{pipelines.Skipped, pipelines.Published}, outcomes(plainly))
	assert.Equal(t, []pipelines.Outcome{pipelines.Failed}, outcomes(plainly, day1))
	s.assertRows(lambda.Batch, "29 10:00 1m0s 1 total=4")
	assert.Equal(t, []pipelines.Outcome{pipelines.Published}, outcomes(pipelines.BackfillOptions{Force: true}, day1))
}
