package spill

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

// writer plays one bundle of Write.
type writer struct {
	writeFn
	t       testing.TB
	emitted []string
}

func newWriter(t testing.TB, d Dir) *writer {
	w := &writer{writeFn: writeFn{Dir: d}, t: t}
	w.Setup()
	return w
}

func put[T any](w *writer) func(string, T) {
	return func(key string, value T) {
		require.NoError(w.t, w.ProcessElement(key, beam.T(value), func(key string) { w.emitted = append(w.emitted, key) }))
	}
}

func (w *writer) finish() { require.NoError(w.t, w.FinishBundle(nil)) }

func read[T any](t *testing.T, d Dir, key string) (values []T) {
	require.NoError(t, Each(d, key, func(v *T) { values = append(values, *v) }))
	return values
}

// blockOf returns a block with a record at each time. Its seqs lie far apart, so that they go to different buckets.
func blockOf(times ...feed.Time) *block.Block {
	b := block.NewBuilder(1)
	for i, t := range times {
		b.Records = append(b.Records, block.Record{
			Sender: b.Sender(coverage.Sender{Source: "1"}), Group: b.Group([]byte("{}")), Seq: uint64(i) << 32, Time: t, Offset: int64(i),
		})
		b.Values = append(b.Values, decimal.Decimal{})
	}
	return b.Done()
}

func TestBundlesSideBySideKeepEveryValue(t *testing.T) {
	d := Dir(t.TempDir())
	one, other := newWriter(t, d), newWriter(t, d)
	put[int](one)("day/a", 1)
	put[int](other)("day/a", 2)
	put[int](one)("day/b", 3)
	put[int](one)("day/a", 4)
	one.finish()
	other.finish()
	one.finish()
	assert.Equal(t, []int{1, 4, 2}, read[int](t, d, "day/a"))
	assert.Equal(t, []string{"day/a", "day/b"}, one.emitted)

	require.NoError(t, d.Remove("day"))
	assert.Empty(t, read[int](t, d, "day/b"))
}

func TestWriterHoldsNoMoreThanItsBuffer(t *testing.T) {
	d := Dir(t.TempDir())
	w := newWriter(t, d)
	for _, key := range []string{"a", "b"} {
		put[string](w)(key, strings.Repeat("x", bufferBytes/2))
	}
	size, err := d.Size("a")
	require.NoError(t, err)
	assert.Greater(t, size, int64(bufferBytes/2))
}

func TestFolderThatCannotBeWrittenNamesTMPDIR(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	w := newWriter(t, Dir(file))
	put[int](w)("day/a", 1)
	require.ErrorContains(t, w.FinishBundle(nil), "TMPDIR")
}

func spilled(t testing.TB) []byte {
	data, err := cbor.Marshal(blockOf(1, 2, 3))
	require.NoError(t, err)
	return data
}

// readBytes reads a file of blocks.
func readBytes(t *testing.T, data []byte) error {
	d := Dir(t.TempDir())
	require.NoError(t, os.WriteFile(d.path("blocks"), data, 0o600))
	return Each(d, "blocks", func(*block.Block) {})
}

func TestFileCutShortNeverPassesForWhole(t *testing.T) {
	data := spilled(t)
	for size := 1; size < len(data); size++ {
		require.Error(t, readBytes(t, slices.Concat(data, data[:size])), size)
	}
}

func FuzzEach(f *testing.F) {
	f.Add(spilled(f))
	f.Add([]byte{0x9a, 0x7f, 0xff, 0xff, 0xff}) // a list of two billion
	f.Add([]byte{0x5a, 0xff, 0xff, 0xff, 0xff}) // 4 GB of bytes
	f.Fuzz(func(t *testing.T, data []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_ = readBytes(t, data) // it may refuse them
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20+1000*len(data)), "a length was trusted")
	})
}
