package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/plumbline/plumbline/internal/rig"
)

// headStart is how much load is there before the jobs start, so that they hold every open window from the first minute.
const headStart = 12 * time.Minute

type soakCmd struct {
	For    time.Duration `default:"30m" help:"How long to follow the load before any fault."`
	Rate   int           `default:"20000" help:"Frames a second."`
	Kills  int           `default:"3" help:"How often to kill each job."`
	Outage time.Duration `default:"1m" help:"How long each store is down."`
}

func (c *soakCmd) Run(ctx context.Context, b *bench) (err error) {
	server, err := rig.StartPostgres(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	jobs := []*follower{{name: "SQLite"}, {name: "PostgreSQL", server: server}}
	for i, store := range []string{"", server.URL()} {
		if jobs[i].project, err = b.newProject(ctx, "soak", byRegion, store); err != nil {
			return err
		}
		jobs[i].rate = int64(c.Rate)
	}

	loading, stopLoad := context.WithCancel(ctx)
	defer stopLoad()
	gen := jobs[0].command(loading, "gen --records=%d --rate=%d --sources=1000 --duplicates=1%% --start=%d", 1<<40, c.Rate, time.Now().Add(-headStart).Unix())
	gen.Cancel = func() error { return gen.Process.Signal(os.Interrupt) } // it then prints the answers so far
	var answers outcome
	sent := make(chan error, 1)
	go func() {
		var err error
		answers, err = measure(gen)
		sent <- err
	}()
	for held := int64(0); held < int64(headStart.Seconds())*int64(c.Rate) && len(sent) == 0; time.Sleep(time.Second) {
		held, _ = jobs[0].held(ctx) // the topic may not be there yet
	}

	if err := c.follow(ctx, jobs); err != nil {
		return err
	}
	for _, job := range jobs {
		if err := errors.Join(job.crash(ctx, c.Kills), job.rideOut(ctx, c.Outage)); err != nil {
			return fmt.Errorf("%s: %w", job.name, err)
		}
	}
	stopLoad()
	if err := <-sent; err != nil {
		return err
	}
	for _, job := range jobs {
		err = errors.Join(err, job.finish(ctx, answers))
	}
	return err
}

// follow prints each job's most resident memory in each sixth of the soak.
func (c *soakCmd) follow(ctx context.Context, jobs []*follower) error {
	for _, job := range jobs {
		took, err := job.start(ctx)
		if err != nil {
			return err
		}
		log.Printf("%s: read the head start in %.1f s", job.name, took.Seconds())
	}
	for part := 1; part <= 6; part++ {
		peaks, err := peakMB(ctx, c.For/6, jobs...)
		if err != nil {
			return err
		}
		fmt.Printf("up to %s: %.0f MB on %s, %.0f MB on %s\n", c.For*time.Duration(part)/6, peaks[0], jobs[0].name, peaks[1], jobs[1].name)
	}
	return nil
}
