package registry

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
	"golang.org/x/sync/errgroup"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	order = `{"type":"record","name":"Order","fields":[{"name":"n","type":"long"}]}`
	hasty = worker.Patience(50 * time.Millisecond)
)

var first = format.SchemaID{Number: 1}

func seeded(t *testing.T, options ...srfake.Option) *rig.Registry {
	fake := rig.NewRegistry(t, options...)
	fake.SeedSchema("orders-value", 1, 1, sr.Schema{Schema: order})
	return fake
}

func serve(t *testing.T, handler http.HandlerFunc) feed.Registry {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return feed.Registry{URL: server.URL + "/" + rig.Name()}
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestASchemaIsFetchedOnceForTheProcess(t *testing.T) {
	fake := seeded(t)
	var readers errgroup.Group
	for range 8 {
		readers.Go(func() error {
			_, err := Open(feed.Registry{URL: fake.URL}, worker.Long).Schema(t.Context(), first)
			return err
		})
	}
	require.NoError(t, readers.Wait())
	assert.EqualValues(t, 1, fake.Requests.Load())
	fake.Down()
	s, err := Open(feed.Registry{URL: fake.URL}, hasty).Schema(t.Context(), first)
	require.NoError(t, err)
	assert.Equal(t, feed.Avro, s.Format)
	assert.JSONEq(t, order, s.Text)
}

func TestNoOutagePassesForAMissingSchema(t *testing.T) {
	var strayed atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { strayed.Store(true) })
	closed := httptest.NewServer(nil)
	closed.Close()
	for want, config := range map[string]feed.Registry{
		"connection refused":                   {URL: closed.URL},
		"EOF":                                  serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
		"500 Internal Server Error":            serve(t, reply(500, `{"error_code":50001,"message":"store"}`)),
		"503 Service Unavailable":              serve(t, reply(503, "")),
		"429 Too Many Requests":                serve(t, reply(429, "")),
		"404 Not Found":                        serve(t, reply(404, "<html>no route</html>")),
		"404 Not Found: check registry.url":    serve(t, reply(404, `{"error_code":404,"message":"HTTP 404 Not Found"}`)),
		"the reply is not a schema registry's": serve(t, reply(200, "<html>log in</html>")),
		"not a schema registry's":              serve(t, reply(200, `{"status":"ok"}`)),
		"the reply is over 16 MiB":             serve(t, reply(200, strings.Repeat(" ", maxReply+1))),
		"302 Found":                            serve(t, http.RedirectHandler(elsewhere.URL, http.StatusFound).ServeHTTP),
		"307 Temporary Redirect":               serve(t, http.RedirectHandler("/again", http.StatusTemporaryRedirect).ServeHTTP),
		"registry.url must be like":            {URL: "registry:8081"},
		"variable PLUMBLINE_UNSET is not set":  {URL: closed.URL, Password: "env:PLUMBLINE_UNSET"},
		"registry.go holds no PEM certificate": {URL: closed.URL, CA: "registry.go"},
	} {
		_, err := Open(config, hasty).Schema(t.Context(), first)
		require.ErrorIs(t, err, format.ErrRegistry, want)
		require.NotErrorIs(t, err, format.ErrNoSchema, want)
		require.ErrorContains(t, err, want)
	}
	assert.False(t, strayed.Load())
}

func TestAnOutageIsWaitedOutThoughTheFirstToAskLeaves(t *testing.T) {
	fake := seeded(t)
	fake.Down()
	r := Open(feed.Registry{URL: fake.URL}, worker.Endless)
	ctx, leave := context.WithCancel(t.Context())
	ask := func(ctx context.Context) <-chan error {
		done, before := make(chan error, 1), fake.Requests.Load()
		go func() {
			_, err := r.Schema(ctx, first)
			done <- err
		}()
		require.Eventually(t, func() bool { return fake.Requests.Load() > before+1 }, time.Minute, time.Millisecond)
		return done
	}
	left, stayed := ask(ctx), ask(t.Context())
	leave()
	require.ErrorIs(t, <-left, format.ErrRegistry)
	fake.Up()
	require.NoError(t, <-stayed)
}

