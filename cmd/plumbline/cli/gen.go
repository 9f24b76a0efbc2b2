package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/io/traffic"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/payload"
)

// maxSources bounds what the generator allocates.
const maxSources = 10_000_000

type genCmd struct {
	Records    positive `aliases:"frames" default:"100000" placeholder:"N" help:"How many records the sources make, before faults (default: ${default})."`
	Seed       uint64   `default:"1" placeholder:"N" help:"The same seed gives the same load (default: ${default})."`
	Sources    positive `default:"100" placeholder:"N" help:"How many sources (default: ${default})."`
	FirstSeq   uint64   `default:"1" placeholder:"N" help:"Where each source starts counting. Raise it to add to earlier load."`
	Skip       uint64   `placeholder:"N" help:"How many seqs a source leaves out after each record."`
	Start      string   `default:"yesterday" placeholder:"TIME" help:"The first event time, or now (default: ${default}). Events in the future are sent when they are due."`
	Rate       float64  `default:"20" placeholder:"N" help:"Records in each second of event time (default: ${default})."`
	Size       positive `default:"256" placeholder:"BYTES" help:"The size of a payload (default: ${default})."`
	Opaque     bool     `help:"Make payloads random bytes, not JSON with a region and an amount."`
	As         []string `enum:"json,avro,protobuf,csv,binary,envelope,envelope+gzip,envelope+snappy" placeholder:"FORMAT" help:"The format, as for send. Several take turns (default: the feed's)."`
	Backdate   bool     `help:"Give messages the Kafka timestamps at which they would have arrived."`
	Partitions positive `default:"4" placeholder:"N" help:"How many partitions a missing topic is made with (default: ${default})."`

	Duplicates share `group:"Faults, as 0.01 or 1%" help:"Sent twice."`
	Conflicts  share `group:"Faults, as 0.01 or 1%" help:"Sent again with another payload."`
	Disorder   share `group:"Faults, as 0.01 or 1%" help:"Delayed within the feed's out-of-orderness."`
	Late       share `group:"Faults, as 0.01 or 1%" help:"Delayed until the window has closed, or the load has ended."`
	Corrupt    share `group:"Faults, as 0.01 or 1%" help:"A bit flipped, or with no frame the bytes lost."`
	Tampered   share `group:"Faults, as 0.01 or 1%" help:"Changed after the sender's fingerprint was taken."`
	Dropped    share `group:"Faults, as 0.01 or 1%" help:"Never sent."`
}

// answersRow is what the stream should count, and then the batch.
type answersRow struct {
	Feed string `json:"feed"`
	counts
	BatchCount   int64           `json:"batch_count"`
	StreamAmount decimal.Decimal `json:"stream_amount"`
	BatchAmount  decimal.Decimal `json:"batch_amount"`
	Missing      int64           `json:"missing"`
}

func (r answersRow) cells() []cell {
	return slices.Concat([]cell{{"feed", r.Feed}}, r.counts.cells(), []cell{
		{"batch count", count(r.BatchCount)}, {"stream amount", amount(r.StreamAmount)},
		{"batch amount", amount(r.BatchAmount)}, {"missing", count(r.Missing)},
	})
}

func (c *genCmd) Run(ctx context.Context, a *app) error {
	return a.openOne(ctx, func(p *pipelines.Project, f pipelines.Feed) error {
		o, err := c.options(&f)
		if err != nil {
			return err
		}
		answers, err := traffic.Send(ctx, p.Kafka, f.Feed, int(c.Partitions), o)
		if err != nil {
			return err
		}
		r := answersRow{Feed: f.Name, counts: countsOf(answers.Counts), BatchCount: answers.BatchCount, Missing: answers.Missing}
		if !c.Opaque {
			r.StreamAmount, r.BatchAmount = decimal.New(answers.StreamCents).Div(100), decimal.New(answers.BatchCents).Div(100)
		}
		return list(a, 0, "", func(l *listing[answersRow]) error { return l.add(r) })
	})
}

func (c *genCmd) options(f *pipelines.Feed) (o traffic.Options, err error) {
	o = traffic.Options{
		Seed: c.Seed, Records: int64(c.Records), Sources: int(c.Sources), FirstSeq: c.FirstSeq, Skip: c.Skip, Start: feed.Now(), Rate: c.Rate,
		Size: int(c.Size), Opaque: c.Opaque, As: c.As, Backdate: c.Backdate,
		Faults: traffic.Faults{
			Duplicates: float64(c.Duplicates), Conflicts: float64(c.Conflicts), Disorder: float64(c.Disorder), Late: float64(c.Late),
			Corrupt: float64(c.Corrupt), Tampered: float64(c.Tampered), Dropped: float64(c.Dropped),
		},
	}
	if c.Start != "now" {
		if o.Start, err = timeOrDay(f, c.Start); err != nil {
			return o, fmt.Errorf("--start: %w", err)
		}
	}
	// The answers hold only for load that the feed does not refuse.
	fields, _ := payload.Names(f.Feed)
	switch usable := c.Rate >= 1e-6; {
	case !usable:
		err = fmt.Errorf("--rate must be at least 0.000001, not %v", c.Rate)
	case float64(c.FirstSeq)+float64(c.Records)*(1+float64(c.Skip)) >= 1<<63:
		err = errors.New("--first-seq, --skip and --records must keep the seqs under 2⁶³")
	case c.Sources > maxSources:
		err = fmt.Errorf("--sources can be at most %d", maxSources)
	case max(o.Size, 128)+80+len(f.Header.Fields())*64 > f.MaxFrame:
		err = fmt.Errorf("--size %d makes frames over the max_frame of %d", o.Size, f.MaxFrame)
	case o.Start < f.MinTime:
		err = fmt.Errorf("--start is before the feed's min_time, %s", f.MinTime)
	case c.Opaque && len(fields) > 0:
		err = fmt.Errorf("--opaque payloads have no fields, and feed %s reads %s", f.Name, joined(fields))
	}
	return o, err
}
