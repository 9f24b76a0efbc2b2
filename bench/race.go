package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/plumbline/plumbline/internal/rig"
)

type raceCmd struct {
	Records  int      `default:"15000000" help:"Records on each topic, before 1% are repeated."`
	Size     int      `default:"256" help:"Bytes in a payload."`
	Payloads []string `default:"opaque,json" enum:"opaque,json" help:"The kinds of payload."`
	Jobs     []string `default:"plumbline,flink,streams" enum:"plumbline,flink,streams" help:"What to run."`
	Runs     int      `default:"3" help:"Runs of each job. The median is printed."`
}

var totalsOf = map[string]string{"opaque": bySource, "json": byRegion}

func newTable(header string) *tabwriter.Writer {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(table, header+"\t")
	return table
}

func (c *raceCmd) Run(ctx context.Context, b *bench) error {
	table := newTable("payload\tjob\tframes/s\twarm frames/s\tpeak MB\toverall ÷ Flink warm\twarm ÷ Flink warm")
	for _, payload := range c.Payloads {
		runs, err := c.race(ctx, b, payload)
		if err != nil {
			return err
		}
		for _, job := range c.Jobs {
			r, ratios := medians(runs[job]), "\t"
			if runs["flink"] != nil {
				flink := medians(runs["flink"]).WarmRate
				ratios = fmt.Sprintf("%.2f\t%.2f", r.Rate/flink, r.WarmRate/flink)
			}
			_, _ = fmt.Fprintf(table, "%d B %s\t%s\t%.0f\t%.0f\t%.0f\t%s\t\n", c.Size, payload, job, r.Rate, r.WarmRate, r.peakMB, ratios)
		}
	}
	return table.Flush()
}

// race fills a topic, and lets the jobs take turns on it.
func (c *raceCmd) race(ctx context.Context, b *bench, payload string) (runs map[string][]outcome, err error) {
	p, err := b.newProject(ctx, payload, totalsOf[payload], "")
	if err != nil {
		return nil, err
	}
	answers, err := p.fill(ctx, fmt.Sprintf("--records=%d --size=%d --opaque=%t", c.Records, c.Size, payload == "opaque"))
	if err != nil {
		return nil, err
	}
	// A pass that is not timed, or the first job alone would meet a broker that is not compiled yet, and a cold disk.
	if _, err := b.runJob(ctx, c.Jobs[0], payload, answers.Frames); err != nil {
		return nil, err
	}
	runs = map[string][]outcome{}
	for range c.Runs {
		for _, job := range c.Jobs {
			r, err := b.runJob(ctx, job, payload, answers.Frames)
			if err := cmp.Or(err, check(job, r.Accepted, answers.Accepted)); err != nil {
				return nil, err
			}
			log.Printf("%s, %s: %.0f frames/s, %.0f warm, %.0f MB", payload, job, r.Rate, r.WarmRate, r.peakMB)
			runs[job] = append(runs[job], r)
		}
	}
	return runs, errors.Join(p.Kafka.Delete(ctx, p.topic), p.remove())
}

func (b *bench) runJob(ctx context.Context, job, payload string, frames int64) (outcome, error) {
	if err := b.warm(payload); err != nil {
		return outcome{}, err
	}
	if job == "plumbline" {
		return b.stream(ctx, payload, frames)
	}
	root, err := rig.Root()
	if err != nil {
		return outcome{}, err
	}
	peer := map[string]string{"flink": "Flink", "streams": "Streams"}[job]
	mode := map[string]string{"opaque": "raw", "json": "json"}[payload]
	return measure(exec.CommandContext(ctx, filepath.Join(root, "testdata/peers/run"), peer, b.broker, payload, strconv.FormatInt(frames, 10), mode))
}

// stream times the whole command, from its start to its exit. The peers' clocks start at their first frame.
func (b *bench) stream(ctx context.Context, payload string, frames int64) (r outcome, err error) {
	p, err := b.newProject(ctx, payload, totalsOf[payload], "")
	if err != nil {
		return r, err
	}
	ended := make(chan error, 1)
	go func() {
		var err error
		r, err = measure(p.command(ctx, "stream --until-caught-up"))
		ended <- err
	}()
	half, halfFrames := time.Now(), int64(0)
	for halfFrames < frames/2 && len(ended) == 0 {
		time.Sleep(20 * time.Millisecond)
		if state, err := p.State(ctx, payload); err == nil {
			half, halfFrames = time.Now(), state.Counts.Frames()
		}
	}
	err = <-ended
	r.Rate, r.WarmRate = float64(frames)/r.took.Seconds(), float64(frames-halfFrames)/time.Since(half).Seconds()
	return r, errors.Join(err, p.remove())
}

func medians(runs []outcome) outcome {
	median := func(of func(outcome) float64) float64 {
		slices.SortFunc(runs, func(a, b outcome) int { return cmp.Compare(of(a), of(b)) })
		return of(runs[len(runs)/2])
	}
	return outcome{
		Rate:     median(func(r outcome) float64 { return r.Rate }),
		WarmRate: median(func(r outcome) float64 { return r.WarmRate }),
		peakMB:   median(func(r outcome) float64 { return r.peakMB }),
	}
}
