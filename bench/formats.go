package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

type formatsCmd struct {
	Records int      `default:"2000000" help:"Records on each topic, before 1% are repeated."`
	Size    int      `default:"256" help:"Bytes in a record as JSON, besides its source, seq and time."`
	Only    []string `help:"Run just these, and json to compare them with."`
	Runs    int      `default:"3" help:"Runs of each. The median is printed."`
}

// The schemas of what gen writes.
var (
	//go:embed order.avsc
	avroSchema []byte
	//go:embed order.proto
	protoSchema []byte
)

const (
	bySeq   = "framing: none, fields: {source: device, seq: n, time: ts}, "
	columns = "columns: [device, n, ts, order, region, amount, qty, channel, customer.id, customer.member, note], "
	// The schemas lie in the folder above each project's.
	bothSchemas = "schema: [../order.avsc, ../order.proto], "
)

// A variant is the settings of a feed, and the formats that gen writes to it.
type variant struct{ name, settings, as string }

var variants = []variant{
	{"json", bySeq, "json"},
	{"frames", "", "json"},
	{"avro", bySeq + "format: avro, schema: ../order.avsc, ", "avro"},
	{"protobuf", bySeq + "format: protobuf, schema: ../order.proto, ", "protobuf"},
	{"csv", bySeq + "format: csv, " + columns, "csv"},
	{"envelope", bySeq + "format: auto, ", "envelope"},
	{"mixed", bySeq + "format: auto, " + bothSchemas + columns, "json,avro,protobuf,csv,envelope,binary"},
	{"json-id", "framing: none, fields: {id: event, time: ts}, ", "json"},
	{"json-rules", bySeq + `rules: {positive: "record.amount > 0", few: "record.qty < 10"}, `, "json"},
	{"json-latest", bySeq + "latest: {key: device, version: n}, ", "json"},
	{"json-latest-wide", bySeq + "latest: {key: customer.id, version: ts}, ", "json"},
}

func (c *formatsCmd) Run(ctx context.Context, b *bench) error {
	for _, name := range c.Only {
		if !slices.ContainsFunc(variants, func(v variant) bool { return v.name == name }) {
			return fmt.Errorf("--only: there is no %q", name)
		}
	}
	err := errors.Join(
		os.WriteFile(filepath.Join(b.dir, "order.avsc"), avroSchema, 0o600),
		os.WriteFile(filepath.Join(b.dir, "order.proto"), protoSchema, 0o600))
	if err != nil {
		return err
	}
	table, base := newTable("feed\tmessages/s\tpeak MB\t÷ json"), 0.0
	for i, v := range variants {
		if i > 0 && len(c.Only) > 0 && !slices.Contains(c.Only, v.name) {
			continue
		}
		r, err := c.time(ctx, b, v)
		if err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		base = cmp.Or(base, r.Rate)
		_, _ = fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.2f\t\n", v.name, r.Rate, r.peakMB, r.Rate/base)
	}
	return table.Flush()
}

// time fills a topic, and streams it into an empty store for each run.
func (c *formatsCmd) time(ctx context.Context, b *bench, v variant) (outcome, error) {
	p, err := b.newProject(ctx, v.name, v.settings+byRegion, "")
	if err != nil {
		return outcome{}, err
	}
	answers, err := p.fill(ctx, fmt.Sprintf("--records=%d --size=%d --as=%s", c.Records, c.Size, v.as))
	runs := make([]outcome, max(1, c.Runs))
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = b.streamChecked(ctx, v, answers)
	}
	return medians(runs), errors.Join(err, p.Kafka.Delete(ctx, p.topic), p.remove())
}

func (b *bench) streamChecked(ctx context.Context, v variant, answers outcome) (r outcome, err error) {
	p, err := b.newProject(ctx, v.name, v.settings+byRegion, "")
	if err := cmp.Or(err, b.warm(v.name)); err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, p.remove()) }()
	r, err = measure(p.command(ctx, "stream --until-caught-up"))
	if err := cmp.Or(err, check("stream", r.Frames, answers.Frames), check("stream", r.Accepted, answers.Accepted)); err != nil {
		return r, err
	}
	r.Rate = float64(r.Frames) / r.took.Seconds()
	log.Printf("%s: %.0f messages/s, %.0f MB", v.name, r.Rate, r.peakMB)
	return r, p.checkRevenue(ctx, answers.StreamAmount)
}
