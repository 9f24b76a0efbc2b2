package pipelines

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Connections returns how to reach the brokers and the registry, for a config that is yet to be written. They are
// those of the config at path, which need have no feed, unless brokers or registry are given. Any may be empty.
func Connections(path string, brokers []string, registry string) (kafka.Config, feed.Registry, error) {
	like := &Config{}
	if path != "" {
		var err error
		if like, err = load(path, func(text []byte, dir string) (*Config, error) {
			c, _, err := parseConnections(text, dir)
			return c, err
		}); err != nil {
			return kafka.Config{}, feed.Registry{}, err
		}
	}
	if len(brokers) > 0 {
		like.Kafka.Brokers = brokers
	}
	if registry != "" { // the config's password is not for another registry
		like.Registry = feed.Registry{URL: registry}
		if err := checkRegistryURL(registry); err != nil {
			return kafka.Config{}, feed.Registry{}, fmt.Errorf("--registry: %w", err)
		}
	}
	err := completeKafka(&like.Kafka, "")
	return like.Kafka, like.Registry, err
}

// parseConnections reads all of a config but its feeds, which it returns as they are written.
func parseConnections(text []byte, dir string) (*Config, map[string]*feedFile, error) {
	var f file
	if err := decodeYAML(text, &f); err != nil {
		return nil, nil, err
	}
	if err := checkTLS(text); err != nil {
		return nil, nil, err
	}
	c := &Config{Kafka: f.Kafka, Store: cmp.Or(f.Store.In(dir), DefaultStore)}
	if path, ok := store.SQLitePath(c.Store); ok {
		c.Store = secret.Ref("sqlite:" + within(dir, path))
	}
	p := parser{completeKafka(&c.Kafka, dir)}
	f.Registry.parse(&p, &c.Registry, dir)
	return c, f.Feeds, p.err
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
