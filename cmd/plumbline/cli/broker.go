package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/pipelines"
)

// brokerDir is where the embedded broker keeps its topics, beside the config.
const brokerDir = "broker"

type brokerCmd struct {
	Port *uint16 `placeholder:"PORT" help:"The port, or 0 for a free one (default: that of the config's first broker if it is 127.0.0.1, else 9092)."`
	Dir  string  `placeholder:"DIR" help:"Where to keep the topics (default: broker, beside the config)."`
}

func (c *brokerCmd) Run(ctx context.Context, a *app) error {
	if c.Port == nil {
		c.Port = new(netip.MustParseAddrPort(pipelines.DefaultBroker).Port())
		config, err := pipelines.Load(a.Config)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if config != nil {
			if addr, err := netip.ParseAddrPort(config.Kafka.Brokers[0]); err == nil && addr.Addr().IsLoopback() {
				c.Port = new(addr.Port())
			}
		}
	}
	if c.Dir == "" {
		c.Dir = filepath.Join(filepath.Dir(a.Config), brokerDir)
	}
	broker, err := kafka.StartBroker(c.Dir, int(*c.Port))
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "listening on %s, with topics in %s; Ctrl-C stops it\n", broker.Addr(), c.Dir)
	<-ctx.Done()
	return broker.Close()
}
