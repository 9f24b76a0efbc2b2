package cli

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"text/template"

	"github.com/plumbline/plumbline/pipelines"
)

//go:embed config.yaml.tmpl
var configText string

type initCmd struct {
	Brokers []string `default:"127.0.0.1:9092" placeholder:"HOST:PORT" help:"The brokers (default: ${default})."`
	Force   bool     `help:"Replace a config that is there."`
}

// starter is what a new config is filled in with.
type starter struct {
	Brokers, Feeds []string
	// Sales turns on the groups and measures that suit the load of gen.
	Sales bool
}

func (s starter) write(path string, flag int) error {
	var text bytes.Buffer
	if err := template.Must(template.New("").Parse(configText)).Execute(&text, s); err != nil {
		return err
	}
	if _, err := pipelines.Parse(text.Bytes(), "."); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; --force replaces it", path)
	} else if err != nil {
		return err
	}
	_, err = text.WriteTo(file)
	return errors.Join(err, file.Close())
}

func (c *initCmd) Run(a *app) error {
	s, flag := starter{Brokers: c.Brokers, Feeds: a.Feed}, os.O_EXCL
	if len(s.Feeds) == 0 {
		s.Feeds = []string{"orders"}
	}
	if c.Force {
		flag = os.O_TRUNC
	}
	if err := s.write(a.Config, flag); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "wrote %s. Next:\n  %s &  # unless you have Kafka\n  %s\n  %s\n  %s\n  %s\n", a.Config, a.command("broker"),
		a.command("gen --feed %s --late 1%% --duplicates 1%%", s.Feeds[0]), a.command("stream --until-caught-up"), a.command("backfill"), a.command("reconcile"))
	return nil
}
