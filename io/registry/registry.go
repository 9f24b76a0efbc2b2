// Package registry is the client of a Confluent-compatible schema registry. Importing it lets transforms/format use one.
package registry

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() { format.SetRegistryClient(Open) }

// The limits on what one schema refers to, directly or not.
const (
	maxImports = 1000
	maxSchema  = 16 << 20 // bytes, with the imports
)

var formats = map[sr.SchemaType]string{sr.TypeAvro: feed.Avro, sr.TypeProtobuf: feed.Protobuf, sr.TypeJSON: feed.JSON}

type registry struct {
	*cache
	patience worker.Patience
}

// Open returns a client that waits out an outage with p. All clients of one config share a cache.
func Open(config feed.Registry, p worker.Patience) format.Registry {
	return registry{cacheOf(config), p}
}

func (r registry) Schema(ctx context.Context, id format.SchemaID) (feed.Schema, error) {
	// A registry answers a number that is out of range as it would a wrong path, which would pass for an outage.
	if !id.ByGUID() && (id.Number == 0 || id.Number > math.MaxInt32) {
		return feed.Schema{}, format.ErrNoSchema
	}
	for {
		if s, known, err := r.recall(id, time.Now()); known {
			return s, err
		}
		flight := r.flights.DoChan(fmt.Sprint(id, " ", r.patience), func() (any, error) {
			if _, known, _ := r.recall(id, time.Now()); known { // another flight has landed since
				return nil, nil
			}
			s, err := r.fetch(ctx, id)
			if errors.Is(err, format.ErrRegistry) {
				if ctx.Err() != nil {
					return nil, nil //nolint:nilerr // this caller has left, and another that waits takes its place
				}
				return nil, err
			}
			r.keep(id, s, err, time.Now())
			return nil, nil
		})
		select {
		case result := <-flight:
			if result.Err != nil {
				return feed.Schema{}, result.Err
			}
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return feed.Schema{}, fmt.Errorf("%w: %w", format.ErrRegistry, ctx.Err())
		}
	}
}

func (r registry) fetch(ctx context.Context, id format.SchemaID) (feed.Schema, error) {
	found, err := r.get(ctx, func(c *connection) (s sr.SubjectSchema, err error) {
		if !id.ByGUID() {
			s.Schema, err = c.SchemaByID(ctx, int(id.Number))
			return s, err
		}
		s, err = c.SchemaByGUID(ctx, id.String())
		// An older registry has no path for GUIDs, and says so in its own way.
		if reply, ok := errors.AsType[*sr.ResponseError](err); ok && reply.ErrorCode == http.StatusNotFound {
			if _, err = c.SupportedTypes(ctx); err == nil {
				err = format.ErrNoSchema
			}
		}
		return s, err
	})
	if err != nil {
		return feed.Schema{}, err
	}
	return r.resolve(ctx, id, found.Schema)
}

func (r registry) Latest(ctx context.Context, subject string) (format.SchemaID, feed.Schema, error) {
	found, err := r.get(ctx, func(c *connection) (sr.SubjectSchema, error) { return c.SchemaByVersion(ctx, subject, -1) })
	if err != nil {
		return format.SchemaID{}, feed.Schema{}, err
	}
	id := format.SchemaID{Number: uint32(found.ID)}
	s, err := r.resolve(ctx, id, found.Schema)
	return id, s, err
}

// get asks for one schema.
func (r registry) get(ctx context.Context, request func(*connection) (sr.SubjectSchema, error)) (s sr.SubjectSchema, err error) {
	err = r.ask(ctx, func(c *connection) (err error) {
		if s, err = request(c); err == nil && s.Schema.Schema == "" {
			return errForeign
		}
		return err
	})
	return s, err
}

// resolve fetches all that a schema refers to, the nearest first.
func (r registry) resolve(ctx context.Context, id format.SchemaID, root sr.Schema) (feed.Schema, error) {
	s := feed.Schema{Format: formats[root.Type], Name: "schema " + id.String(), Text: root.Schema, Imports: map[string]string{}}
	if s.Format == feed.JSON { // its payloads are read without it
		return s, nil
	}
	ctx = sr.WithParams(ctx, sr.ShowDeleted) // messages outlive the versions that they were written with
	for queue := root.References; len(queue) > 0; queue = queue[1:] {
		ref := queue[0]
		if _, seen := s.Imports[ref.Name]; seen {
			continue
		}
		found, err := r.get(ctx, func(c *connection) (sr.SubjectSchema, error) { return c.SchemaByVersion(ctx, ref.Subject, ref.Version) })
		if err != nil {
			return s, fmt.Errorf("its import %.80q: %w", ref.Name, err)
		}
		s.Imports[ref.Name], queue = found.Schema.Schema, append(queue, found.References...)
		if len(s.Imports) > maxImports || len(queue) > maxImports*maxImports || size(s) > maxSchema {
			return s, fmt.Errorf("it has over %d imports, or takes over %d MiB with them", maxImports, maxSchema>>20)
		}
	}
	return s, nil
}
