package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/traffic"
	"github.com/plumbline/plumbline/pipelines"
)

const (
	demoDir     = "plumbline-demo"
	demoRecords = 100_000
)

type demoCmd struct {
	Dir string `placeholder:"DIR" help:"A new or empty folder to work in (default: plumbline-demo, numbered if that is taken)."`
}

func (c *demoCmd) Run(ctx context.Context, a *app) (err error) {
	if err := c.makeDir(); err != nil {
		return err
	}
	broker, err := kafka.StartBroker(filepath.Join(c.Dir, brokerDir), 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, broker.Close()) }()
	a.Config, a.Feed = filepath.Join(c.Dir, defaultConfig), nil
	if err := (starter{Brokers: []string{broker.Addr()}, Feeds: []string{"orders"}, Sales: true}).write(a.Config, os.O_EXCL); err != nil {
		return err
	}
	var days dates
	if err := a.openOne(ctx, func(p *pipelines.Project, f pipelines.Feed) (err error) {
		days, err = runDemo(ctx, p, f)
		return err
	}); err != nil {
		return err
	}
	step("4/4 comparing the two layers\n")
	if err := errors.Join((&reconcileCmd{days}).Run(ctx, a), a.out.Flush()); err != nil {
		return err
	}
	step(`
The config, the store and the broker's data are in %[1]s. With plumbline installed (go install ./cmd/plumbline), try:

  cd %[1]s
  plumbline windows --by day       # totals by region
  plumbline late --limit 5         # the records behind the difference
  plumbline dlq list --limit 5     # refused frames, and why
  plumbline gaps --limit 5         # what never arrived
  plumbline broker &               # bring the topic back, to run jobs again
  plumbline backfill --force`, shellWord(c.Dir))
	return nil
}

func (c *demoCmd) makeDir() error {
	if c.Dir != "" {
		if entries, _ := os.ReadDir(c.Dir); len(entries) > 0 { // MkdirAll names any other fault
			return fmt.Errorf("%s is not empty", c.Dir)
		}
		return os.MkdirAll(c.Dir, 0o755)
	}
	c.Dir = demoDir
	for n := 2; ; n++ {
		if err := os.Mkdir(c.Dir, 0o755); !errors.Is(err, fs.ErrExist) {
			return err
		}
		c.Dir = fmt.Sprintf("%s-%d", demoDir, n)
	}
}

// runDemo fills both layers for the last two days, and returns those.
func runDemo(ctx context.Context, p *pipelines.Project, f pipelines.Feed) (dates, error) {
	calendar, err := f.Calendar()
	if err != nil {
		return dates{}, err
	}
	second, err := f.Day("yesterday")
	if err != nil {
		return dates{}, err
	}
	first := calendar.Day(second.Start - 1)
	step("1/4 sending two days of orders to an embedded broker, some repeated, delayed, damaged or lost")
	_, err = traffic.Send(ctx, p.Kafka, f.Feed, 4, traffic.Options{
		Seed: 1, Records: demoRecords, Sources: 40, FirstSeq: 1, Size: 128, Backdate: true,
		Start: first.Start, Rate: demoRecords / second.End.Sub(first.Start).Seconds(),
		Faults: traffic.Faults{Duplicates: 0.02, Conflicts: 0.0005, Disorder: 0.05, Late: 0.004, Corrupt: 0.002, Tampered: 0.001, Dropped: 0.001},
	})
	if err != nil {
		return dates{}, err
	}
	step("2/4 streaming them into 1-minute windows")
	if _, err := p.Stream(ctx, []pipelines.Feed{f}, pipelines.StreamOptions{UntilCaughtUp: true}); err != nil {
		return dates{}, err
	}
	step("3/4 recomputing both days")
	both := dates{first.Date, second.Date}
	days, err := both.days(f)
	if err != nil {
		return both, err
	}
	results, err := p.Backfill(ctx, f, days, pipelines.BackfillOptions{})
	for _, r := range results {
		if r.Outcome == pipelines.Failed {
			err = errors.New(r.Note)
		}
	}
	return both, err
}
