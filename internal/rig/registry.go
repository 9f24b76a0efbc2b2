package rig

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/sr/srfake"
)

// Registry is a fake schema registry on the loopback interface.
type Registry struct {
	*srfake.Registry
	// URL has a path that no other test has, since schemas are cached by address and ports are used again.
	URL string
	// Requests counts those that came, answered or not.
	Requests atomic.Int64
	down     atomic.Bool
}

// NewRegistry starts a registry for the test.
func NewRegistry(t testing.TB, options ...srfake.Option) *Registry {
	r, path := &Registry{Registry: srfake.NewRegistry(options...)}, "/"+Name()
	server := httptest.NewServer(http.StripPrefix(path, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.Requests.Add(1); r.down.Load() {
			panic(http.ErrAbortHandler)
		}
		r.Handler().ServeHTTP(w, request)
	})))
	t.Cleanup(server.Close)
	r.URL = server.URL + path
	return r
}

// Down makes the registry drop every connection, until Up. It keeps its port, which another test might take.
func (r *Registry) Down() { r.down.Store(true) }

// Up ends an outage.
func (r *Registry) Up() { r.down.Store(false) }
