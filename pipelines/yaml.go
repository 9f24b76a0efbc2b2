package pipelines

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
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
	err := yaml.UnmarshalWithOptions(bytes.TrimPrefix(text, []byte("\uFEFF")), into, yaml.Strict())
	if unknown, ok := errors.AsType[*yaml.UnknownFieldError](err); ok {
		key := unknown.Token.Value
		return &lineError{unknown.Token.Position.Line, fmt.Errorf("unknown key %q; the nearest is %s", key, nearestKey(key))}
	}
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return &lineError{mismatch.Token.Position.Line, fmt.Errorf("%q is not the kind of value that belongs here", mismatch.Token.Value)}
	}
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		return &lineError{e.GetToken().Position.Line, errors.New(e.GetMessage())}
	}
	return err
}

// nearestKey returns the path of the known key that is spelled most like the given one.
func nearestKey(key string) string {
	distance := func(path string) int {
		return levenshtein.ComputeDistance(strings.ToLower(key), path[strings.LastIndex(path, ".")+1:])
	}
	return slices.MinFunc(keyPaths(reflect.TypeFor[file](), ""), func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}

func keyPaths(t reflect.Type, prefix string) (paths []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return keyPaths(t.Elem(), prefix)
	case reflect.Map:
		return keyPaths(t.Elem(), prefix+"NAME.")
	case reflect.Struct:
		for field := range t.Fields() {
			if key := field.Tag.Get("yaml"); key != "" {
				paths = append(append(paths, prefix+key), keyPaths(field.Type, prefix+key+".")...)
			}
		}
	default:
	}
	return paths
}

// scalar is a value as it is written, with its line. The line is 0 where the key is absent.
type scalar struct {
	text string
	line int
}

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (s *scalar) UnmarshalYAML(node ast.Node) error {
	if anchor, ok := node.(*ast.AnchorNode); ok {
		node = anchor.Value
	}
	token := node.GetToken()
	if _, ok := node.(ast.ScalarNode); !ok {
		return &lineError{token.Position.Line, errors.New("a single value belongs here, not a list or a map")}
	}
	*s = scalar{token.Value, token.Position.Line}
	return nil
}

// parser reads scalars, and keeps the first fault.
type parser struct{ err error }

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
