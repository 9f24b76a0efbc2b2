package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/plumbline/plumbline/io/secret"
)

// Scratch is a throwaway store beside a real one: a file in the same folder, or a schema in the same database.
type Scratch struct {
	// URL may hold a password.
	URL  secret.Ref
	drop func(context.Context) error
}

// NewScratch makes room for a store beside the one at ref.
func NewScratch(ctx context.Context, ref secret.Ref, name string) (*Scratch, error) {
	address, err := ref.Value()
	if err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	if path, ok := SQLitePath(address); ok {
		path = filepath.Join(filepath.Dir(path), name+".db")
		return &Scratch{secret.Ref("sqlite:" + path), func(context.Context) error { return removeSQLite(path) }}, nil
	}
	schema := pgx.Identifier{name}.Sanitize()
	if err := execOnce(ctx, ref, "CREATE SCHEMA "+schema); err != nil {
		return nil, err
	}
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	inside := address + separator + "search_path=" + url.QueryEscape(schema) // of repeated parameters, the last counts
	return &Scratch{secret.Ref(inside), func(ctx context.Context) error {
		return execOnce(ctx, ref, "DROP SCHEMA IF EXISTS "+schema+" CASCADE")
	}}, nil
}

// Drop deletes the scratch store.
func (s *Scratch) Drop(ctx context.Context) error { return s.drop(ctx) }

// Miscount adds to the counts of a feed's first window in the stream layer, as a faulty job or a stray UPDATE would.
func (s *Scratch) Miscount(ctx context.Context, feed string) error {
	return execOnce(ctx, s.URL, `UPDATE windows SET count = count + 7 WHERE feed = $1 AND run = 0
		AND window_start = (SELECT min(window_start) FROM windows WHERE feed = $1 AND run = 0)`, feed)
}

// execOnce runs a statement on a connection of its own.
func execOnce(ctx context.Context, ref secret.Ref, statement string, args ...any) error {
	s, err := connect(ref)
	if err != nil {
		return err
	}
	_, err = s.db.ExecContext(ctx, statement, args...)
	return errors.Join(s.blame(err), s.Close())
}

func removeSQLite(path string) (all error) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(path + suffix); !errors.Is(err, fs.ErrNotExist) {
			all = errors.Join(all, err)
		}
	}
	return all
}
