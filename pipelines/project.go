// Package pipelines builds and runs plumbline's three graphs: stream.go, batch.go and reconcile.go each hold one.
//
// A program of your own loads a config, opens a Project and calls Stream, Backfill or Reconcile. An Extension adds
// your transforms to the graphs.
package pipelines

import (
	"context"
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Project is a config with its store and its cluster at hand.
type Project struct {
	Config *Config
	Store  *store.Store
	Kafka  *kafka.Client
}

// Open opens the store of a config. The brokers are not contacted until something needs them.
func Open(ctx context.Context, c *Config) (*Project, error) {
	client, err := kafka.Dial(c.Kafka)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(ctx, c.Store)
	if err != nil {
		return nil, err
	}
	return &Project{c, s, client}, nil
}

// Close drops the project's connections.
func (p *Project) Close() error { return errors.Join(p.Kafka.Close(), p.Store.Close()) }

// State returns where a feed's stream layer stands.
func (p *Project) State(ctx context.Context, name string) (state lambda.State, err error) {
	err = p.Store.View(ctx, name, func(view *store.Tx) error {
		state, err = view.State()
		return err
	})
	return state, err
}

// Results are the outputs of one feed in one layer.
type Results struct {
	Feed feed.Feed
	// Panes is a PCollection<*totals.Pane>, in fixed windows.
	Panes beam.PCollection
	// Late is a PCollection<*block.Aside>, in the global window. In a batch it is empty.
	Late beam.PCollection
	// DeadLetters holds one or more of the same. Flattening them is left to whoever needs it, since Prism holds all
	// that it flattens in memory.
	DeadLetters []beam.PCollection
}

// Extension adds transforms to a graph. In a stream it sees only what has been committed.
type Extension func(beam.Scope, Results)
