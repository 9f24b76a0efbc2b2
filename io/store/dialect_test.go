package store

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
)

func TestSQLitePathIsTakenAsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b%20?#é.db")
	open(t, secret.Ref("sqlite:"+path))
	assert.FileExists(t, path)
}

func TestBadAddressIsNamed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/text", []byte(strings.Repeat("not a database\n", 99)), 0o600))
	for address, want := range map[string]string{
		"":                            "neither sqlite:PATH nor postgres://",
		"sqlite:":                     "neither sqlite:PATH nor postgres://",
		"env:PLUMBLINE_UNSET":         "PLUMBLINE_UNSET is not set",
		"sqlite:" + dir + "/no/store": "store sqlite:" + dir + "/no/store: ",
		"sqlite:" + dir + "/text":     "not a database",
	} {
		_, err := Open(t.Context(), secret.Ref(address))
		require.ErrorContains(t, err, want)
	}
}

// connect dials nothing, so these addresses are only read.
func TestPasswordIsInNoNameOrError(t *testing.T) {
	for address, usable := range map[string]bool{
		"postgres://me:hunter2@127.0.0.1/db":              true,
		"postgresql://me:hunter%402@127.0.0.1/db":         true,
		"postgres://127.0.0.1/db?password=hunter2":        true,
		"postgres://127.0.0.1/db?user=me@home":            true,
		"postgres://me:hunter2@127.0.0.1:port/db":         false,
		"postgres://me:hunter2@127.0.0.1/db?sslmode=nope": false,
		"postgres://me:hunter%zz@127.0.0.1/db":            false,
		"postgres://me:12/hunter2@127.0.0.1/db":           false,
		"postgres://me:/hunter2@127.0.0.1/db":             false,
		"postgres://me:a@hunter2@127.0.0.1/db":            false,
		"postgres://me:a@hunter2/b@127.0.0.1/db":          false,
		"postgres:me:hunter2@127.0.0.1/db":                false,
		"mysql://me:hunter2@127.0.0.1/db":                 false,
		"host=127.0.0.1 password=hunter2":                 false,
	} {
		s, err := connect(secret.Ref(address))
		assert.Equal(t, usable, err == nil, address)
		assert.NotContains(t, fmt.Sprint(s, err), "hunter", address)
		if err == nil {
			require.NoError(t, s.Close())
		}
	}
}

func TestRefusedLoginShowsNoPassword(t *testing.T) {
	address, err := url.Parse(string(rig.Postgres(t)))
	require.NoError(t, err)
	address.User = url.UserPassword("nobody", "hunter2")
	_, err = Open(t.Context(), secret.Ref(address.String()))
	require.ErrorContains(t, err, "store postgres://nobody@")
	assert.NotContains(t, err.Error(), "hunter2")
}
