package secret

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValue(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PLUMBLINE_SECRET", "env:again")
	t.Setenv("PLUMBLINE_EMPTY", "")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "key"), []byte(" two\nlines \r\n"), 0o600))
	for ref, want := range map[Ref]string{
		"env:PLUMBLINE_SECRET": "env:again", "file:key": " two\nlines ", Ref("file:" + dir + "/key"): " two\nlines ", "sqlite:key": "sqlite:key",
	} {
		value, err := ref.In(dir).Value()
		require.NoError(t, err)
		assert.Equal(t, want, value)
		assert.Equal(t, string(ref) != want, ref.IsRef())
	}
	for ref, want := range map[Ref]string{"env:PLUMBLINE_EMPTY": "PLUMBLINE_EMPTY is not set", "file:none": filepath.Join(dir, "none")} {
		_, err := ref.In(dir).Value()
		require.ErrorContains(t, err, want)
	}
}
