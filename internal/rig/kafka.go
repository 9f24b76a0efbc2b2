package rig

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/plumbline/plumbline/io/kafka"
)

// Kafka is one Apache Kafka broker. It needs Java and Maven.
type Kafka struct {
	dir        string
	port       int
	properties []string
	process    *Process
}

// StartKafka starts a broker that keeps its data and its log in dir. Each property is NAME=VALUE.
func StartKafka(ctx context.Context, dir string, properties ...string) (*Kafka, error) {
	port, err := FreePorts(2)
	if err != nil {
		return nil, err
	}
	return StartKafkaAt(ctx, dir, port, properties...)
}

// StartKafkaAt is StartKafka on a given port. The broker's controller takes the next one.
func StartKafkaAt(ctx context.Context, dir string, port int, properties ...string) (*Kafka, error) {
	k := &Kafka{dir: dir, port: port, properties: properties}
	return k, k.Start(ctx)
}

// Addr returns the broker's host and port.
func (k *Kafka) Addr() string { return Loopback(k.port) }

// Start starts a broker that is not running, and waits until it answers.
func (k *Kafka) Start(ctx context.Context) error {
	root, err := Root()
	if err != nil {
		return err
	}
	args := append([]string{k.dir, strconv.Itoa(k.port)}, k.properties...)
	cmd := exec.Command(filepath.Join(root, "testdata/servers/kafka/run"), args...)
	k.process, err = serve(ctx, cmd, filepath.Join(k.dir, "kafka.log"), k.answers)
	return err
}

func (k *Kafka) answers(ctx context.Context) bool {
	client, err := kafka.Dial(kafka.Config{Brokers: []string{k.Addr()}})
	if err != nil {
		return false
	}
	_, err = client.Log(ctx, "no-such-topic")
	return client.Close() == nil && errors.Is(err, kafka.ErrNoTopic)
}

// Kill ends the broker as a crash would, and waits until it is gone.
func (k *Kafka) Kill() {
	if k.process != nil {
		k.process.End(os.Kill)
	}
}
