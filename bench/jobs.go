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
	"strconv"
	"time"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/pipelines"
)

type bench struct{ dir, binary, broker string }

// topic is a topic that has been filled, and the right answers for it.
type topic struct {
	name     string
	Frames   int64 `json:"frames"`
	Accepted int64 `json:"accepted"`
}

// result is one run. The warm rate is that of the second half of the frames.
type result struct {
	Accepted int64   `json:"accepted"`
	Rate     float64 `json:"per_second"`
	WarmRate float64 `json:"warm_per_second"`
	peakMB   float64
}

// config writes a config with an empty store, and every default but what the peers group and add up by.
func (b *bench) config(payload string) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "store-")
	if err != nil {
		return "", err
	}
	totals := "group_by: [source]"
	if payload == "json" {
		totals = "group_by: [region], measures: {revenue: {sum: amount}}"
	}
	path := filepath.Join(dir, "plumbline.yaml")
	return path, os.WriteFile(path, fmt.Appendf(nil, "kafka: {brokers: [%q]}\nfeeds: {%s: {%s}}\n", b.broker, payload, totals), 0o600)
}

// output runs a command, reads the JSON that it prints, and returns its peak memory.
func output[T any](ctx context.Context, into *T, name string, args ...string) (peakMB float64, err error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, name, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, &stderr)
	}
	return rig.PeakMB(command.ProcessState), json.Unmarshal(out, into)
}

func (b *bench) fill(ctx context.Context, payload string, records, size int) (topic, error) {
	t := topic{name: payload}
	config, err := b.config(payload)
	if err != nil {
		return t, err
	}
	_, err = output(ctx, &t, b.binary, "gen", "--config", config, "--format=json", "--records", strconv.Itoa(records),
		"--size", strconv.Itoa(size), "--opaque="+strconv.FormatBool(payload == "opaque"),
		"--partitions=4", "--sources=1000", "--rate=20000", "--duplicates=1%")
	if err == nil {
		err = exec.CommandContext(ctx, "sync").Run() // or the first job would share the machine with the disk's write-back
	}
	return t, err
}

func (b *bench) measure(ctx context.Context, job string, t topic) (r result, err error) {
	if job == "plumbline" {
		return b.stream(ctx, t)
	}
	root, err := rig.Root()
	if err != nil {
		return r, err
	}
	peer := map[string]string{"flink": "Flink", "streams": "Streams"}[job]
	mode := map[string]string{"opaque": "raw", "json": "json"}[t.name]
	r.peakMB, err = output(ctx, &r, filepath.Join(root, "testdata/peers/run"), peer, b.broker, t.name, strconv.FormatInt(t.Frames, 10), mode)
	return r, err
}

// stream times the whole command, from its start to its exit. The peers' clocks start at their first frame.
func (b *bench) stream(ctx context.Context, t topic) (r result, err error) {
	path, err := b.config(t.name)
	if err != nil {
		return r, err
	}
	config, err := pipelines.Load(path)
	if err != nil {
		return r, err
	}
	project, err := pipelines.Open(ctx, config)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, project.Close(), os.RemoveAll(filepath.Dir(path))) }()

	started, ended := time.Now(), make(chan error, 1)
	go func() {
		var err error
		r.peakMB, err = output(ctx, &r, b.binary, "stream", "--config", path, "--format=json", "--until-caught-up")
		ended <- err
	}()
	half, halfFrames := started, int64(0)
	for halfFrames < t.Frames/2 && len(ended) == 0 {
		time.Sleep(10 * time.Millisecond)
		if state, err := project.State(ctx, t.name); err == nil {
			half, halfFrames = time.Now(), state.Counts.Frames()
		}
	}
	err = <-ended
	r.Rate, r.WarmRate = float64(t.Frames)/time.Since(started).Seconds(), float64(t.Frames-halfFrames)/time.Since(half).Seconds()
	return r, err
}
