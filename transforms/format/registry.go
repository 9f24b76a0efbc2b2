package format

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

var (
	// ErrRegistry means that the registry gave no answer, so that nothing is known about the payload.
	ErrRegistry = errors.New("schema registry")
	// ErrNoSchema is the registry's own answer that it has no such schema or subject.
	ErrNoSchema = errors.New("not in the registry")
)

// SchemaID names a schema in a registry: by its GUID, or if that is zero, by its number.
type SchemaID struct {
	Number uint32
	GUID   [16]byte
}

// ByGUID reports whether id is a GUID.
func (id SchemaID) ByGUID() bool { return id.GUID != [16]byte{} }

func (id SchemaID) String() string {
	if g := id.GUID; id.ByGUID() {
		return fmt.Sprintf("%x-%x-%x-%x-%x", g[:4], g[4:6], g[6:8], g[8:10], g[10:])
	}
	return strconv.FormatUint(uint64(id.Number), 10)
}

// Registry is a Confluent-compatible schema registry. Any error but ErrRegistry is the registry's answer.
type Registry interface {
	// Schema returns a schema with all that it imports.
	Schema(ctx context.Context, id SchemaID) (feed.Schema, error)
	// Latest returns a subject's newest schema.
	Latest(ctx context.Context, subject string) (SchemaID, feed.Schema, error)
	// Add registers a schema and its imports, unless the subject has it already.
	Add(ctx context.Context, subject string, s feed.Schema) (SchemaID, error)
}

var client func(feed.Registry, worker.Patience) Registry

// SetRegistryClient is for the init function of io/registry, which keeps I/O out of the transforms.
func SetRegistryClient(open func(feed.Registry, worker.Patience) Registry) { client = open }

// openRegistry returns nil for a feed that has none.
func openRegistry(r feed.Registry, p worker.Patience) (Registry, error) {
	switch {
	case r.URL == "":
		return nil, nil
	case client == nil:
		return nil, errors.New("this program has no registry client: import plumbline's io/registry")
	default:
		return client(r, p), nil
	}
}
