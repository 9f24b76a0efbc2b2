package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/plumbline/plumbline/io/kafka"
)

// Kafka is one Apache Kafka broker. It needs Java and Maven.
type Kafka struct {
	dir     string
	port    int
	process *exec.Cmd
	ended   chan struct{}
}

// StartKafka starts a broker that keeps its data and its log in dir.
func StartKafka(ctx context.Context, dir string) (*Kafka, error) {
	port, err := FreePorts(2)
	if err != nil {
		return nil, err
	}
	k := &Kafka{dir: dir, port: port}
	return k, k.Start(ctx)
}

// Addr returns the broker's host and port.
func (k *Kafka) Addr() string { return "127.0.0.1:" + strconv.Itoa(k.port) }

// Start starts a broker that is not running, and waits until it answers.
func (k *Kafka) Start(ctx context.Context) error {
	root, err := Root()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(k.dir, "kafka.log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	k.process = exec.Command(filepath.Join(root, "testdata/servers/kafka/run"), k.dir, strconv.Itoa(k.port))
	k.process.Stdout, k.process.Stderr, k.ended = log, log, make(chan struct{})
	if err := errors.Join(k.process.Start(), log.Close()); err != nil {
		return err
	}
	go func() {
		_ = k.process.Wait() // it only ever ends by a signal, or by a fault that its log tells
		close(k.ended)
	}()
	for {
		select {
		case <-k.ended:
			text, _ := os.ReadFile(log.Name())
			return fmt.Errorf("the broker ended at its start: %s", text[max(0, len(text)-2000):])
		case <-ctx.Done():
			k.Kill()
			return ctx.Err()
		case <-time.After(300 * time.Millisecond):
			if k.answers(ctx) {
				return nil
			}
		}
	}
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
	_ = k.process.Process.Kill() // it may have ended already
	<-k.ended
}
