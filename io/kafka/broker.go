package kafka

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
	"github.com/twmb/franz-go/pkg/kfake"
)

// Broker is an embedded broker that speaks Kafka's protocol on loopback. It is for trials.
type Broker struct {
	cluster *kfake.Cluster
	lock    *flock.Flock
}

// StartBroker starts a broker that keeps its topics in dir. Port 0 picks a free port.
func StartBroker(dir string, port int) (*Broker, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if free, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, fmt.Errorf("another broker is using %s", dir)
	}
	cluster, err := kfake.NewCluster(kfake.Ports(port), kfake.DataDir(dir),
		kfake.BrokerConfigs(map[string]string{"log.retention.ms": "-1", "message.max.bytes": strconv.Itoa(roomyBytes)}))
	if err != nil {
		_ = lock.Unlock() // the error that matters is the other
		return nil, fmt.Errorf("start the broker: %w", err)
	}
	return &Broker{cluster, lock}, nil
}

// Addr returns the broker's host and port.
func (b *Broker) Addr() string { return b.cluster.ListenAddrs()[0] }

// Close saves the topics and stops the broker.
func (b *Broker) Close() error {
	b.cluster.Close()
	return b.lock.Unlock()
}
