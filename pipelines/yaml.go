package pipelines

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

// maxConfig is far above any real config.
const maxConfig = 1 << 20

// lineError is a fault on one line of a config.
type lineError struct {
	line int
	error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.error) }

func decodeYAML(text []byte, into *file) error {
	if len(text) > maxConfig {
		return fmt.Errorf("a config takes at most %d bytes", maxConfig)
	}
	loader, err := yaml.NewLoader(bytes.NewReader(text), yaml.WithKnownFields())
	if err != nil {
		return err
	}
	if err = loader.Load(into); err == nil && loader.Load(new(file)) != io.EOF { //nolint:errorlint // it is never wrapped
		return errors.New("a config is one YAML document, and there is more after `---`")
	}
	if all, ok := errors.AsType[*yaml.LoadErrors](err); ok {
		err = all.Errors[0]
	}
	if ours, ok := errors.AsType[*lineError](err); ok {
		return ours
	} else if e, ok := errors.AsType[*yaml.LoadError](err); ok && e.Mark.Line > 0 {
		return &lineError{e.Mark.Line, errors.New(reword(e.Message))}
	} else if ok {
		return fmt.Errorf("it is not YAML in UTF-8 or UTF-16: %s", e.Message)
	} else if errors.Is(err, io.EOF) { // an empty file
		return nil
	}
	return err
}

// The library's messages that speak of Go's types.
var (
	unknownKey = regexp.MustCompile(`(?s)^field (.*) not found in type (.*)`)
	wrongKind  = regexp.MustCompile(`(?s)^cannot construct .* into (\[\]|string|secret\.Ref|)`)
)

func reword(message string) string {
	if m := unknownKey.FindStringSubmatch(message); m != nil {
		return fmt.Sprintf("unknown key %q; the nearest is %s", m[1], nearestKey(m[1], m[2]))
	}
	switch m := wrongKind.FindStringSubmatch(message); {
	case m == nil:
		return strings.Join(strings.Fields(message), " ") // it may quote several lines
	case m[1] == "[]":
		return "a list belongs here, as in [a, b]"
	case m[1] == "":
		return "keys and values belong here, as in {key: value}"
	default:
		return errNotScalar.Error()
	}
}

var errNotScalar = errors.New("a single value belongs here, not a list or a map")

// knownKey is a key of a config, and the Go type that has it.
type knownKey struct{ prefix, name, owner string }

// nearestKey returns the path of the known key that is spelled most like one that a type lacks. A key of another
// type has to be nearer by two letters.
func nearestKey(key, owner string) string {
	distance := func(k knownKey) int {
		d := 2 * levenshtein.ComputeDistance(strings.ToLower(key), k.name)
		if k.owner != owner {
			d += 3
		}
		return d
	}
	k := slices.MinFunc(knownKeys(reflect.TypeFor[file](), ""), func(a, b knownKey) int { return cmp.Compare(distance(a), distance(b)) })
	return k.prefix + k.name
}

func knownKeys(t reflect.Type, prefix string) (keys []knownKey) {
	switch t.Kind() {
	case reflect.Pointer:
		return knownKeys(t.Elem(), prefix)
	case reflect.Map:
		return knownKeys(t.Elem(), prefix+"NAME.")
	case reflect.Struct:
		for field := range t.Fields() {
			switch name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
			case option == "inline":
				for _, k := range knownKeys(field.Type, prefix) {
					keys = append(keys, knownKey{k.prefix, k.name, strings.Replace(k.owner, field.Type.String(), t.String(), 1)})
				}
			case name != "":
				keys = append(append(keys, knownKey{prefix, name, t.String()}), knownKeys(field.Type, prefix+name+".")...)
			}
		}
	default:
	}
	return keys
}

// checkTLS refuses a bare `tls:`, which YAML reads as no TLS at all.
func checkTLS(text []byte) error {
	var raw struct{ Kafka struct{ TLS yaml.Node } }
	if yaml.Unmarshal(text, &raw) == nil && raw.Kafka.TLS.Tag == "!!null" {
		return &lineError{raw.Kafka.TLS.Line, errors.New("kafka.tls is empty; write `tls: {}` to trust the system's authorities, or leave it out")}
	}
	return nil
}

// scalar is a value as it is written, with its line. The line is 0 where the key is absent.
type scalar struct {
	text string
	line int
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *scalar) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return &lineError{node.Line, errNotScalar}
	}
	*s = scalar{node.Value, node.Line}
	return nil
}

// scalars is a list, which may be written as its one value.
type scalars []scalar

// UnmarshalYAML implements yaml.Unmarshaler.
func (ss *scalars) UnmarshalYAML(node *yaml.Node) (err error) {
	nodes := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		nodes = node.Content
	}
	*ss = make(scalars, len(nodes))
	for i := 0; i < len(nodes) && err == nil; i++ {
		err = (*ss)[i].UnmarshalYAML(cmp.Or(nodes[i].Alias, nodes[i]))
	}
	return err
}

// parser reads scalars, and keeps the first fault.
type parser struct{ err error }

// check notes a fault at s, which may have no line, unless ok.
func (p *parser) check(ok bool, s scalar, format string, args ...any) {
	if ok || p.err != nil {
		return
	}
	if p.err = fmt.Errorf(format, args...); s.line != 0 {
		p.err = &lineError{s.line, p.err}
	}
}

// set parses s into a setting, unless its key is absent.
func set[T any](p *parser, setting *T, key string, s scalar, parse func(string) (T, error)) {
	if s.line == 0 || p.err != nil {
		return
	}
	var err error
	if *setting, err = parse(s.text); err != nil {
		p.err = &lineError{s.line, fmt.Errorf("%s: %w", key, err)}
	}
}
