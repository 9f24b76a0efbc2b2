// Package jsonschema checks payloads against a JSON Schema.
package jsonschema

import (
	"errors"

	"github.com/go-faster/jx"
	js "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/plumbline/plumbline/transforms/feed"
)

// Checker is a compiled schema. It is not safe for concurrent use.
type Checker struct {
	schema  *js.Schema
	listed  *listing
	decoder jx.Decoder
}

// New compiles a schema. Formats are asserted, and a $ref can name only the schema's own imports.
func New(s feed.Schema) (*Checker, error) {
	schema, err := compile(s, func(name string) ([]byte, error) {
		text, ok := s.Imports[name]
		if !ok {
			return nil, errors.New("not among the schema's files")
		}
		return []byte(text), nil
	})
	if err != nil {
		return nil, err
	}
	return &Checker{schema: schema, listed: listingOf(schema)}, nil
}

// Check returns the payload's fields that the schema does not list, in order, and why it refuses the payload, if it does.
func (c *Checker) Check(json []byte) (unknown []string, err error) {
	c.decoder.ResetBytes(json)
	value, err := decode(&c.decoder, nil)
	if err != nil {
		return nil, err
	}
	unknown = c.listed.unknown(value)
	var refused *js.ValidationError
	if err = c.schema.Validate(value); errors.As(err, &refused) {
		err = errors.New(explain(refused, value))
	}
	return unknown, err
}
