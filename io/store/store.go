// Package store keeps both layers, the stream's commits and the reports in SQLite or PostgreSQL. The two share all
// their SQL; what differs is in dialect.go.
package store

import (
	"bytes"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"testing/fstest"

	"github.com/pressly/goose/v3"

	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/transforms/worker"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open store. It is safe for concurrent use.
type Store struct {
	db *sql.DB
	dialect
	// writing queues this process's writers where the database takes one at a time, and would have them poll.
	writing sync.Mutex
}

// Open connects to the store at a URL, makes it if need be, and brings its schema up to date.
func Open(ctx context.Context, url secret.Ref) (*Store, error) {
	s, err := connect(url)
	if err != nil {
		return nil, err
	}
	if err := s.retry(ctx, worker.Brief, func() error { return s.migrate(ctx) }); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close drops the store's connections.
func (s *Store) Close() error { return s.db.Close() }

// String names the store, without any password.
func (s *Store) String() string { return s.name }

func (s *Store) migrate(ctx context.Context) error {
	if s.setup != "" {
		if _, err := s.db.ExecContext(ctx, s.setup); err != nil {
			return err
		}
	}
	provider, err := goose.NewProvider(s.goose, s.db, s.migrations(), append(s.migrating, goose.WithTableName("plumbline_schema"))...)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case stored > known:
		return stop{fmt.Errorf("its schema is version %d, from a newer plumbline; this one knows up to version %d", stored, known)}
	case stored < known:
		_, err = provider.Up(ctx)
	}
	return err
}

// migrations returns them in the store's dialect.
func (s *Store) migrations() fs.FS {
	files := fstest.MapFS{}
	entries, _ := migrations.ReadDir("migrations") // the folder is embedded above
	for _, entry := range entries {
		text, _ := migrations.ReadFile("migrations/" + entry.Name())
		files[entry.Name()] = &fstest.MapFile{Data: bytes.ReplaceAll(text, []byte("/* clustered */"), []byte(s.clustered))}
	}
	return files
}

// stop marks an error that is not the database's, and that no retry can mend.
type stop struct{ error }

func (e stop) Unwrap() error { return e.error }

// retry runs op through an outage. Every op here is safe to run again after it has succeeded unseen.
func (s *Store) retry(ctx context.Context, p worker.Patience, op func() error) error {
	return p.Retry(ctx, func() error {
		err := s.blame(op())
		if _, final := errors.AsType[stop](err); final || s.refused(err) || p == worker.Brief && s.hopeless(err) {
			return worker.Permanent(err)
		}
		return err
	})
}

// blame names the store in an error.
func (s *Store) blame(err error) error {
	if _, passed := errors.AsType[passing](err); err == nil || passed {
		return err
	}
	return fmt.Errorf("store %s: %w", s, err)
}

// passing marks a caller's error on its way through the store.
type passing struct{ error }

func (e passing) Unwrap() error { return e.error }

// pass returns a caller's error as it is, with no retry.
func pass(err error) error {
	if err == nil {
		return nil
	}
	return stop{passing{err}}
}

// Handle names a feed in a store to the DoFns of a job.
type Handle struct {
	Job  worker.Job
	URL  secret.Ref
	Feed string
	// Patience is how long the store may be out of reach.
	Patience worker.Patience
}

func (h Handle) open() (*Store, error) {
	return worker.Shared(h.Job, "store", func() (*Store, error) { return connect(h.URL) })
}

func (h Handle) write(ctx context.Context, body func(*Tx) error) error {
	s, err := h.open()
	if err == nil {
		err = s.write(ctx, h.Patience, h.Feed, body)
	}
	return worker.Fail(err)
}

func (h Handle) read(ctx context.Context, body func(*Tx) error) error {
	s, err := h.open()
	if err == nil {
		err = s.read(ctx, h.Patience, h.Feed, body)
	}
	return worker.Fail(err)
}
