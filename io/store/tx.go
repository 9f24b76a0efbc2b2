package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/transforms/worker"
)

// Tx is a transaction on one feed. It implements lambda.View. In its SQL, $1 is always the feed.
type Tx struct {
	ctx   context.Context
	tx    *sql.Tx
	store *Store
	feed  string
}

// View runs body on a feed as of one moment. Body may have written output already, so it is not tried again.
func (s *Store) View(ctx context.Context, feed string, body func(*Tx) error) error {
	return s.read(ctx, worker.Brief, feed, func(tx *Tx) error { return pass(body(tx)) })
}

func (s *Store) read(ctx context.Context, p worker.Patience, feed string, body func(*Tx) error) error {
	return s.retry(ctx, p, func() error {
		return s.transact(ctx, &sql.TxOptions{ReadOnly: true, Isolation: s.snapshot}, feed, body)
	})
}

func (s *Store) write(ctx context.Context, p worker.Patience, feed string, body func(*Tx) error) error {
	return s.retry(ctx, p, func() error {
		if s.oneWriter {
			s.writing.Lock()
			defer s.writing.Unlock()
		}
		return s.transact(ctx, nil, feed, func(tx *Tx) error {
			if s.beforeWrite != "" {
				if _, err := tx.tx.ExecContext(ctx, s.beforeWrite); err != nil {
					return err
				}
			}
			return body(tx)
		})
	})
}

func (s *Store) transact(ctx context.Context, options *sql.TxOptions, feed string, body func(*Tx) error) error {
	tx, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit, and otherwise a better error is on its way
	if err := body(&Tx{ctx, tx, s, feed}); err != nil || options != nil && options.ReadOnly {
		return err // a read is not committed: if that failed, body would run twice
	}
	return tx.Commit()
}

// args puts the feed first, and turns named types into plain ones: pgx would send a type's String.
func (t *Tx) args(args []any) []any {
	plain := append(make([]any, 0, 1+len(args)), t.feed)
	for _, arg := range args {
		value, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			value = arg // the driver says what is wrong with it
		}
		plain = append(plain, value)
	}
	return plain
}

// exec returns the number of rows changed.
func (t *Tx) exec(query string, args ...any) (int64, error) {
	result, err := t.tx.ExecContext(t.ctx, query, t.args(args)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// execAll runs several statements that take the same arguments.
func (t *Tx) execAll(queries []string, args ...any) error {
	for _, query := range queries {
		if _, err := t.exec(query, args...); err != nil {
			return err
		}
	}
	return nil
}

// each scans every row into the same places, and calls row after each.
func (t *Tx) each(query string, args, into []any, row func() error) error {
	rows, err := t.tx.QueryContext(t.ctx, query, t.args(args)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := row(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans a single row, and leaves the places as they are if there is none.
func (t *Tx) one(query string, args []any, into ...any) error {
	return t.each(query, args, into, func() error { return nil })
}

// list is the arguments of a statement, or the places for a row.
func list(values ...any) []any { return values }

// insert adds rows to a table whose first column is the feed. tail says what to do on a conflict.
func (t *Tx) insert(table string, rows [][]any, tail string) error {
	var statement *sql.Stmt // it ends with the transaction
	prepared, ctx := 0, t.ctx
	if t.store.batchRows == 1 { // a row takes no time, and to watch the context takes a goroutine for each
		ctx = context.WithoutCancel(ctx)
	}
	for batch := range slices.Chunk(rows, t.store.batchRows) {
		var err error
		if len(batch) != prepared {
			query := "INSERT INTO " + table + " VALUES " + placeholders(len(batch), len(batch[0])) + " " + tail
			if statement, err = t.tx.PrepareContext(t.ctx, query); err != nil {
				return err
			}
			prepared = len(batch)
		}
		if _, err := statement.ExecContext(ctx, t.args(slices.Concat(batch...))...); err != nil {
			return err
		}
	}
	return nil
}

func placeholders(rows, columns int) string {
	var b strings.Builder
	for row := range rows {
		b.WriteString(",($1")
		for column := range columns {
			fmt.Fprintf(&b, ",$%d", 2+row*columns+column)
		}
		b.WriteString(")")
	}
	return b.String()[1:]
}

// asJSON stores a value as JSON text.
type asJSON[T any] struct{ value *T }

func jsonOf[T any](value *T) asJSON[T] { return asJSON[T]{value} }

func (j asJSON[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	return string(text), err
}

func (j asJSON[T]) Scan(column any) error {
	text, ok := column.(string)
	if *j.value = *new(T); !ok {
		return stop{errors.New("not text")}
	}
	if err := json.Unmarshal([]byte(text), j.value); err != nil {
		return stop{err}
	}
	return nil
}

// clean replaces what PostgreSQL does not take as text: NUL, and bytes that are not UTF-8.
func clean(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

// blob keeps an empty slice from being stored as NULL.
func blob(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}
