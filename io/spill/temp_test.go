package spill

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTempSweepsOnlyWhatKilledProcessesLeft(t *testing.T) {
	root := t.TempDir()
	t.Setenv("TMPDIR", root)
	held, release, err := Temp()
	require.NoError(t, err)
	left, young, foreign := filepath.Join(root, "plumbline-spill-left"), filepath.Join(root, "plumbline-spill-young"), filepath.Join(root, "other")
	for dir, age := range map[string]time.Duration{string(held): time.Hour, left: time.Hour, young: -time.Hour, foreign: time.Hour} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
		require.NoError(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-age)))
	}

	own, remove, err := Temp()
	require.NoError(t, err)
	require.NoError(t, remove())
	assert.NoDirExists(t, string(own))
	assert.NoDirExists(t, left)
	for _, kept := range []string{string(held), young, foreign} {
		assert.DirExists(t, kept)
	}
	require.NoError(t, release())
}
