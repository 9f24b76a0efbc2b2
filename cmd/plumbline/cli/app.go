package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/pipelines"
)

const defaultConfig = "plumbline.yaml"

// app is the flags that every command has, and its standard output.
type app struct {
	Config  string   `short:"c" default:"plumbline.yaml" placeholder:"FILE" help:"The config file (default: ${default})."`
	Feed    []string `placeholder:"NAME" help:"The feeds to work on (default: every feed)."`
	Format  format   `enum:"text,json,csv" default:"text" help:"How to print results: ${enum}."`
	Verbose bool     `short:"v" help:"Show Beam's own logs."`

	out *bufio.Writer
}

// load returns the config and the chosen feeds.
func (a *app) load() (*pipelines.Config, []pipelines.Feed, error) {
	config, err := pipelines.Load(a.Config)
	if err != nil {
		return nil, nil, err
	}
	feeds, err := config.Select(a.Feed)
	return config, feeds, err
}

// open runs body on the project and the chosen feeds.
func (a *app) open(ctx context.Context, body func(*pipelines.Project, []pipelines.Feed) error) error {
	config, feeds, err := a.load()
	if err != nil {
		return err
	}
	project, err := pipelines.Open(ctx, config)
	if err != nil {
		return err
	}
	return errors.Join(body(project, feeds), project.Close())
}

// openOne is open for a command that works on exactly one feed.
func (a *app) openOne(ctx context.Context, body func(*pipelines.Project, pipelines.Feed) error) error {
	return a.open(ctx, func(p *pipelines.Project, feeds []pipelines.Feed) error {
		if len(feeds) > 1 {
			return fmt.Errorf("name one feed, as in --feed %s", feeds[0].Name)
		}
		return body(p, feeds[0])
	})
}

// view is one feed in the store, as of one moment.
type view struct {
	*store.Tx
	feed  pipelines.Feed
	names store.Names
}

func (v view) identities() identities { return identities{v.feed.Identity(), v.names} }

// read runs body on each chosen feed.
func (a *app) read(ctx context.Context, body func(view) error) error {
	return a.open(ctx, func(p *pipelines.Project, feeds []pipelines.Feed) error {
		for _, f := range feeds {
			err := p.Store.View(ctx, f.Name, func(tx *store.Tx) error {
				names, err := tx.Names()
				if err != nil {
					return err
				}
				return body(view{tx, f, names})
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// command returns a command line for the user to run next, on the same config.
func (a *app) command(format string, args ...any) string {
	line := "plumbline " + fmt.Sprintf(format, args...)
	if a.Config != defaultConfig {
		line += " --config " + shellWord(a.Config)
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// printf writes to standard output. A failure shows when that is flushed.
func (a *app) printf(format string, args ...any) { _, _ = fmt.Fprintf(a.out, format, args...) }

// step writes a line of progress, or a warning.
func step(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
