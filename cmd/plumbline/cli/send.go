package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/plumbline/plumbline/io/files"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
)

type sendCmd struct {
	File       string   `arg:"" default:"-" help:"The file, or - for standard input."`
	Source     string   `default:"source" placeholder:"COL" help:"The column that says who sent a row (default: ${default})."`
	Seq        string   `default:"seq" placeholder:"COL" help:"The column that numbers a source's rows (default: ${default})."`
	Time       string   `default:"time" placeholder:"COL" help:"The column of event times (default: ${default})."`
	DateOrder  string   `enum:",dmy,mdy" default:"" placeholder:"dmy|mdy" help:"How to read 01/02/2026, where the file does not show it."`
	Decimal    string   `enum:",point,comma" default:"" placeholder:"point|comma" help:"The decimal mark, where the file does not show it."`
	Partitions positive `default:"1" placeholder:"N" help:"How many partitions a missing topic is made with (default: ${default})."`
}

type sendRow struct {
	Feed string `json:"feed"`
	Sent int64  `json:"sent"`
}

func (r sendRow) cells() []cell { return []cell{{"feed", r.Feed}, {"sent", count(r.Sent)}} }

func (c *sendCmd) Run(ctx context.Context, a *app) error {
	if c.Source == "" || c.Seq == "" || c.Time == "" {
		return errors.New("--source, --seq and --time each need the name of a column")
	}
	return a.openOne(ctx, func(p *pipelines.Project, f pipelines.Feed) error {
		file, err := files.Open(c.File)
		if err != nil {
			return err
		}
		sent, err := p.Send(ctx, f, file, pipelines.SendOptions{
			Rows:       files.Options{Source: c.Source, Seq: c.Seq, Time: c.Time, DateOrder: c.DateOrder, Decimal: c.Decimal},
			Partitions: int(c.Partitions),
		})
		if err = errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("send %s: %w", c.File, err)
		}
		warnOfAsides(sent)
		return list(a, 0, "", func(l *listing[sendRow]) error { return l.add(sendRow{f.Name, sent.Frames}) })
	})
}

func warnOfAsides(sent *pipelines.Sent) {
	for _, reason := range slices.Sorted(maps.Keys(sent.Asides)) {
		first := sent.First[reason]
		fate := fmt.Sprintf("dead letters (%s); the first is row %d: %s", reason, first.Offset, first.Detail)
		if reason == block.Late {
			fate = fmt.Sprintf("late, from row %d on: the stream sets them aside, and a backfill counts them", first.Offset)
		}
		fmt.Fprintf(os.Stderr, "warning: %s of %s will be %s\n", count(sent.Asides[reason]), plural(sent.Frames, "row"), printable(fate))
	}
}
