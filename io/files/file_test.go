package files

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inMemory(t testing.TB, content string) *File {
	t.Helper()
	f, err := newFile(strings.NewReader(content), int64(len(content)), func() error { return nil })
	require.NoError(t, err)
	return f
}

func collect(f *File, o Options) (rows []Row, err error) {
	for row, err := range f.Rows(o) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func gzipped(t *testing.T, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func zstdPacked(t *testing.T, content string) string {
	w, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	return string(w.EncodeAll([]byte(content), nil))
}

func TestFramesAreUnpackedFromTheStartEachTime(t *testing.T) {
	const frames = "damage\xCA\xFE\xBE\xEF\x01\x00\x23"
	for _, content := range []string{frames, gzipped(t, frames), zstdPacked(t, frames)} {
		path := filepath.Join(t.TempDir(), "input")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		f, err := Open(path)
		require.NoError(t, err)
		assert.True(t, f.IsFrames())
		for range 2 {
			raw, err := f.Raw()
			require.NoError(t, err)
			got, err := io.ReadAll(raw)
			require.NoError(t, err)
			assert.Equal(t, frames, string(got))
		}
		require.NoError(t, f.Close())
	}
	assert.False(t, inMemory(t, "magic\nCAFEBEEF\n").IsFrames())
}

func TestStandardInputIsReadTwiceAndLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	r, w, err := os.Pipe()
	require.NoError(t, err)
	stdin := os.Stdin
	os.Stdin = r
	t.Cleanup(func() { os.Stdin = stdin })
	_, err = w.WriteString("a\n1\n")
	require.NoError(t, err)
	require.NoError(t, w.Close())

	f, err := Open("-")
	require.NoError(t, err)
	for range 2 {
		rows, err := collect(f, Options{})
		require.NoError(t, err)
		assert.Equal(t, []Row{{Line: 2, Payload: []byte(`{"a":1}`)}}, rows)
	}
	require.NoError(t, f.Close())
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestRowsAppendedAfterOpenAreNotRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, []byte("a\n1\n"), 0o600))
	f, err := Open(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte("a\n1\n2\n"), 0o600))
	rows, err := collect(f, Options{})
	require.NoError(t, err)
	assert.Len(t, rows, 1)
	require.NoError(t, f.Close())
}

func TestCutArchiveIsAnError(t *testing.T) {
	for _, row := range []string{"a\n", "{}\n"} {
		packed := gzipped(t, strings.Repeat(row, 300_000))
		_, err := collect(inMemory(t, packed[:len(packed)-4]), Options{})
		assert.ErrorContains(t, err, "unpack gzip: unexpected EOF")
	}
}

func TestOpenNeedsAFile(t *testing.T) {
	_, err := Open(t.TempDir())
	require.ErrorContains(t, err, "is a directory")
	_, err = Open(filepath.Join(t.TempDir(), "absent"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}
