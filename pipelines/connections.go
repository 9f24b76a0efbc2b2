package pipelines

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v4"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Connections returns how to reach the brokers and the registry, for a config that is yet to be written. They are
// those of the config at path, which need have no feed, unless brokers or registry are given. Any may be empty.
func Connections(path string, brokers []string, registry string) (kafka.Config, feed.Registry, error) {
	// Only these keys are kept, as the config has them, so that its own parser judges them.
	var kept struct {
		Kafka    map[string]any `yaml:"kafka,omitempty"`
		Registry any            `yaml:"registry,omitempty"`
		Feeds    any            `yaml:"feeds"`
	}
	if path != "" {
		text, err := os.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(text, &kept)
		}
		if err != nil {
			return kafka.Config{}, feed.Registry{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	if kept.Kafka == nil {
		kept.Kafka = map[string]any{}
	}
	if len(brokers) > 0 {
		kept.Kafka["brokers"] = brokers
	}
	if registry != "" { // the config's password is not for another registry
		kept.Registry = registry
	}
	kept.Feeds = map[string]struct{}{"any": {}}
	text, errText := yaml.Marshal(kept)
	dir, errDir := filepath.Abs(filepath.Dir(path))
	c, err := Parse(text, dir)
	if at, ok := errors.AsType[*lineError](err); ok { // the line is not the user's
		err = at.error
	}
	if err = errors.Join(errText, errDir, err); err != nil {
		return kafka.Config{}, feed.Registry{}, err
	}
	return c.Kafka, c.Feeds[0].Registry, nil
}
