package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/plumbline/plumbline/io/input"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
)

type backfillCmd struct {
	From   string `placeholder:"DATE" help:"The first day, in the feed's time zone (default: yesterday, or with --input every day that the files hold)."`
	To     string `placeholder:"DATE" help:"The last day (default: the first)."`
	Force  bool   `help:"Recompute days that are published and still current too, or that --input would shrink."`
	DryRun bool   `help:"Say what would be done, and change nothing."`

	Input   []string `sep:"none" group:"Files in place of the topic" placeholder:"GLOB" help:"Frame, JSON Lines, CSV, Avro or Parquet files. ** matches any folders."`
	More    []string `arg:"" optional:"" name:"file" sep:"none" help:"More files for --input, as a shell expands a glob."`
	columns `group:"Files in place of the topic"`
}

type backfillRow struct {
	Feed   string            `json:"feed"`
	Day    string            `json:"day"`
	Status pipelines.Outcome `json:"status"`
	counts
	Note string `json:"note"`
}

func (r backfillRow) cells() []cell {
	numbers := slices.DeleteFunc(r.counts.cells(), func(c cell) bool { return c.name == "late" }) // nothing is, in a batch
	if r.Status == pipelines.Failed || r.Status == pipelines.Planned {
		for i := range numbers {
			numbers[i].text = absent
		}
	}
	return slices.Concat([]cell{{"feed", r.Feed}, {"day", r.Day}, {"status", string(r.Status)}}, numbers, []cell{{"", r.Note}})
}

func (c *backfillCmd) Run(ctx context.Context, a *app) error {
	switch {
	case len(c.Input) > 0:
	case len(c.More) > 0:
		return fmt.Errorf("unexpected argument %s; to read files, put --input before it", c.More[0])
	case c.columns != columns{}:
		return errors.New("--source, --seq, --time, --date-order and --decimal are for the files of --input")
	}
	var failed []backfillRow
	err := a.open(ctx, func(p *pipelines.Project, feeds []pipelines.Feed) error {
		if len(c.Input) > 0 && len(feeds) > 1 {
			return fmt.Errorf("name the one feed that the files belong to, as in --feed %s", feeds[0].Name)
		}
		return list(a, 0, "", func(l *listing[backfillRow]) error {
			for _, f := range feeds {
				bar := progress{feed: f.Name, logged: time.Now()}
				results, err := c.backfill(ctx, p, f, pipelines.BackfillOptions{Force: c.Force, DryRun: c.DryRun, Progress: bar.show})
				bar.clear()
				for i := 0; i < len(results) && err == nil; i++ {
					r := backfillRow{f.Name, results[i].Day.Date, results[i].Outcome, countsOf(results[i].Counts), results[i].Note}
					if err = l.add(r); r.Status == pipelines.Failed {
						failed = append(failed, r)
					}
					if refused := results[i].Counts.DeadLetters; len(c.Input) > 0 && refused > 0 {
						step("warning: %s has %s; see `%s`", r.Day, plural(refused, "dead letter"), a.command("dlq list --feed %s --layer batch --from %s", f.Name, r.Day))
					}
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err == nil && len(failed) > 0 {
		return fmt.Errorf("%s not published; the first is %s of %s: %s", plural(int64(len(failed)), "day"), failed[0].Day, failed[0].Feed, failed[0].Note)
	}
	return err
}

func (c *backfillCmd) backfill(ctx context.Context, p *pipelines.Project, f pipelines.Feed, o pipelines.BackfillOptions) (_ []pipelines.DayResult, err error) {
	var days []feed.Day
	switch {
	case len(c.Input) == 0 || c.From != "":
		days, err = dates{cmp.Or(c.From, "yesterday"), c.To}.days(f)
	case c.To != "":
		err = errors.New("with --input, --to needs --from")
	}
	if err != nil {
		return nil, err
	}
	if len(c.Input) == 0 {
		return p.Backfill(ctx, f, days, o)
	}
	return p.BackfillFiles(ctx, f, pipelines.Files{Globs: slices.Concat(c.Input, c.More), Columns: input.Columns(c.columns)}, days, o)
}

// progress is a bar on a terminal, and a line now and then in a log.
type progress struct {
	feed, step string
	bar        *progressbar.ProgressBar
	logged     time.Time
}

func (p *progress) show(step string, done, total int64) {
	if !onTerminal() {
		if done == total && step != p.step || time.Since(p.logged) > logEvery {
			if p.logged = time.Now(); done == total {
				p.step = step
			}
			fmt.Fprintf(os.Stderr, "%s: %s, %s of %s\n", p.feed, step, count(done), count(total))
		}
		return
	}
	if step != p.step {
		p.clear()
		p.step, p.bar = step, progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(p.feed+": "+step), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(done) // a bar that cannot be drawn stops nothing
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