func TestAWrongPasswordFailsAtOnceAndIsNotShown(t *testing.T) {
	fake := seeded(t, srfake.WithAuth("Basic "+base64.StdEncoding.EncodeToString([]byte("ann:sesame"))))
	t.Setenv("RIGHT", "sesame")
	t.Setenv("WRONG", "hunter2")
	for _, config := range []feed.Registry{
		{URL: fake.URL, Username: "ann", Password: "env:WRONG"},
		{URL: strings.Replace(fake.URL, "//", "//ann:hunter2@", 1)},
	} {
		_, err := Open(config, worker.Endless).Schema(t.Context(), first)
		require.ErrorIs(t, err, format.ErrRegistry)
		require.ErrorContains(t, err, "check registry.username and registry.password")
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := Open(feed.Registry{URL: fake.URL, Username: "ann", Password: "env:RIGHT"}, worker.Endless).Schema(t.Context(), first)
	require.NoError(t, err)
}

func TestOnlyATrustedCertificateIsAccepted(t *testing.T) {
	server := httptest.NewUnstartedServer(seeded(t).Handler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := Open(feed.Registry{URL: server.URL}, worker.Endless).Schema(t.Context(), first)
	require.ErrorIs(t, err, format.ErrRegistry)
	require.ErrorContains(t, err, "check registry.ca")

	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	_, err = Open(feed.Registry{URL: server.URL, CA: ca}, worker.Endless).Schema(t.Context(), first)
	require.NoError(t, err)
}

func TestASecondAddressStandsInForTheFirst(t *testing.T) {
	down := seeded(t)
	down.Down()
	_, err := Open(feed.Registry{URL: down.URL + ", " + seeded(t).URL}, worker.Long).Schema(t.Context(), first)
	require.NoError(t, err)
}

func TestAMissIsRememberedBrieflyAndInBoundedMemory(t *testing.T) {
	fake := seeded(t)
	config := feed.Registry{URL: fake.URL}
	for _, id := range []format.SchemaID{{Number: 2}, {GUID: [16]byte{1}}, {}, {Number: math.MaxUint32}} {
		_, err := Open(config, worker.Long).Schema(t.Context(), id)
		require.ErrorIs(t, err, format.ErrNoSchema)
		require.NotErrorIs(t, err, format.ErrRegistry)
	}
	assert.EqualValues(t, 2, fake.Requests.Load(), "no registry has the last two")

	c, now := cacheOf(config), time.Now()
	c.keep(first, feed.Schema{Text: order}, nil, now)
	last := format.SchemaID{}
	for last.Number = 2; last.Number < 3*maxMisses; last.Number++ {
		c.keep(last, feed.Schema{}, format.ErrNoSchema, now)
	}
	last.Number--
	known := func(id format.SchemaID, at time.Time) bool {
		_, known, _ := c.recall(id, at)
		return known
	}
	assert.LessOrEqual(t, len(c.misses), maxMisses)
	assert.True(t, known(last, now))
	assert.False(t, known(last, now.Add(missLife)))
	assert.True(t, known(first, now.Add(time.Hour)))
}

func TestARegistryWithoutGUIDsIsNotDown(t *testing.T) {
	config := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/schemas/types") {
			reply(200, `["AVRO"]`)(w, r)
		} else {
			reply(404, `{"error_code":404,"message":"HTTP 404 Not Found"}`)(w, r)
		}
	})
	_, err := Open(config, worker.Long).Schema(t.Context(), format.SchemaID{GUID: [16]byte{1}})
	require.ErrorIs(t, err, format.ErrNoSchema)
}

func TestImportsComeBackAsTheyWereAdded(t *testing.T) {
	fake := rig.NewRegistry(t)
	r := Open(feed.Registry{URL: fake.URL}, worker.Long)
	s := feed.Schema{Format: feed.Protobuf, Text: `import "shop/a.proto"; import public 'b.proto'; import "google/protobuf/any.proto";`, Imports: map[string]string{
		"shop/a.proto": `import "c.proto"; message A {}`,
		"b.proto":      `import "c.proto"; message B {}`,
		"c.proto":      "// import \"b.proto\";\nmessage C {}",
	}}
	id, err := r.Add(t.Context(), "orders-value", s)
	require.NoError(t, err)
	require.NoError(t, fake.SetMode("", sr.ModeReadOnly))
	again, err := r.Add(t.Context(), "orders-value", s)
	require.NoError(t, err)
	latest, got, err := r.Latest(t.Context(), "orders-value")
	require.NoError(t, err)
	assert.Equal(t, []format.SchemaID{id, id}, []format.SchemaID{again, latest})
	assert.Equal(t, s.Imports, got.Imports)

	_, err = r.Add(t.Context(), "other-value", feed.Schema{Format: feed.Avro, Text: order})
	require.ErrorContains(t, err, "subject other-value: the registry refuses it")
	_, _, err = r.Latest(t.Context(), "other-value")
	require.ErrorIs(t, err, format.ErrNoSchema)
}

func TestEndlessImportsAreRefused(t *testing.T) {
	var requests atomic.Int64
	importing := func(name func(n int64) int64) feed.Registry {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"schema":"x","references":[{"name":"%d","subject":"s","version":1}]}`, name(requests.Add(1)))
		})
	}
	s, err := Open(importing(func(n int64) int64 { return n % 2 }), worker.Long).Schema(t.Context(), first)
	require.NoError(t, err, "a cycle")
	assert.Len(t, s.Imports, 2)
	_, err = Open(importing(func(n int64) int64 { return n }), worker.Long).Schema(t.Context(), first)
	require.ErrorContains(t, err, "over 1000 imports")
}
