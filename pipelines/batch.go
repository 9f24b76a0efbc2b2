package pipelines

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/io/spill"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/transforms"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

// scanGraph is the first half of the batch. It reads the log or the files once, for any number of days.
//
//	Kafka range or files ▶ decode ▶ spill by day
func scanGraph(s beam.Scope, job worker.Job, f feed.Feed, from source, days spill.Days) {
	messages := from.read(s, job)
	blocks := transforms.Decode(s, f, messages)
	days.Write(s, blocks)
}

// dayGraph is the second half. It judges one day alone.
//
//	spill by identity ▶ ledger ▶ spill by window ▶ window ▶ the run's rows
//	                       ╰───────── dead letters ──────────╯
func dayGraph(s beam.Scope, job worker.Job, f feed.Feed, from source, day *spill.Day, run store.Run) Results {
	buckets := day.Buckets(s)
	commits := transforms.Recount(s, f, buckets)
	shares, late, refused := transforms.Outputs(s, commits)
	panes := transforms.WindowMerged(s, f, day.Merge(s, shares))
	store.WritePanes(s, run, panes)
	if f.Latest.Key != "" {
		store.WriteVersions(s, run, day.MergeVersions(s, commits))
	}

	whole, conflicts := day.InLogOrder(s, refused)
	_, _, refilled := transforms.Outputs(s, from.refill(s, job, day, conflicts))
	store.WriteAsides(s, run, whole)
	store.WriteAsides(s, run, refilled)
	day.Tally(s, commits)

	return Results{f, panes, late, []beam.PCollection{transforms.DeadLetters(s, whole), transforms.DeadLetters(s, refilled)}}
}
