package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/plumbline/plumbline/pipelines"
)

type backfillCmd struct {
	dates
	Force  bool `help:"Recompute days that are published and still current too."`
	DryRun bool `help:"Say what would be done, and change nothing."`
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
	var failed []backfillRow
	err := a.open(ctx, func(p *pipelines.Project, feeds []pipelines.Feed) error {
		return list(a, 0, "", func(l *listing[backfillRow]) error {
			for _, f := range feeds {
				days, err := c.days(f)
				if err != nil {
					return err
				}
				bar := progress{feed: f.Name, logged: time.Now()}
				results, err := p.Backfill(ctx, f, days, pipelines.BackfillOptions{Force: c.Force, DryRun: c.DryRun, Progress: bar.show})
				bar.clear()
				for i := 0; i < len(results) && err == nil; i++ {
					r := backfillRow{f.Name, results[i].Day.Date, results[i].Outcome, countsOf(results[i].Counts), results[i].Note}
					if err = l.add(r); r.Status == pipelines.Failed {
						failed = append(failed, r)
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
