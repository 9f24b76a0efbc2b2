package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/plumbline/plumbline/io/secret"
)

// dialect is what differs between the databases.
type dialect struct {
	name      string
	goose     goose.Dialect
	migrating []goose.ProviderOption
	// clustered takes the place of that word's comment in a migration.
	clustered string
	// setup, unless empty, is run before the migrations.
	setup string
	// snapshot makes every read of a transaction see the same moment.
	snapshot sql.IsolationLevel
	// beforeWrite, unless empty, starts each write transaction.
	beforeWrite string
	oneWriter   bool
	// batchRows is how many rows one INSERT takes.
	batchRows int
	// hopeless reports whether an error comes from the store's address or rights, so that waiting is of no use.
	hopeless func(error) bool
	// refused reports whether an error comes from the values in a statement, which are the same on every try.
	refused func(error) bool
}

// SQLitePath returns the file that an address names, if it is that of an SQLite store.
func SQLitePath[A ~string](address A) (path string, ok bool) {
	path, ok = strings.CutPrefix(string(address), "sqlite:")
	return path, ok && path != ""
}

func connect(ref secret.Ref) (*Store, error) {
	address, err := ref.Value()
	if err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	if path, ok := SQLitePath(address); ok {
		return connectSQLite(path)
	}
	if scheme, _, _ := strings.Cut(address, ":"); scheme == "postgres" || scheme == "postgresql" {
		return connectPostgres(address)
	}
	return nil, errors.New("store: the address is neither sqlite:PATH nor postgres://USER@HOST/DATABASE")
}

func connectSQLite(path string) (*Store, error) {
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(5000)", "synchronous(FULL)", "journal_size_limit(67108864)"},
	}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+"?"+options.Encode())
	return &Store{db: db, dialect: dialect{
		name: "sqlite:" + path, goose: goose.DialectSQLite3, oneWriter: true, clustered: "WITHOUT ROWID",
		// Large pages halve the cost of the journal's blobs. Their size is fixed once the file is in WAL mode.
		setup:     "PRAGMA page_size = 32768; PRAGMA journal_mode = WAL",
		batchRows: 1,
		hopeless:  sqliteCodes(sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_READONLY),
		refused:   sqliteCodes(sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_MISMATCH),
	}}, err
}

func sqliteCodes(codes ...int) func(error) bool {
	return func(err error) bool {
		e, ok := errors.AsType[*sqlite.Error](err)
		return ok && slices.Contains(codes, e.Code()&0xff)
	}
}

func connectPostgres(address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	// A bare / or @ in a password makes the rest of it the host or the database, which errors name.
	if err != nil || strings.Contains(config.Host+config.Database, "@") {
		return nil, errors.New("store: the PostgreSQL address cannot be read; write it as " +
			"postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, with any @ or / in the password as %40 or %2F")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 4 * time.Second
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 60))
	return &Store{db: stdlib.OpenDB(*config), dialect: dialect{
		name:  fmt.Sprintf("postgres://%s@%s:%d/%s", config.User, config.Host, config.Port, config.Database),
		goose: goose.DialectPostgres, migrating: []goose.ProviderOption{goose.WithSessionLocker(locker)},
		snapshot: sql.LevelRepeatableRead, batchRows: 256,
		// A job that is cut off in mid-commit must not hold its feed's row against the job that replaces it.
		beforeWrite: "SET LOCAL idle_in_transaction_session_timeout = '30s'",
		hopeless:    postgresCodes("28", "3D", "3F", "42501"), // authorization, database, schema, access
		refused:     postgresCodes("21", "22"),                // cardinality, data
	}}, err
}

func postgresCodes(prefixes ...string) func(error) bool {
	return func(err error) bool {
		e, ok := errors.AsType[*pgconn.PgError](err)
		return ok && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(e.Code, prefix) })
	}
}
