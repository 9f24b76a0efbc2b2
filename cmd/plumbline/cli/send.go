package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/plumbline/plumbline/io/files"
	"github.com/plumbline/plumbline/io/input"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
)

// columns says how to read the rows of a file.
type columns struct {
	Source    string `placeholder:"COL" help:"The column that says who sent a row (default: the feed's field, or source for frames)."`
	Seq       string `placeholder:"COL" help:"The column that numbers a source's rows (default: the feed's field, or seq for frames)."`
	Time      string `placeholder:"COL" help:"The column of event times (default: the feed's field, or time for frames)."`
	DateOrder string `enum:",dmy,mdy" default:"" placeholder:"dmy|mdy" help:"How to read 01/02/2026, where the file does not show it."`
	Decimal   string `enum:",point,comma" default:"" placeholder:"point|comma" help:"The decimal mark, where the file does not show it."`
}

type sendCmd struct {
	File string `arg:"" default:"-" help:"The file, or - for standard input."`
	columns
	As         string   `enum:",json,avro,protobuf,csv,binary,envelope,envelope+gzip,envelope+snappy" default:"" placeholder:"FORMAT" help:"json, avro, protobuf, csv, envelope (also +gzip or +snappy), or binary for frames of JSON (default: the feed's format)."`
	Partitions positive `default:"1" placeholder:"N" help:"How many partitions a missing topic is made with (default: ${default})."`
}

type sendRow struct {
	Feed string `json:"feed"`
	Sent int64  `json:"sent"`
}

func (r sendRow) cells() []cell { return []cell{{"feed", r.Feed}, {"sent", count(r.Sent)}} }

func (c *sendCmd) Run(ctx context.Context, a *app) error {
	return a.openOne(ctx, func(p *pipelines.Project, f pipelines.Feed) error {
		file, err := files.Open(c.File)
		if err != nil {
			return err
		}
		sent, err := p.Send(ctx, f, file, pipelines.SendOptions{
			Columns: input.Columns(c.columns), As: c.As, Partitions: int(c.Partitions),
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
	if sent.Unforeseen != nil {
		step("warning: every row was sent, but not all could be checked: %s", printable(sent.Unforeseen.Error()))
	}
}
