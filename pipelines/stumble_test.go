package pipelines

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyPrismsOwnRaceIsAStumble(t *testing.T) {
	const panicked = "job job-305 failed:\npanic in stage.Execute bundle processing goroutine: runtime error: nil pointer dereference\n"
	assert.True(t, stumbled(errors.New(panicked+"prism/internal/worker.(*B).Progress(0x30a803302870, {0x4b768a8, 0x30a804075180}, 0x0)")))
	assert.False(t, stumbled(errors.New(panicked)))
	assert.False(t, stumbled(nil))
}

func TestWorkThatStumblesIsStartedAgainAFewTimes(t *testing.T) {
	for stumbles, want := range map[int]error{0: nil, maxStumbles: nil, maxStumbles + 1: errStumbled} {
		require.Equal(t, want, despiteStumbles(func() error {
			if stumbles--; stumbles >= 0 {
				return errStumbled
			}
			return nil
		}))
	}
}
