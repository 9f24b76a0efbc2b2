package pipelines

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/plumbline/plumbline/io/input"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/spill"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// source is where a batch gets its messages.
type source interface {
	// size returns the number of offsets to read.
	size() int64
	// read returns a PCollection<*topic.Poll>.
	read(s beam.Scope, job worker.Job) beam.PCollection
	// refill gives their bytes to the asides in a PCollection<*ledger.Commit>.
	refill(s beam.Scope, job worker.Job, day *spill.Day, commits beam.PCollection) beam.PCollection
	// describe tells a run what it was read from, and returns where its frames are in the log.
	describe(run *lambda.Run, day *spill.Day) []topic.Span
}

// logRanges is a range of each partition of a topic.
type logRanges struct {
	feed   feed.Feed
	topic  kafka.Topic
	ranges []lambda.Range
}

func (l logRanges) size() int64 { return lambda.Size(l.ranges) }

func (l logRanges) read(s beam.Scope, job worker.Job) beam.PCollection {
	l.topic.Job = job
	return kafka.ReadRange(s, l.topic, l.ranges)
}

func (l logRanges) refill(s beam.Scope, job worker.Job, _ *spill.Day, commits beam.PCollection) beam.PCollection {
	l.topic.Job = job
	return kafka.Refill(s, l.topic, l.feed, commits)
}

func (l logRanges) describe(run *lambda.Run, day *spill.Day) []topic.Span {
	run.TopicID, run.Read = l.topic.ID, l.ranges
	return day.Spans
}

// inputFiles is files in place of the topic.
type inputFiles struct{ *input.Set }

func (in inputFiles) size() int64 { return in.Size() }

func (in inputFiles) read(s beam.Scope, job worker.Job) beam.PCollection {
	return input.Read(s, job, in.Set)
}

func (in inputFiles) refill(s beam.Scope, _ worker.Job, day *spill.Day, commits beam.PCollection) beam.PCollection {
	return input.Refill(s, in.Set, day, commits)
}

func (in inputFiles) describe(run *lambda.Run, _ *spill.Day) []topic.Span {
	for _, file := range in.Files {
		run.Input = append(run.Input, file.Path)
	}
	return nil
}
