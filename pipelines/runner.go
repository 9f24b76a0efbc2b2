package pipelines

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/hooks"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"

	"github.com/plumbline/plumbline/transforms/worker"
)

// BeamLog takes the logs of Beam and Prism, which write to the default slog logger. Set it before the first job.
var BeamLog = slog.DiscardHandler

// embedded starts the Prism that runs every job of this process.
var embedded = sync.OnceValues(func() (jobpb.JobServiceClient, error) {
	if !beam.Initialized() {
		beam.Init()
		slog.SetDefault(slog.New(BeamLog))
	}
	// The worker is this process. Sending its logs through the runner only loses them, loudly, when a job ends.
	hooks.DisableHook(harness.DefaultRemoteLoggingHook)
	return prism.CreateJobServer(context.Background(), prism.Options{})
})

// submitting guards Beam's global options.
var submitting sync.Mutex

// run builds a graph and runs it to its end on the embedded runner, calling watch a few times a second.
//
// It speaks to the Job API itself: prism.Execute leaves a temporary file behind for each job, and a job that it
// started runs on after a cancel.
func run(ctx context.Context, build func(beam.Scope, worker.Job), watch func(worker.Job)) (err error) {
	client, err := embedded()
	if err != nil {
		return fmt.Errorf("start the runner: %w", err)
	}
	job := worker.NewJob()
	defer func() { err = errors.Join(err, job.Release()) }()
	pipeline, s := beam.NewPipelineWithRoot()
	build(s, job)

	workers, err := extworker.StartLoopback(ctx, 0)
	if err != nil {
		return fmt.Errorf("start the worker: %w", err)
	}
	defer workers.Stop(ctx) //nolint:errcheck // it has no failure
	id, err := submit(ctx, client, pipeline, workers)
	if err != nil {
		return fmt.Errorf("submit the job: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- runnerlib.WaitForCompletion(ctx, client, id) }()
	for tick := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-tick:
			watch(job)
		case err := <-ended:
			if ctx.Err() != nil {
				_, _ = client.Cancel(context.WithoutCancel(ctx), &jobpb.CancelJobRequest{JobId: id}) // it may have ended already
				return context.Cause(ctx)
			}
			if stumbled(err) {
				return errStumbled
			}
			return worker.Cause(err)
		}
	}
}

func submit(ctx context.Context, client jobpb.JobServiceClient, pipeline *beam.Pipeline, workers *extworker.Loopback) (string, error) {
	submitting.Lock()
	defer submitting.Unlock()
	edges, _, err := pipeline.Build()
	if err != nil {
		return "", err
	}
	environment, err := graphx.CreateEnvironment(ctx, "beam:env:external:v1", workers.EnvironmentConfig)
	if err != nil {
		return "", err
	}
	model, err := graphx.Marshal(edges, &graphx.Options{Environment: environment})
	if err != nil {
		return "", err
	}
	// A loopback worker needs no binary, but the protocol wants one staged.
	if err := runnerlib.UpdateGoEnvironmentWorker(os.DevNull, model); err != nil {
		return "", err
	}
	id, staging, token, err := runnerlib.Prepare(ctx, client, model, &runnerlib.JobOptions{Name: "plumbline", Loopback: true})
	if err != nil {
		return "", err
	}
	if token, err = runnerlib.Stage(ctx, id, staging, os.DevNull, token); err != nil {
		return "", err
	}
	return runnerlib.Submit(ctx, client, id, token)
}

func unwatched(worker.Job) {}
