package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/ledger"
)

func TestACommitIsPassedOnOnlyOnceItIsStored(t *testing.T) {
	f, err := newFlight()
	require.NoError(t, err)
	var passed []*ledger.Commit
	land := func(c *ledger.Commit, outcome error) error {
		f.commit = c
		f.stored <- outcome
		return f.land(t.Context(), func(c *ledger.Commit) { passed = append(passed, c) })
	}
	stored := new(ledger.Commit)
	require.NoError(t, land(stored, nil))
	require.ErrorIs(t, land(new(ledger.Commit), ErrOvertaken), ErrOvertaken)
	require.NoError(t, f.land(t.Context(), nil), "nothing is in flight")
	require.Len(t, passed, 1)
	require.Same(t, stored, passed[0])
}
