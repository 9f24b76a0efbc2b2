package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/pipelines/guess"
	"github.com/plumbline/plumbline/transforms/feed"
)

// initSample is how many messages the guesses rest on.
const initSample = 2000

type initCmd struct {
	Topic    string   `placeholder:"NAME" help:"Sample this topic, and write the settings that read it."`
	Brokers  []string `placeholder:"HOST:PORT" help:"The brokers (default: 127.0.0.1:9092)."`
	Registry string   `placeholder:"URL" help:"The schema registry."`
	Schema   []string `placeholder:"FILE" help:"The topic's .avsc or .proto files, oldest first, or its JSON Schema."`
	Like     string   `placeholder:"CONFIG" help:"Take the brokers, TLS, SASL and registry from this config."`
	Force    bool     `help:"Replace a config that is there."`
}

func (c *initCmd) Run(ctx context.Context, a *app) error {
	flag := os.O_TRUNC
	if !c.Force {
		if _, err := os.Lstat(a.Config); err == nil {
			return errExists(a.Config)
		}
		flag = os.O_EXCL
	}
	reach, registry, err := pipelines.Connections(c.Like, c.Brokers, c.Registry)
	if err != nil {
		return err
	}
	s := starter{Brokers: reach.Brokers, TLS: reach.TLS, SASL: reach.SASL, Registry: registry, Feeds: a.Feed, Topic: c.Topic}
	if len(s.Feeds) == 0 {
		s.Feeds = []string{cmp.Or(c.Topic, "orders")}
	}
	next := []string{a.command("broker") + " &  # unless you have Kafka", a.command("gen --feed %s --late 1%% --duplicates 1%%", s.Feeds[0]),
		a.command("stream --until-caught-up"), a.command("backfill"), a.command("reconcile")}
	switch {
	case c.Topic == "" && len(c.Schema) > 0:
		return errors.New("--schema goes with --topic")
	case c.Topic != "" && len(s.Feeds) > 1:
		return errors.New("--topic makes one feed, so --feed takes one name")
	case c.Topic != "":
		if err := c.sample(ctx, &s, reach, filepath.Dir(a.Config)); err != nil {
			return err
		}
		next = append([]string{a.command("check"), a.command("stream --until-caught-up")}, dayCommands(a, s.Guess)...)
	}
	if err := s.write(a.Config, flag); err != nil {
		return err
	}
	if s.Guess != nil {
		step("sampled %s, and chose:", plural(int64(s.Guess.Records), "record"))
		for _, choice := range s.Guess.Choices() {
			step("  %s", printable(choice))
		}
	}
	step("wrote %s. Next:\n  %s", a.Config, strings.Join(next, "\n  "))
	return nil
}

// sample fills in what the topic shows, for a config in dir.
func (c *initCmd) sample(ctx context.Context, s *starter, reach kafka.Config, dir string) (err error) {
	f := feed.New(c.Topic)
	f.Registry = s.Registry
	var paths []string
	for _, path := range c.Schema {
		schema, err := pipelines.LoadSchema(path)
		if err != nil {
			return err
		}
		if path, err = relative(dir, path); err != nil {
			return err
		}
		if schema.Format == feed.JSON {
			s.Schemas = guess.Settings{{Key: "json_schema", Value: guess.Scalar(path), Why: "a record that breaks it is a dead letter"}}
		} else {
			f.Format.Schemas, paths = append(f.Format.Schemas, schema), append(paths, path)
		}
	}
	if paths != nil {
		s.Schemas = append(s.Schemas, guess.Setting{Key: "schema", Value: guess.List(paths...), Why: "add each new version at the end"})
	}
	sample, err := sampleOf(ctx, reach, c.Topic, initSample)
	if err == nil {
		s.Guess, err = guess.Feed(ctx, f, sample)
	}
	return err
}

// relative returns the path of a file from a folder, if it is in there, and otherwise its absolute path.
func relative(dir, file string) (string, error) {
	dir, errDir := filepath.Abs(dir)
	file, errFile := filepath.Abs(file)
	if within, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(within) {
		file = within
	}
	return filepath.ToSlash(file), errors.Join(errDir, errFile)
}

// dayCommands returns the commands that reconcile the sample's days. A day cannot be recomputed before it has ended.
func dayCommands(a *app, g *guess.Guess) []string {
	const day = 24 * time.Hour
	today := time.Now().UTC().Truncate(day)
	if g.First >= feed.At(today) {
		date := today.Format(time.DateOnly)
		return []string{a.command("windows --by hour"), a.command("backfill --from %s", date) + "  # once the day has ended", a.command("reconcile --from %s", date)}
	}
	date := func(t feed.Time) string { return t.String()[:len(time.DateOnly)] }
	last := min(g.Last, feed.At(today)-1)
	first := max(g.First, last.Add(-(pipelines.MaxDays-1)*day))
	days := "--from " + date(first)
	if date(last) != date(first) {
		days += " --to " + date(last)
	}
	return []string{a.command("backfill %s", days), a.command("reconcile %s", days)}
}
