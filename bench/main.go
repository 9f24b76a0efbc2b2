// Command bench measures the plumbline command on an Apache Kafka broker of its own. It needs Java and Maven, and
// the soak needs PostgreSQL too. Every run is checked against the right answers for its load.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"

	"github.com/plumbline/plumbline/internal/rig"
)

type commands struct {
	Race    raceCmd    `cmd:"" default:"withargs" help:"Race stream against Flink and Kafka Streams on one topic."`
	Formats formatsCmd `cmd:"" help:"Time stream on the same events in each format."`
	Scale   scaleCmd   `cmd:"" help:"Time each command, and take its peak memory, on large and odd inputs."`
	Soak    soakCmd    `cmd:"" help:"Follow a steady load on both stores, then kill each job and stop its store."`
}

// bench is a scratch folder, the plumbline command and a broker.
type bench struct{ dir, binary, broker string }

func main() {
	command := kong.Parse(new(commands))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, command)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, command *kong.Context) (err error) {
	var b bench
	if b.dir, err = os.MkdirTemp("", "plumbline-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.binary, err = rig.Build(ctx, b.dir); err != nil {
		return err
	}
	broker, err := rig.StartKafka(ctx, b.dir, "log.segment.delete.delay.ms=0")
	if err != nil {
		return err
	}
	defer broker.Kill()
	b.broker = broker.Addr()
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(&b)
}
