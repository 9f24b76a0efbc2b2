package pipelines

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
func Load(path string) (*Config, error) {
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
	c, err := Parse(text, dir)
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s, line %d: %w", path, at.line, at.error)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse reads the text of a config whose paths are relative to dir.
func Parse(text []byte, dir string) (*Config, error) {
	var f file
	if err := decodeYAML(text, &f); err != nil {
		return nil, err
	}
	if err := checkTLS(text); err != nil {
		return nil, err
	}
	c := &Config{Kafka: f.Kafka, Store: f.Store.In(dir)}
	if c.Store == "" {
		c.Store = DefaultStore
	}
	if path, ok := strings.CutPrefix(string(c.Store), "sqlite:"); ok && path != "" {
		c.Store = secret.Ref("sqlite:" + within(dir, path))
	}
	if err := completeKafka(&c.Kafka, dir); err != nil {
		return nil, err
	}
	if len(f.Feeds) == 0 {
		return nil, errors.New("there is no feed; the least config is `feeds: {orders: {}}`")
	}
	var p parser
	var registry feed.Registry
	if f.Registry.parse(&p, &registry, dir); p.err != nil {
		return nil, p.err
	}
	for _, name := range slices.Sorted(maps.Keys(f.Feeds)) {
		parsed, err := f.Feeds[name].parse(name, dir, registry)
		if err != nil {
			return nil, err
		}
		c.Feeds = append(c.Feeds, parsed)
	}
	return c, nil
}

var errBarePassword = errors.New("write env:NAME or file:PATH, so that the password stays out of the config and the job graph")

func completeKafka(k *kafka.Config, dir string) error {
	if len(k.Brokers) == 0 {
		k.Brokers = []string{DefaultBroker}
	}
	for _, broker := range k.Brokers {
		_, port, _ := net.SplitHostPort(broker) // the port is empty if it fails
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return fmt.Errorf("kafka.brokers: %q is not HOST:PORT", broker)
		}
	}
	if t := k.TLS; t != nil {
		t.CA, t.Cert, t.Key = within(dir, t.CA), within(dir, t.Cert), within(dir, t.Key)
	}
	if s := k.SASL; s != nil {
		if !s.Password.IsRef() {
			return fmt.Errorf("kafka.sasl.password: %w", errBarePassword)
		}
		s.Username, s.Password = s.Username.In(dir), s.Password.In(dir)
	}
	return nil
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
