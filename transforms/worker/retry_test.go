package worker

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// retryThrough retries through an outage on a fake clock, and returns the lines that it logs.
func retryThrough(t *testing.T, p Patience, outage time.Duration, failure error) (told []string, err error) {
	var text strings.Builder
	defer Log.SetOutput(Log.Writer())
	Log.SetOutput(&text)
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err = p.Retry(t.Context(), func() error {
			if time.Since(start) < outage {
				return failure
			}
			return nil
		})
	})
	return slices.Collect(strings.Lines(text.String())), err
}

func TestPatience(t *testing.T) {
	for name, c := range map[string]struct {
		Patience
		outage        time.Duration
		failure, want error
		lines         int
	}{
		"a blip goes untold":        {Endless, 500 * time.Millisecond, io.EOF, nil, 0},
		"a line a minute, then one": {Endless, 150 * time.Second, io.EOF, nil, 4},
		"a person waits in silence": {Brief, 5 * time.Second, io.EOF, nil, 0},
		"and not for long":          {Brief, 10 * time.Second, io.EOF, io.EOF, 0},
		"permanent":                 {Endless, time.Second, Permanent(io.EOF), io.EOF, 0},
	} {
		told, err := retryThrough(t, c.Patience, c.outage, c.failure)
		require.ErrorIs(t, err, c.want, name)
		assert.Len(t, told, c.lines, name)
	}
	_, err := retryThrough(t, Endless, time.Hour, io.EOF)
	require.NoError(t, err, "the library's own limit is 15 minutes")
}
