package registry

import (
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
)

const (
	// missLife is how long the registry's no stands. A replica may learn of a schema a moment after its first message.
	missLife = 5 * time.Second
	// A full cache is emptied. The misses are kept apart, so that messages with made-up ids push no schema out.
	maxMisses = 10_000
	maxCached = 64 << 20 // bytes of schemas
)

// cache is what the process knows of one registry.
type cache struct {
	config  feed.Registry
	flights singleflight.Group

	mu      sync.Mutex
	client  *connection
	schemas map[format.SchemaID]feed.Schema
	size    int
	misses  map[format.SchemaID]miss
}

type miss struct {
	err   error
	until time.Time
}

var caches sync.Map // by feed.Registry

func cacheOf(config feed.Registry) *cache {
	c, _ := caches.LoadOrStore(config, &cache{
		config: config, schemas: map[format.SchemaID]feed.Schema{}, misses: map[format.SchemaID]miss{},
	})
	return c.(*cache)
}

// connection connects on first use, so that a command that reads no payload needs no password.
func (c *cache) connection() (_ *connection, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client == nil {
		c.client, err = connect(c.config)
	}
	return c.client, err
}

// recall returns the registry's last answer about id, if that still stands.
func (c *cache) recall(id format.SchemaID, now time.Time) (s feed.Schema, known bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.misses[id]; now.Before(m.until) {
		return s, true, m.err
	}
	s, known = c.schemas[id]
	return s, known, nil
}

func (c *cache) keep(id format.SchemaID, s feed.Schema, err error, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		if len(c.misses) >= maxMisses {
			clear(c.misses)
		}
		c.misses[id] = miss{err, now.Add(missLife)}
		return
	}
	if c.size += size(s); c.size > maxCached {
		clear(c.schemas)
		c.size = size(s)
	}
	c.schemas[id] = s
}

func size(s feed.Schema) int {
	n := len(s.Text)
	for _, text := range s.Imports {
		n += len(text)
	}
	return n
}
