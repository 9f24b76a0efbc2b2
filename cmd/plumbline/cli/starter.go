package cli

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/pipelines/guess"
	"github.com/plumbline/plumbline/transforms/feed"
)

//go:embed config.yaml.tmpl
var configText string

// starter is what a new config is filled in with.
type starter struct {
	Brokers, Feeds []string
	TLS            *kafka.TLS
	SASL           *kafka.SASL
	Registry       feed.Registry
	// Sales turns on the groups and measures that suit the load of gen.
	Sales bool

	// The rest is set for a feed whose topic was sampled.
	Topic   string
	Schemas guess.Settings
	Guess   *guess.Guess
}

// Whatever comes from a topic goes through one of these, which keep it from ending its line.
var configFuncs = template.FuncMap{
	"scalar": guess.Scalar, "comment": printable, "pairs": pairs, "lines": lines,
	"list": func(texts []string) string { return guess.List(texts...) },
}

func (s starter) write(path string, flag int) error {
	var text bytes.Buffer
	if err := template.Must(template.New("").Funcs(configFuncs).Parse(configText)).Execute(&text, s); err != nil {
		return err
	}
	if _, err := pipelines.Parse(text.Bytes(), filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return errExists(path)
	} else if err != nil {
		return err
	}
	_, err = text.WriteTo(file)
	return errors.Join(err, file.Close())
}

func errExists(path string) error {
	return fmt.Errorf("%s is there already; --force replaces it", path)
}

// pairs writes keys and their values as a YAML map, without those that are empty.
func pairs(keysAndValues ...any) string {
	var set []string
	for i := 0; i < len(keysAndValues); i += 2 {
		if value := fmt.Sprint(keysAndValues[i+1]); value != "" {
			set = append(set, fmt.Sprint(keysAndValues[i], ": ", guess.Scalar(value)))
		}
	}
	return "{" + strings.Join(set, ", ") + "}"
}

// lines writes a feed's settings, under a key unless that is empty. Each line starts with its line break.
func lines(key string, settings guess.Settings) string {
	var text strings.Builder
	indent := "    "
	if key != "" && len(settings) > 0 {
		if !settings.On() {
			key = "# " + key
		}
		text.WriteString("\n" + indent + key + ":")
		indent += "  "
	}
	for _, s := range settings {
		line := indent + s.Key + ": " + s.Value
		if s.Off {
			line = indent + "# " + line[len(indent):]
		}
		if line = fmt.Sprintf("%-32s  ", line); s.Key == "" {
			line = indent
		}
		text.WriteString("\n" + line + "# " + printable(s.Why))
	}
	return text.String()
}
