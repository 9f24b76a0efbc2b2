package store

import (
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/transforms/worker"
)

func TestFirstOpensAtOnce(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, address secret.Ref) {
		var opens errgroup.Group
		for range 4 {
			opens.Go(func() error {
				s, err := Open(t.Context(), address)
				if err != nil {
					return err
				}
				_, err = s.StartCheck(t.Context(), "orders")
				return errors.Join(err, s.Close())
			})
		}
		require.NoError(t, opens.Wait())
		assert.EqualValues(t, 5, open(t, address).startCheck().Number)
	})
}

func TestNewerStoreIsRefusedByName(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s.sql(`INSERT INTO plumbline_schema (version_id, is_applied) VALUES (999, TRUE)`)
		_, err := Open(t.Context(), s.handle.URL)
		require.ErrorContains(t, err, "store "+s.String()+": its schema is version 999, from a newer plumbline")
	})
}

func TestViewIsNotTriedAgain(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		calls, failure := 0, errors.New("broken pipe")
		require.EqualError(t, s.View(t.Context(), "orders", func(*Tx) error {
			calls++
			return failure
		}), "broken pipe")
		require.NoError(t, s.View(t.Context(), "orders", func(tx *Tx) error {
			calls++
			return tx.tx.Rollback() // as when the connection drops after the last row
		}))
		assert.Equal(t, 2, calls)
	})
}

func TestWriteWaitsOutAnOutage(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		tries := 0
		require.NoError(t, s.write(t.Context(), worker.Endless, "orders", func(tx *Tx) error {
			_, err := tx.lock()
			if tries++; tries < 3 {
				return io.ErrUnexpectedEOF
			}
			return err
		}))
		assert.EqualValues(t, 2, s.startCheck().Number, "only the last try left a mark")
	})
}
