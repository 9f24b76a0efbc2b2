package jsonschema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-faster/jx"
	js "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/plumbline/plumbline/transforms/feed"
)

// Load reads a schema's file and those that it refers to, and checks that they compile.
func Load(file string, read func(string) ([]byte, error)) (feed.Schema, error) {
	text, err := read(file)
	if err != nil {
		return feed.Schema{}, err
	}
	s := feed.Schema{Format: feed.JSON, Name: filepath.Base(file), Text: string(text)}
	_, err = compile(s, func(name string) ([]byte, error) {
		if strings.Contains(name, ":") || path.IsAbs(name) {
			return nil, errors.New("a $ref must be a relative path, and no URL is opened")
		}
		text, err := read(filepath.Join(filepath.Dir(file), filepath.FromSlash(name)))
		if s.Imports == nil {
			s.Imports = map[string]string{}
		}
		s.Imports[name] = string(text)
		return text, err
	})
	return s, err
}

// home is the folder that a schema is taken to be in. It is deep, so that a $ref can climb out of it.
const home = "file:///-/-/-/-/-/-/-/-/"

// loader finds what a $ref names, by its path from the schema's folder.
type loader struct {
	// bases holds the names of that folder: home, and the one that the schema's $id gives it.
	bases []string
	read  func(name string) ([]byte, error)
}

func (l loader) Load(address string) (any, error) {
	text, err := l.read(l.name(address))
	if err != nil {
		return nil, err
	}
	return parse(text)
}

// name returns the relative path of an address, or the address if it shares no folder with the schema.
func (l loader) name(address string) string {
	for _, base := range l.bases {
		for up := ""; !strings.HasSuffix(base, "//"); up += "../" {
			if rest, ok := strings.CutPrefix(address, base); ok {
				name, _ := url.PathUnescape(rest)
				return up + cmp.Or(name, rest)
			}
			base, _ = path.Split(strings.TrimSuffix(base, "/"))
		}
	}
	return address
}

func parse(text []byte) (any, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if _, err := js.UnmarshalJSON(bytes.NewReader(text)); err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	return decode(jx.DecodeBytes(text), nil)
}

func compile(s feed.Schema, read func(name string) ([]byte, error)) (*js.Schema, error) {
	document, err := parse([]byte(s.Text))
	if err != nil {
		return nil, err
	}
	l := loader{[]string{home}, read}
	if root, ok := document.(map[string]any); ok {
		if id, _ := root["$id"].(string); strings.Contains(id, "://") {
			l.bases = append(l.bases, id[:strings.LastIndex(id, "/")+1])
		}
	}
	c, address := js.NewCompiler(), home+url.PathEscape(s.Name)
	c.AssertFormat()
	c.UseLoader(l)
	if err := c.AddResource(address, document); err != nil {
		return nil, err
	}
	schema, err := c.Compile(address)
	var invalid *js.SchemaValidationError
	var refused *js.ValidationError
	var unread *js.LoadURLError
	switch {
	case err == nil:
		return schema, nil
	case errors.As(err, &invalid) && errors.As(invalid.Err, &refused):
		name, _, _ := strings.Cut(invalid.URL, "#")
		return nil, fmt.Errorf("%s is no valid JSON Schema: %s", l.name(name), explain(refused, nil))
	case errors.As(err, &unread):
		return nil, fmt.Errorf("cannot read %s: %w", l.name(unread.URL), unread.Err)
	default:
		return nil, errors.New(oneLine(strings.ReplaceAll(err.Error(), home, "")))
	}
}
