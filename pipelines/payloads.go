package pipelines

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	_ "github.com/plumbline/plumbline/io/registry" // lets a format reach one
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/transforms/expr"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/worker"
)

// payloadFile is the keys of a feed that say how its payloads are read and checked.
type payloadFile struct {
	Format     scalar            `yaml:"format"`
	Schema     scalars           `yaml:"schema"`
	Message    scalar            `yaml:"message"`
	Columns    scalars           `yaml:"columns"`
	Separator  scalar            `yaml:"separator"`
	Registry   *registryFile     `yaml:"registry"`
	JSONSchema scalar            `yaml:"json_schema"`
	Rules      map[string]scalar `yaml:"rules"`
	Where      scalar            `yaml:"where"`
}

func (w *payloadFile) parse(p *parser, f *Feed, dir string) {
	set(p, &f.Format.Name, "format", w.Format, parseFormat)
	for _, path := range w.Schema {
		set(p, f, "schema", path, func(path string) (Feed, error) { return f.withSchema(within(dir, path)) })
	}
	set(p, &f.Format.Message, "message", w.Message, parseField)
	for _, column := range w.Columns {
		set(p, &f.Format.Columns, "columns", column, adding(f.Format.Columns))
	}
	set(p, &f.Format.Separator, "separator", w.Separator, func(text string) (string, error) { return text, nil })
	set(p, &f.JSONSchema, "json_schema", w.JSONSchema, func(path string) (*feed.Schema, error) { return loadJSONSchema(within(dir, path)) })
	set(p, &f.Where, "where", w.Where, parseCondition)
	for _, name := range slices.Sorted(maps.Keys(w.Rules)) {
		rule := feed.Rule{Name: name}
		set(p, &rule.Condition, "rules."+name, w.Rules[name], parseCondition)
		p.check(rule.Condition != "", scalar{}, "feeds.%s.rules: %s needs a condition, as in \"record.amount > 0\"", f.Name, name)
		f.Rules = append(f.Rules, rule)
	}
	w.Registry.parse(p, &f.Registry, dir)
	if f.Format.Name == "" {
		f.Format.Name = impliedFormat(f.Format)
	}
	if _, err := format.NewReader(f.Format, f.Registry, worker.Brief); err != nil {
		p.check(false, w.Format, "feeds.%s: %w", f.Name, err)
	}
}

func parseFormat(text string) (string, error) {
	for _, name := range []string{text, strings.ToLower(text)} {
		if slices.Contains(format.Names(), name) {
			return name, nil
		}
	}
	return "", fmt.Errorf("%q is not one of %s", text, strings.Join(format.Names(), ", "))
}

// impliedFormat returns the format that schemas or columns are for. With neither it is empty.
func impliedFormat(f feed.Format) string {
	var names []string
	for _, s := range f.Schemas {
		names = append(names, s.Format)
	}
	if len(f.Columns) > 0 {
		names = append(names, feed.CSV)
	}
	if names = slices.Compact(names); len(names) > 1 {
		return feed.Auto
	}
	return cmp.Or(names...)
}

// withSchema takes a JSON Schema too, since that is the schema of a JSON feed.
func (f Feed) withSchema(path string) (Feed, error) {
	s, err := LoadSchema(path)
	if s.Format == feed.JSON {
		f.JSONSchema = &s
	} else {
		f.Format.Schemas = append(f.Format.Schemas, s)
	}
	return f, err
}

func loadJSONSchema(path string) (*feed.Schema, error) {
	s, err := LoadSchema(path)
	if err == nil && s.Format != feed.JSON {
		err = fmt.Errorf("%s is %s, which belongs under `schema`", path, s.Format)
	}
	return &s, err
}

func parseCondition(text string) (string, error) {
	_, err := expr.NewCondition(text)
	return text, err
}

// registryFile is a schema registry as it is written: these keys, or the URL alone.
type registryFile struct {
	URL      scalar `yaml:"url"`
	Username scalar `yaml:"username"`
	Password scalar `yaml:"password"`
	CA       scalar `yaml:"ca"`
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (r *registryFile) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return r.URL.UnmarshalYAML(node)
	}
	type keys registryFile
	return node.Load((*keys)(r), yaml.WithKnownFields())
}

// parse replaces the registry, unless r is nil.
func (r *registryFile) parse(p *parser, into *feed.Registry, dir string) {
	if r == nil {
		return
	}
	ref := func(s scalar) string { return string(secret.Ref(s.text).In(dir)) }
	*into = feed.Registry{Username: ref(r.Username), Password: ref(r.Password), CA: within(dir, r.CA.text)}
	p.check(r.URL.line != 0, scalar{}, "registry: it needs a url")
	p.check(r.Password.text == "" || secret.Ref(r.Password.text).IsRef(), r.Password, "registry.password: %w", errBarePassword)
	set(p, &into.URL, "registry", r.URL, func(text string) (string, error) { return ref(r.URL), checkRegistryURL(text) })
}

func checkRegistryURL(text string) error {
	if secret.Ref(text).IsRef() {
		return nil
	}
	for address := range strings.SplitSeq(text, ",") {
		switch u, err := url.Parse(strings.TrimSpace(address)); {
		case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
			return errors.New("it is not a URL such as http://localhost:8081")
		case u.User != nil:
			return errors.New("give the user as `username` and `password`, and not in the URL")
		}
	}
	return nil
}
