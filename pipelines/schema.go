package pipelines

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/format/avro"
	"github.com/plumbline/plumbline/transforms/format/protobuf"
	"github.com/plumbline/plumbline/transforms/jsonschema"
)

// maxSchemaFile bounds a schema's file, and each that it imports.
const maxSchemaFile = 4 << 20

// LoadSchema reads an Avro schema, a .proto file or a JSON Schema with all that it imports, and checks that it parses.
func LoadSchema(path string) (s feed.Schema, err error) {
	text, err := readSchema(path)
	if err != nil {
		return s, err
	}
	read := func(name string) ([]byte, error) {
		if name == path { // a pipe can be read only once
			return text, nil
		}
		return readSchema(name)
	}
	switch schemaFormat(path, text) {
	case feed.Avro:
		if s, err = avro.Load(path, read); err == nil {
			_, err = avro.Parse(s)
		}
	case feed.Protobuf:
		if s, err = protobuf.Load(path, read); err == nil {
			_, err = protobuf.Parse(s)
		}
	case feed.JSON:
		s, err = jsonschema.Load(path, read)
	default:
		err = errors.New("not a schema: give an .avsc file, a .proto file or a JSON Schema")
	}
	if err != nil {
		return feed.Schema{}, inFile(path, err)
	}
	return s, nil
}

// inFile starts an error with the file's path, once.
func inFile(path string, err error) error {
	if rest, ok := strings.CutPrefix(err.Error(), filepath.Base(path)); ok && strings.IndexAny(rest, ": ") == 0 {
		return errors.New(path + rest)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func readSchema(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSchemaFile+1))
	if len(text) > maxSchemaFile {
		err = &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("a schema may take at most %d MiB", maxSchemaFile>>20)}
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

// schemaFormat goes by the extension, and then by the text. It is empty if neither tells.
func schemaFormat(path string, text []byte) string {
	byName := map[string]string{".avsc": feed.Avro, ".proto": feed.Protobuf, ".json": feed.JSON}[strings.ToLower(filepath.Ext(path))]
	switch {
	case byName == feed.Avro, byName == feed.Protobuf:
		return byName
	case isAvro(text):
		return feed.Avro
	case json.Valid(text):
		return feed.JSON
	case bytes.Contains(text, []byte("message ")):
		return cmp.Or(byName, feed.Protobuf)
	default:
		return byName
	}
}

// isAvro reports whether JSON is a union, or has a type that Avro has and JSON Schema lacks.
func isAvro(text []byte) bool {
	var object struct{ Type string }
	if json.Unmarshal(text, &object) == nil {
		return slices.Contains([]string{"record", "error", "enum", "fixed", "map"}, object.Type)
	}
	return json.Unmarshal(text, new([]json.RawMessage)) == nil
}

// SchemaBreaks returns why reader cannot read what writer wrote, one line for each cause. They must be of one format.
func SchemaBreaks(reader, writer feed.Schema) ([]string, error) {
	switch reader.Format {
	case feed.Avro:
		return breaks(reader, writer, avro.Parse, avro.Breaks)
	case feed.Protobuf:
		return breaks(reader, writer, protobuf.Parse, protobuf.Breaks)
	default:
		return breaks(reader, writer, jsonschema.New, jsonschema.Breaks)
	}
}

func breaks[S any](reader, writer feed.Schema, parse func(feed.Schema) (S, error), compare func(reader, writer S) []string) ([]string, error) {
	r, err := parse(reader)
	if err != nil {
		return nil, err
	}
	w, err := parse(writer)
	if err != nil {
		return nil, err
	}
	return compare(r, w), nil
}
