package pipelines

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/transforms"
	"github.com/plumbline/plumbline/transforms/worker"
)

func init() {
	kafka.RegisterRead[store.Attempt]()
	transforms.RegisterLedger[store.Attempt]()
}

// streamGraph is the streaming job of one feed.
//
//	Kafka ▶ decode ▶ ledger ▶ commit ▶ window ▶ final rows
//	  ▲                         │ ╰─ late records, dead letters
//	  ╰───────── pace ──────────╯
func streamGraph(s beam.Scope, source kafka.Source, attempt store.Attempt) Results {
	f := source.Feed
	topic := kafka.Topic{Job: source.Job, Kafka: source.Kafka, Name: f.Topic, ID: attempt.TopicID, Patience: worker.Endless}

	messages := kafka.Read(s, source, attempt)
	blocks := transforms.Decode(s, f, messages)
	commits := transforms.Ledger(s, source.Job, f, source.From.Progress, attempt, blocks)
	committed := store.Commit(s, attempt, kafka.Refill(s, topic, f, commits))
	shares, late, refused := transforms.Outputs(s, committed)
	panes := transforms.Window(s, f, shares)
	store.Finalize(s, attempt, panes)

	return Results{f, panes, late, []beam.PCollection{transforms.DeadLetters(s, refused)}}
}
