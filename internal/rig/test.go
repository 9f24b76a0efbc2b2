package rig

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // for SQL
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	_ "modernc.org/sqlite" // for SQL

	"github.com/plumbline/plumbline/io/secret"
)

// The environment variables that give tests real servers. Without them, tests need only Go.
const (
	KafkaEnv    = "PLUMBLINE_TEST_KAFKA"    // HOST:PORT of an Apache Kafka broker
	PostgresEnv = "PLUMBLINE_TEST_POSTGRES" // the URL of a database in which tests may make schemas
)

// Name returns a name for a topic or a schema that no other test has.
func Name() string { return "t" + strings.ToLower(rand.Text()[:12]) }

// Brokers returns the broker that KafkaEnv names, or else starts a fake one for the test.
func Brokers(t testing.TB) []string {
	t.Helper()
	if addr := os.Getenv(KafkaEnv); addr != "" {
		return []string{addr}
	}
	return Fake(t, kfake.NumBrokers(1)).ListenAddrs()
}

// Fake starts a fake cluster, for a test that injects faults.
func Fake(t testing.TB, options ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	cluster, err := kfake.NewCluster(options...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// SQLite returns the address of an empty store.
func SQLite(t testing.TB) secret.Ref {
	return secret.Ref("sqlite:" + filepath.Join(t.TempDir(), "plumbline.db"))
}

// Postgres returns the address of an empty store, in a schema of its own. It skips the test unless PostgresEnv is set.
func Postgres(t testing.TB) secret.Ref {
	t.Helper()
	address, err := url.Parse(os.Getenv(PostgresEnv))
	require.NoError(t, err)
	if address.Scheme == "" {
		t.Skip(PostgresEnv + " is not set")
	}
	db, err := sql.Open("pgx", address.String())
	require.NoError(t, err)
	schema := Name()
	_, err = db.Exec("CREATE SCHEMA " + schema)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := db.Exec("DROP SCHEMA " + schema + " CASCADE")
		require.NoError(t, err)
		require.NoError(t, db.Close())
	})
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return secret.Ref(address.String())
}

// EachStore runs a test on an empty store of each kind.
func EachStore(t *testing.T, test func(*testing.T, secret.Ref)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQL opens a store's database directly, to damage it.
func SQL(t testing.TB, store secret.Ref) *sql.DB {
	t.Helper()
	driver, address := "pgx", string(store)
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok {
		driver, address = "sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+"?_pragma=busy_timeout(10000)"
	}
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}
