package files

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

type sale struct {
	Till string    `avro:"till" parquet:"till"`
	N    int64     `avro:"n"    parquet:"n"`
	At   time.Time `avro:"at"   parquet:"at,timestamp(millisecond)"`
	Mark []byte    `avro:"mark" parquet:"mark"`
}

// aSale holds the magic of a frame.
var aSale = sale{"Zürich", 7, time.Date(2026, 3, 28, 10, 0, 0, 0, time.UTC), frameMagic}

func avroOf[T any](t *testing.T, schema *avro.Schema, records ...T) string {
	var file strings.Builder
	w, err := ocf.NewWriter(&file, schema)
	require.NoError(t, err)
	for _, record := range records {
		require.NoError(t, w.Encode(record))
	}
	require.NoError(t, w.Close())
	return file.String()
}

func TestAvroAndParquetGiveTheSameRowsOnEveryPass(t *testing.T) {
	const payload = `{"till":"Zürich","n":7,"at":"2026-03-28T10:00:00Z","mark":"yv6+7w=="}`
	first := Row{Line: 1, Source: "Zürich", Seq: 7, Time: aSale.At, Payload: []byte(payload)}
	second, o := first, Options{Source: "Till", Seq: "n", Time: "at"}
	second.Line++
	for _, plain := range []string{avroOf(t, avro.MustSchemaFor[sale](), aSale, aSale), parquetOf(t, []sale{aSale, aSale})} {
		for _, content := range []string{plain, gzipped(t, plain), zstdPacked(t, plain)} {
			f := inMemory(t, content)
			assert.False(t, f.IsFrames())
			for _, err := range f.Rows(o) {
				require.NoError(t, err)
				break
			}
			rows, err := collect(f, o)
			require.NoError(t, err)
			assert.Equal(t, []Row{first, second}, rows)
			require.NoError(t, f.Close())
		}
	}
}

func TestAvroThatHoldsNoWholeRowsIsRefused(t *testing.T) {
	whole := avroOf(t, avro.MustSchemaFor[sale](), aSale)
	for content, want := range map[string]string{
		whole[:len(whole)-1]:                    "row 1: the Avro container is cut short",
		avroOf(t, avro.MustParse(`"long"`), 12): "row 1: a row must be a record, not 12",
	} {
		_, err := collect(inMemory(t, content), Options{})
		require.EqualError(t, err, want)
	}
}
