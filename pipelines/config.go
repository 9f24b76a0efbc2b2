package pipelines

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
)

// The defaults of a config.
const (
	DefaultBroker = "127.0.0.1:9092"
	DefaultStore  = "sqlite:plumbline.db"
)

// Config is a plumbline.yaml.
type Config struct {
	Kafka kafka.Config
	Store secret.Ref
	// Registry is that of the feeds which name none.
	Registry feed.Registry
	// Feeds is in order of name.
	Feeds []Feed
}

// Feed is a feed, with the settings that no transform needs.
type Feed struct {
	feed.Feed
	Limits lambda.Limits
	Retain Retain
}

// Retain says how long after a day's end `prune` keeps it.
type Retain struct {
	// Detail is for late records, dead letters, coverage and differences.
	Detail time.Duration
	// Totals is for windows, runs and reports.
	Totals time.Duration
}

// NewFeed returns a feed with every default.
func NewFeed(name string) Feed {
	return Feed{feed.New(name), lambda.Limits{MaxDeadLetters: 0.01}, Retain{Detail: 35 * day, Totals: 800 * day}}
}

// file is a config as it is written.
type file struct {
	Kafka    kafka.Config         `yaml:"kafka"`
	Store    secret.Ref           `yaml:"store"`
	Registry *registryFile        `yaml:"registry"`
	Feeds    map[string]*feedFile `yaml:"feeds"`
}

// Load reads a config. Paths in it are relative to its folder.
func Load(path string) (*Config, error) { return load(path, Parse) }

func load(path string, parse func(text []byte, dir string) (*Config, error)) (*Config, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; `plumbline init` writes one, and --config names another", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	c, err := parse(text, dir)
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s, line %d: %w", path, at.line, at.error)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse reads the text of a config whose paths are relative to dir.
func Parse(text []byte, dir string) (*Config, error) {
	c, feeds, err := parseConnections(text, dir)
	if err != nil {
		return nil, err
	}
	if len(feeds) == 0 {
		return nil, errors.New("there is no feed; the least config is `feeds: {orders: {}}`")
	}
	for _, name := range slices.Sorted(maps.Keys(feeds)) {
		parsed, err := feeds[name].parse(name, dir, c.Registry)
		if err != nil {
			return nil, err
		}
		c.Feeds = append(c.Feeds, parsed)
	}
	return c, nil
}

func within(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Select returns the named feeds, or every feed if none is named.
func (c *Config) Select(names []string) ([]Feed, error) {
	var known []string
	for _, f := range c.Feeds {
		known = append(known, f.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no feed %q; the config has %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Feeds), func(f Feed) bool { return len(names) > 0 && !slices.Contains(names, f.Name) }), nil
}
