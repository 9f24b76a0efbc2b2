// Command bench runs plumbline's streaming job, Flink and Kafka Streams on the same Apache Kafka topic, one after
// the other, and prints their rates and peak memory. It needs Java and Maven.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/plumbline/plumbline/internal/rig"
)

type options struct {
	Records  int      `default:"15000000" help:"Records on each topic, before 1% are repeated."`
	Size     int      `default:"256" help:"Bytes in a payload."`
	Payloads []string `default:"opaque,json" enum:"opaque,json" help:"The kinds of payload."`
	Jobs     []string `default:"plumbline,flink,streams" enum:"plumbline,flink,streams" help:"What to run."`
	Runs     int      `default:"3" help:"Runs of each job. The median is printed."`
}

func main() {
	var o options
	kong.Parse(&o)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options) (err error) {
	var b bench
	if b.dir, err = os.MkdirTemp("", "plumbline-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.binary, err = rig.Build(ctx, b.dir); err != nil {
		return err
	}
	broker, err := rig.StartKafka(ctx, b.dir)
	if err != nil {
		return err
	}
	defer broker.Kill()
	b.broker = broker.Addr()

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(table, "payload\tjob\tframes/s\twarm frames/s\tpeak MB\toverall ÷ Flink warm\twarm ÷ Flink warm\t")
	for _, payload := range o.Payloads {
		results, err := b.race(ctx, o, payload)
		if err != nil {
			return err
		}
		for _, job := range o.Jobs {
			r, ratios := results[job], "\t"
			if flink, ran := results["flink"]; ran {
				ratios = fmt.Sprintf("%.2f\t%.2f", r.Rate/flink.WarmRate, r.WarmRate/flink.WarmRate)
			}
			_, _ = fmt.Fprintf(table, "%d B %s\t%s\t%.0f\t%.0f\t%.0f\t%s\t\n", o.Size, payload, job, r.Rate, r.WarmRate, r.peakMB, ratios)
		}
	}
	return table.Flush()
}

// race fills a topic, lets the jobs take turns on it, and returns the medians of each.
func (b *bench) race(ctx context.Context, o options, payload string) (map[string]result, error) {
	t, err := b.fill(ctx, payload, o.Records, o.Size)
	if err != nil {
		return nil, err
	}
	runs := map[string][]result{}
	for range o.Runs {
		for _, job := range o.Jobs {
			r, err := b.measure(ctx, job, t)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", job, err)
			}
			if r.Accepted != t.Accepted {
				return nil, fmt.Errorf("%s accepted %d records, and the right answer is %d", job, r.Accepted, t.Accepted)
			}
			log.Printf("%s, %s: %.0f frames/s, %.0f warm, %.0f MB", payload, job, r.Rate, r.WarmRate, r.peakMB)
			runs[job] = append(runs[job], r)
		}
	}
	medians := map[string]result{}
	for job, all := range runs {
		median := func(of func(result) float64) float64 {
			slices.SortFunc(all, func(a, b result) int { return cmp.Compare(of(a), of(b)) })
			return of(all[len(all)/2])
		}
		medians[job] = result{
			Rate:     median(func(r result) float64 { return r.Rate }),
			WarmRate: median(func(r result) float64 { return r.WarmRate }),
			peakMB:   median(func(r result) float64 { return r.peakMB }),
		}
	}
	return medians, nil
}
