// Command withservers runs a command while an Apache Kafka broker and a PostgreSQL server are up, and names them to
// its tests. It needs Java, Maven and PostgreSQL.
//
//	go run ./internal/withservers go test ./...
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"

	"github.com/plumbline/plumbline/internal/rig"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: withservers COMMAND [ARG...]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, exec.CommandContext(ctx, os.Args[1], os.Args[2:]...))
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, cmd *exec.Cmd) (err error) {
	dir, err := os.MkdirTemp("", "plumbline-kafka-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	broker, err := rig.StartKafka(ctx, dir)
	if err != nil {
		return err
	}
	defer broker.Kill()
	database, err := rig.StartPostgres(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, database.Close()) }()

	cmd.Env = append(os.Environ(), rig.KafkaEnv+"="+broker.Addr(), rig.PostgresEnv+"="+database.URL())
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
