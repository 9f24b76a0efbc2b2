package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/pipelines/drill"
)

type drillCmd struct {
	Rate       positive      `default:"5000" placeholder:"N" help:"Your usual load, in frames a second (default: ${default})."`
	Load       time.Duration `default:"4s" placeholder:"TIME" help:"How long the load of each fault lasts, from 2s to 5m (default: ${default})."`
	Within     time.Duration `default:"30s" placeholder:"TIME" help:"The longest that detection or recovery may take (default: ${default})."`
	Partitions positive      `default:"4" placeholder:"N" help:"How many partitions the scratch topic has (default: ${default})."`
}

// drillRow has no time for what did not happen.
type drillRow struct {
	Fault   string   `json:"fault"`
	Status  string   `json:"status"`
	Detect  *float64 `json:"detect_seconds"`
	Recover *float64 `json:"recover_seconds"`
	Note    string   `json:"note"`
}

func (r drillRow) cells() []cell {
	text := func(seconds *float64) string {
		if seconds == nil {
			return absent
		}
		return strconv.FormatFloat(*seconds, 'f', 2, 64) + " s"
	}
	return []cell{{"fault", r.Fault}, {"status", r.Status}, {"detect", text(r.Detect)}, {"recover", text(r.Recover)}, {"", r.Note}}
}

func seconds(d time.Duration) *float64 {
	if d == 0 {
		return nil
	}
	return new(float64(d.Milliseconds()) / 1000)
}

func (c *drillCmd) Validate() error {
	switch {
	case c.Load < 2*time.Second || c.Load > 5*time.Minute: // a repeat of more would be late
		return errors.New("--load must be from 2s to 5m")
	case float64(c.Rate)*c.Load.Seconds() < 1000:
		return errors.New("--rate and --load must make at least 1,000 frames, for 1% of them to be malformed")
	case c.Within <= 0:
		return errors.New("--within must be over 0")
	default:
		return nil
	}
}

func (c *drillCmd) Run(ctx context.Context, a *app) error {
	config, feeds, err := a.load()
	if err != nil {
		return err
	}
	if err := warnOfRisks(ctx, config.Kafka, feeds); err != nil {
		return err
	}
	o := drill.Options{Rate: int(c.Rate), Load: c.Load, Within: c.Within, Partitions: int(c.Partitions)}
	if o.Binary, err = os.Executable(); err != nil {
		return err
	}
	step("trying five faults on a scratch topic and scratch tables, at %s frames a second", count(int64(c.Rate)))
	var verdict error
	err = list(a, 0, "", func(l *listing[drillRow]) error {
		return drill.Run(ctx, config, o, func(r drill.Result) error {
			row := drillRow{r.Fault, "pass", seconds(r.Detect), seconds(r.Recover), r.Note}
			if !r.Passed {
				row.Status, verdict = "fail", errNotRight
			}
			step("  %s: %s", row.Fault, row.Status)
			return l.add(row)
		})
	})
	return cmp.Or(err, verdict)
}

// warnOfRisks looks at the feeds' real topics. One that cannot be seen is no reason to skip the drill.
func warnOfRisks(ctx context.Context, cluster kafka.Config, feeds []pipelines.Feed) error {
	client, err := kafka.Dial(cluster)
	if err != nil {
		return err
	}
	defer client.Close()
	for _, f := range feeds {
		if _, err := client.Log(ctx, f.Topic); errors.Is(err, kafka.ErrNoTopic) {
			step("warning: topic %s does not exist, so its settings were not checked", f.Topic)
			continue
		} else if err != nil {
			return err
		}
		settings, err := client.Settings(ctx, f.Topic)
		if err != nil {
			step("warning: the settings of topic %s were not checked: %s", f.Topic, printable(err.Error()))
			continue
		}
		for _, risk := range drill.Risks(settings) {
			step("warning: topic %s: %s", f.Topic, printable(risk))
		}
	}
	return nil
}
