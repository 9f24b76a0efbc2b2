package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/worker"
)

type streamCmd struct {
	UntilCaughtUp bool   `help:"End once all that the topics hold now is committed."`
	Start         string `default:"earliest" placeholder:"WHERE" help:"Where a feed's first run starts: earliest, latest, or a time of arrival."`
	Redefine      bool   `help:"Apply a changed definition, from the end of the newest window on."`
	Rewind        string `placeholder:"TIME" help:"Do the stream layer again, from the window that holds this time."`
	AcceptLoss    bool   `help:"Go on past offsets that are gone, and record the hole."`
	Shards        string `placeholder:"N" help:"Split each ledger this many ways (default: the feed's setting)."`
}

type streamRow struct {
	Feed string `json:"feed"`
	counts
}

func (r streamRow) cells() []cell { return append([]cell{{"feed", r.Feed}}, r.counts.cells()...) }

func (c *streamCmd) Run(ctx context.Context, a *app) error {
	return a.open(ctx, func(p *pipelines.Project, feeds []pipelines.Feed) (err error) {
		options := map[string]lambda.AttemptOptions{}
		for i := range feeds {
			if options[feeds[i].Name], err = c.options(&feeds[i]); err != nil {
				return err
			}
		}
		if onTerminal() {
			worker.Log.SetPrefix("\x1b[J") // a warning clears the meter first
		}
		meter := &streamMeter{feeds: feeds, live: onTerminal(), shown: time.Now(), frames: make([]int64, len(feeds))}
		states, err := p.Stream(ctx, feeds, pipelines.StreamOptions{
			UntilCaughtUp: c.UntilCaughtUp, Watch: meter.show,
			Attempt: func(f pipelines.Feed) lambda.AttemptOptions { return options[f.Name] },
		})
		if meter.clear(); errors.Is(err, kafka.ErrNoTopic) {
			return fmt.Errorf("%w; check the feed's topic, or let `send` or `gen` make it", err)
		} else if err != nil {
			return err
		}
		return list(a, 0, "", func(l *listing[streamRow]) error {
			for i := 0; i < len(states) && err == nil; i++ {
				err = l.add(streamRow{feeds[i].Name, countsOf(states[i].Counts)})
			}
			return err
		})
	})
}

func (c *streamCmd) options(f *pipelines.Feed) (o lambda.AttemptOptions, err error) {
	o = lambda.AttemptOptions{Redefine: c.Redefine, AcceptLoss: c.AcceptLoss}
	if c.Shards != "" {
		if f.Shards, err = pipelines.ParseShards(c.Shards); err != nil {
			return o, fmt.Errorf("--shards: %w", err)
		}
	}
	switch c.Start {
	case "earliest":
	case "latest":
		o.Start = feed.Latest
	default:
		if o.Start, err = timeOrDay(f, c.Start); err != nil {
			return o, fmt.Errorf("--start takes earliest, latest or a time: %w", err)
		}
	}
	if c.Rewind != "" {
		t, err := timeOrDay(f, c.Rewind)
		if o.Rewind = &t; err != nil {
			return o, fmt.Errorf("--rewind: %w", err)
		}
	}
	return o, nil
}

// timeOrDay reads a time, or a day as its start.
func timeOrDay(f *pipelines.Feed, text string) (feed.Time, error) {
	if day, err := f.Day(text); err == nil {
		return day.Start, nil
	}
	return f.Time(text)
}

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// logEvery is the time between lines of progress in a log. On a terminal they are redrawn each second.
const logEvery = 10 * time.Second

// streamMeter shows the rate, lag and watermark of a running job.
type streamMeter struct {
	feeds  []pipelines.Feed
	live   bool
	shown  time.Time
	begun  bool
	frames []int64
}

func (m *streamMeter) show(states []lambda.State) {
	elapsed := time.Since(m.shown)
	if m.begun && !m.live && elapsed < logEvery {
		return
	}
	var lines strings.Builder
	for i, s := range states {
		watermark := "none yet"
		if t := s.Progress.Watermark(); t > feed.Earliest {
			watermark = t.Floor(time.Second).String()
		}
		rate := int64(float64(s.Counts.Frames()-m.frames[i]) / elapsed.Seconds())
		m.frames[i] = s.Counts.Frames()
		fmt.Fprintf(&lines, "%s: %s frames/s, lag %s, watermark %s, %s late, %s\n",
			m.feeds[i].Name, count(rate), count(s.Progress.Lag()), watermark, count(s.Counts.Late), plural(s.Counts.DeadLetters, "dead letter"))
	}
	m.shown, m.begun = time.Now(), true
	if m.live {
		// Unwrapped, and with the cursor back on top: the next lines, or a warning, then write over these.
		fmt.Fprintf(os.Stderr, "\x1b[J\x1b[?7l%s\x1b[?7h\x1b[%dA", lines.String(), len(states))
	} else {
		fmt.Fprint(os.Stderr, lines.String())
	}
}

func (m *streamMeter) clear() {
	if m.live && m.begun {
		fmt.Fprint(os.Stderr, "\r\x1b[J")
	}
}
