// Package cli is the plumbline command, with a file for each subcommand. A program of your own can register a payload
// decoder, and then call Main.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/plumbline/plumbline/pipelines"
)

// The exit codes, besides 0.
const (
	exitNotRight = 1 // done, and the data is not right
	exitNotDone  = 2
)

// errNotRight ends a command whose output has said what is wrong.
var errNotRight = errors.New("the data is not right")

type commands struct {
	app

	Demo   demoCmd   `cmd:"" group:"Try it" help:"Run the whole loop on two days of faulty traffic, with nothing to set up."`
	Init   initCmd   `cmd:"" group:"Try it" help:"Write a commented config, for a topic that you have or for a trial."`
	Check  checkCmd  `cmd:"" group:"Try it" help:"Print sampled messages as the config reads them, and write nothing."`
	Schema schemaCmd `cmd:"" group:"Try it" help:"Compare versions of an Avro, Protobuf or JSON schema."`
	Broker brokerCmd `cmd:"" group:"Try it" help:"Run an embedded broker on loopback, for trials."`
	Send   sendCmd   `cmd:"" group:"Try it" help:"Send a CSV, JSON Lines, JSON or frame file to a feed."`
	Gen    genCmd    `cmd:"" group:"Try it" help:"Send seeded load with faults in it, and print the right answers."`

	Stream    streamCmd    `cmd:"" group:"Run" help:"Run the streaming job, from where it last stopped."`
	Backfill  backfillCmd  `cmd:"" group:"Run" help:"Recompute days exactly, and publish them."`
	Reconcile reconcileCmd `cmd:"" group:"Run" help:"Compare the stream with the batch, and store and print the report."`
	Prune     pruneCmd     `cmd:"" group:"Run" help:"Delete what is older than each feed's retain settings."`
	Drill     drillCmd     `cmd:"" group:"Run" help:"Rehearse faults on a scratch topic and scratch tables of your broker and store."`

	Report  reportCmd  `cmd:"" group:"Read" help:"Print stored reports."`
	Windows windowsCmd `cmd:"" group:"Read" help:"List totals by window, hour, day or month."`
	Latest  latestCmd  `cmd:"" group:"Read" help:"List the highest version of each entity."`
	Late    lateCmd    `cmd:"" group:"Read" help:"List the records that came after their window had closed."`
	DLQ     dlqCmd     `cmd:"" group:"Read" name:"dlq" help:"Look at dead letters."`
	Gaps    gapsCmd    `cmd:"" group:"Read" help:"List the seqs that sources have skipped."`
	Formats formatsCmd `cmd:"" group:"Read" help:"Count frames, failures and unknown fields by format."`
}

// gcPercent is half of Go's default. The heap is mostly the ledger, which is large, long-lived and cheap to scan.
const gcPercent = 50

// spareThreads keep the cores busy while a commit waits for the disk, and while Prism spins.
const spareThreads = 2

// Main runs the command line, and exits.
func Main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareThreads)
	}
	os.Exit(execute(os.Args[1:]))
}

func execute(args []string) int {
	var cli commands
	parser := kong.Must(&cli, kong.Name("plumbline"), kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}),
		kong.Description("Totals Kafka events twice, as a stream and as a daily batch, and names the records behind every difference."))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fail(usageError(err))
	}
	if cli.Verbose {
		pipelines.BeamLog = slog.NewTextHandler(os.Stderr, nil)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	cli.out = bufio.NewWriterSize(os.Stdout, 64<<10)
	command.BindTo(ctx, (*context.Context)(nil))
	err = command.Run(&cli.app)
	if flushErr := cli.out.Flush(); err == nil {
		err = flushErr
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNotRight):
		return exitNotRight
	default:
		return fail(err)
	}
}

func usageError(err error) error {
	help := "plumbline --help"
	if e, ok := errors.AsType[*kong.ParseError](err); ok && e.Context != nil && e.Context.Selected() != nil {
		help = e.Context.Selected().FullPath() + " --help"
	}
	return fmt.Errorf("%w; see `%s`", err, help)
}

// fail prints an error as one line.
func fail(err error) int {
	fmt.Fprintln(os.Stderr, "plumbline:", printable(strings.Join(strings.Fields(err.Error()), " ")))
	return exitNotDone
}
