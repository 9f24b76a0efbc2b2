// Package avro turns Avro's binary records into JSON and back.
//
// twmb/avro parses schemas and unpacks containers. The two walks are ours: its
// decoder allocates for each value, and its encoder writes a map in random
// order, which would turn a duplicate into a conflict.
package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/avro"

	"github.com/plumbline/plumbline/transforms/feed"
)

// laxNames admits names such as "unit-price", which Python's clients write.
var laxNames = avro.WithLaxNames(nil)

// undefined finds the name in the library's error, which has no type.
var undefined = regexp.MustCompile(`unknown type "(\w[\w.]*)"`)

// A Schema is a parsed schema. It is safe for concurrent use.
type Schema struct {
	parsed      *avro.Schema
	root        *node
	fingerprint uint64
}

// Parse parses a schema, with the named types that its imports define.
func Parse(s feed.Schema) (*Schema, error) {
	parsed, err := parse(s)
	if err != nil {
		reason := strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), "avro: ", "")), " ")
		return nil, fmt.Errorf("not a valid Avro schema: %.300s", reason)
	}
	return &Schema{parsed, link(parsed.Root()), binary.BigEndian.Uint64(parsed.Fingerprint(avro.NewRabin()))}, nil
}

func parse(s feed.Schema) (*avro.Schema, error) {
	if len(s.Text) > maxSchema {
		return nil, errLargeSchema
	}
	if len(s.Imports) > maxImports {
		return nil, fmt.Errorf("it refers to over %d others", maxImports)
	}
	parsed, err := avro.Parse(withoutBOM(s.Text), laxNames)
	if err == nil || len(s.Imports) == 0 {
		return parsed, err
	}
	// An import parses only after those that it refers to, and their order is not known.
	var cache avro.SchemaCache
	for waiting := slices.Sorted(maps.Keys(s.Imports)); len(waiting) > 0; {
		var failures []error
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(name string) bool {
			_, err := cache.Parse(withoutBOM(s.Imports[name]), laxNames)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", name, err))
			}
			return err == nil
		})
		if len(waiting) == before {
			return nil, errors.Join(failures...)
		}
	}
	return cache.Parse(withoutBOM(s.Text), laxNames)
}

func withoutBOM(text string) string { return strings.TrimPrefix(text, "\uFEFF") }

// Load reads the schema at path. A type such as shop.Address that it uses and
// does not define is read from shop.Address.avsc or Address.avsc beside it.
func Load(path string, read func(string) ([]byte, error)) (feed.Schema, error) {
	text, err := read(path)
	if err != nil {
		return feed.Schema{}, err
	}
	s := feed.Schema{Format: feed.Avro, Name: filepath.Base(path), Text: string(text)}
	for importOne(&s, filepath.Dir(path), read) {
		if len(s.Imports) > maxImports {
			break
		}
	}
	_, err = Parse(s)
	return s, err
}

// importOne adds the file of a type that s lacks, and reports whether it found one.
func importOne(s *feed.Schema, dir string, read func(string) ([]byte, error)) bool {
	_, err := parse(*s)
	if err == nil {
		return false
	}
	for _, match := range undefined.FindAllStringSubmatch(err.Error(), -1) {
		name := match[1]
		if _, done := s.Imports[name]; done {
			continue
		}
		for _, base := range []string{name, shortName(name)} {
			text, err := read(filepath.Join(dir, base+".avsc"))
			if err != nil || slices.Contains(slices.Collect(maps.Values(s.Imports)), string(text)) {
				continue
			}
			if s.Imports == nil {
				s.Imports = map[string]string{}
			}
			s.Imports[name] = string(text)
			return true
		}
	}
	return false
}

// String returns the schema as JSON that needs no imports.
func (s *Schema) String() string { return s.parsed.String() }

// Fingerprint returns the CRC-64 by which a single object names its schema.
func (s *Schema) Fingerprint() uint64 { return s.fingerprint }

// SingleObject splits a payload in the single-object encoding: C3 01, the
// Fingerprint of the writer's schema, and one record.
func SingleObject(payload []byte) (fingerprint uint64, record []byte, ok bool) {
	if len(payload) < 10 || payload[0] != 0xC3 || payload[1] != 0x01 {
		return 0, nil, false
	}
	return binary.LittleEndian.Uint64(payload[2:]), payload[10:], true
}

// AppendSingleObjectHeader appends what precedes a record in the single-object encoding.
func (s *Schema) AppendSingleObjectHeader(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, 0xC3, 0x01), s.fingerprint)
}
