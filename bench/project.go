package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/decimal"
)

// The totals that the peers compute.
const (
	bySource = "group_by: [source]"
	byRegion = "group_by: [region], measures: {revenue: {sum: amount}}"
)

// project is one feed with an empty store, and every default but its totals.
type project struct {
	*pipelines.Project
	binary, config, topic string
}

func (b *bench) newProject(ctx context.Context, topic, totals, store string) (*project, error) {
	dir, err := os.MkdirTemp(b.dir, "project-")
	if err != nil {
		return nil, err
	}
	p := &project{binary: b.binary, config: filepath.Join(dir, "plumbline.yaml"), topic: topic}
	text := fmt.Appendf(nil, "kafka: {brokers: [%s]}\nstore: %q\nfeeds: {%s: {%s}}\n", b.broker, store, topic, totals)
	if err := os.WriteFile(p.config, text, 0o600); err != nil {
		return nil, err
	}
	config, err := pipelines.Load(p.config)
	if err != nil {
		return nil, err
	}
	p.Project, err = pipelines.Open(ctx, config)
	return p, err
}

func (p *project) remove() error { return errors.Join(p.Close(), os.RemoveAll(filepath.Dir(p.config))) }

// command takes its arguments as one line.
func (p *project) command(ctx context.Context, format string, args ...any) *exec.Cmd {
	return exec.CommandContext(ctx, p.binary, append(strings.Fields(fmt.Sprintf(format, args...)), "--format=json", "--config", p.config)...)
}

// outcome is what a command printed first, and what it cost.
type outcome struct {
	Frames       int64           `json:"frames"`
	Accepted     int64           `json:"accepted"`
	BatchCount   int64           `json:"batch_count"`
	StreamAmount decimal.Decimal `json:"stream_amount"`
	// The warm rate is that of the second half of the frames.
	Rate     float64 `json:"per_second"`
	WarmRate float64 `json:"warm_per_second"`

	took   time.Duration
	peakMB float64
}

func measure(command *exec.Cmd) (o outcome, err error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	started := time.Now()
	out, err := command.Output()
	if command.ProcessState == nil || !command.ProcessState.Success() { // a load that is told to stop ends well, with an error
		return o, fmt.Errorf("%s: %w: %s", command, err, &stderr)
	}
	if o.took, o.peakMB = time.Since(started), rig.PeakMB(command.ProcessState); len(out) == 0 {
		return o, nil
	}
	return o, json.NewDecoder(bytes.NewReader(out)).Decode(&o)
}

// fill sends a backlog, and returns the right answers for it.
func (p *project) fill(ctx context.Context, flags string) (outcome, error) {
	answers, err := measure(p.command(ctx, "gen --partitions=4 --sources=1000 --rate=20000 --duplicates=1%% %s", flags))
	if err == nil {
		err = exec.CommandContext(ctx, "sync").Run() // or the first job would share the machine with the disk's write-back
	}
	return answers, err
}

// warm reads a topic's files, so that a job's time does not depend on what the page cache has dropped.
func (b *bench) warm(topic string) error {
	paths, err := filepath.Glob(filepath.Join(b.dir, "log", topic+"-[0-9]", "*.log"))
	for i := 0; i < len(paths) && err == nil; i++ {
		err = exec.Command("cat", paths[i]).Run()
	}
	return err
}

// checkRevenue adds up the stream layer's revenue.
func (p *project) checkRevenue(ctx context.Context, right decimal.Decimal) error {
	out, err := p.command(ctx, "windows --layer=stream --by=day").Output()
	sum := decimal.New(0)
	for rows := json.NewDecoder(bytes.NewReader(out)); err == nil && rows.More(); {
		var row struct{ Measures map[string]decimal.Decimal }
		err = rows.Decode(&row)
		sum = sum.Add(row.Measures["revenue"])
	}
	if err == nil && !sum.Equal(right) {
		err = fmt.Errorf("stream has a revenue of %s, and the right answer is %s", sum, right)
	}
	return err
}

func check(job string, accepted, right int64) error {
	if accepted != right {
		return fmt.Errorf("%s counted %d records, and the right answer is %d", job, accepted, right)
	}
	return nil
}
