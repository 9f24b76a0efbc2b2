package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// levels place a field in Parquet's encoding of nesting. A value whose
// definition level is below the field's says that the field is null or empty,
// and one with the field's repetition level starts its next item.
type levels struct{ definition, repetition, depth int }

// A parquetField is a column, or a group of them.
type parquetField struct {
	levels
	name, path         string
	key                []byte // "name":
	optional, repeated bool
	cursors            []*cursor // of the columns below it
	speller            speller   // of a column
	fields             []*parquetField
	// A wrapper is written as its only field, and an entry as a map's "key":value.
	wrapper, entry bool
}

// An assembler puts the values of columns back together as rows of JSON.
type assembler struct {
	cursors []*cursor
	row     []byte
}

func (a *assembler) plan(c *parquet.Column, above levels) (*parquetField, error) {
	f := &parquetField{levels: above, name: c.Name(), path: strings.Join(c.Path(), ".")}
	if f.depth++; f.depth > maxDepth {
		return nil, errTooDeep
	}
	// Some writers mark the root as repeated, which means nothing.
	f.optional, f.repeated = above.depth > 0 && c.Optional(), above.depth > 0 && c.Repeated()
	if f.optional || f.repeated {
		f.definition++
	}
	if f.repeated {
		f.repetition++
	}
	var err error
	if f.key, err = spell.String(nil, []byte(f.name)); err != nil {
		return nil, damaged(err)
	}
	f.key = append(f.key, ':')
	first := len(a.cursors)
	if c.Leaf() {
		f.speller, a.cursors = spellerOf(c.Type()), append(a.cursors, new(cursor))
	}
	for _, column := range c.Columns() {
		inner, err := a.plan(column, f.levels)
		if err != nil {
			return nil, err
		}
		f.fields = append(f.fields, inner)
	}
	if f.cursors = a.cursors[first:]; len(f.cursors) == 0 {
		return nil, fmt.Errorf("the Parquet group %.60q has no columns", f.name)
	}
	f.unwrap(c.Type().LogicalType())
	return f, nil
}

// unwrap marks the groups that only carry a list or a map, by the rules of
// Parquet's specification for the layouts of old and new writers.
func (f *parquetField) unwrap(t *format.LogicalType) {
	if t == nil || len(f.fields) != 1 || !f.fields[0].repeated {
		return
	}
	items := f.fields[0]
	switch t.Value.(type) {
	case *format.ListType:
		f.wrapper = true
		if len(items.fields) == 1 && !items.fields[0].repeated && items.name != "array" && items.name != f.name+"_tuple" {
			items.wrapper = true
		}
	case *format.MapType:
		f.wrapper, items.entry = true, len(items.fields) == 2
	}
}

// field appends f, which may be null or a list.
func (a *assembler) field(f *parquetField) error {
	if !f.optional && !f.repeated {
		return a.value(f)
	}
	v, _, err := f.cursors[0].peek()
	if err != nil {
		return err
	}
	absent := v.DefinitionLevel() < f.definition
	for i := 0; absent && i < len(f.cursors); i++ {
		if v, err := f.cursors[i].take(); err != nil {
			return err
		} else if v.DefinitionLevel() >= f.definition {
			return damaged(errNesting)
		}
	}
	switch {
	case f.optional && absent:
		a.row = append(a.row, "null"...)
		return nil
	case f.optional:
		return a.value(f)
	}
	brackets := "[]"
	if f.entry {
		brackets = "{}"
	}
	a.row = append(a.row, brackets[0])
	if !absent {
		err = a.items(f)
	}
	a.row = append(a.row, brackets[1])
	return err
}

var errNesting = errors.New("its columns disagree on what is null")

func (a *assembler) items(f *parquetField) error {
	for {
		if err := a.value(f); err != nil {
			return err
		}
		if v, ok, err := f.cursors[0].peek(); !ok || v.RepetitionLevel() != f.repetition {
			return err
		}
		a.row = append(a.row, ',')
	}
}

// value appends one value of f.
func (a *assembler) value(f *parquetField) error {
	switch {
	case len(a.row) > maxRow:
		return errLargeRow
	case f.speller != nil:
		return a.leaf(f)
	case f.wrapper:
		return a.field(f.fields[0])
	case f.entry:
		return a.entry(f.fields[0], f.fields[1])
	}
	separator := byte('{')
	for _, inner := range f.fields {
		a.row, separator = append(append(a.row, separator), inner.key...), ','
		if err := a.field(inner); err != nil {
			return err
		}
	}
	a.row = append(a.row, '}')
	return nil
}

func (a *assembler) leaf(f *parquetField) error {
	v, err := f.cursors[0].take()
	if err != nil {
		return err
	}
	if v.DefinitionLevel() != f.definition {
		return damaged(errNesting)
	}
	if a.row, err = f.speller(a.row, v); err != nil {
		return inColumn(f.path, err)
	}
	return nil
}

// entry quotes a key that is not a string, as JSON requires.
func (a *assembler) entry(key, value *parquetField) error {
	start := len(a.row)
	if err := a.field(key); err != nil {
		return err
	}
	if a.row[start] != '"' {
		a.row, _ = spell.String(a.row[:start], slices.Clone(a.row[start:])) // JSON is UTF-8
	}
	a.row = append(a.row, ':')
	return a.field(value)
}
