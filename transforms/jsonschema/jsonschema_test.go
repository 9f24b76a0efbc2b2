package jsonschema

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/feed"
)

const orderSchema = `{"type": "object", "required": ["id"], "patternProperties": {"^x-": true},
	"allOf": [{"properties": {"note": {"maxLength": 3}}}],
	"properties": {
		"id": {"type": "integer", "maximum": 9007199254740992}, "price": {"minimum": 0.1, "multipleOf": 0.01},
		"at": {"format": "date-time"}, "kind": {"enum": ["a", "b"]}, "extra": {"type": "object"}, "never": false,
		"closed": {"additionalProperties": false}, "either": {"anyOf": [{"type": "string"}, {"type": "null"}]},
		"items": {"items": {"required": ["sku"], "properties": {"sku": {"pattern": "^s"}}}}, "parent": {"$ref": "#"}}}`

func checkerFor(t testing.TB, text string) *Checker {
	t.Helper()
	c, err := New(feed.Schema{Name: "order.json", Text: text})
	require.NoError(t, err)
	return c
}

func TestRefusalNamesFieldAndKeyword(t *testing.T) {
	c := checkerFor(t, orderSchema)
	for json, want := range map[string]string{
		`{}`:                                   "id is missing: required",
		`{"id": "1"}`:                          `id is "1": type must be integer`,
		`{"id": 9007199254740993}`:             "id is 9007199254740993: maximum is 9007199254740992",
		`{"id": 1, "price": 19.999}`:           "price is 19.999: multipleOf is 0.01",
		`{"id": 1, "at": "noon\n"}`:            `at is "noon\n": format must be date-time`,
		`{"id": 1, "kind": "c"}`:               `kind is "c": enum: value must be one of 'a', 'b'`,
		`{"id": 1, "note": "long"}`:            `note is "long": maxLength: got 4, want 3`,
		`{"id": 1, "never": 0}`:                "never is not allowed: never is false",
		`{"id": 1, "either": 0}`:               "either is 0: 'anyOf' failed",
		`{"id": 1, "items": [{"sku": 1}, {}]}`: "items.1.sku is missing: required",
		`{"id": 1, "price": 1e999999999}`:      "price is a number of over 400 characters, or with an exponent beyond ±400",

		`{"id": 1, "closed": {"c": 1, "a": 1, "b": 1}, "kind": 1, "price": 0}`: "closed.a is not allowed: additionalProperties",
		`{"a": ` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}":   "a nests deeper than 100",
	} {
		for range 10 { // the validator goes through maps
			_, err := c.Check([]byte(json))
			require.EqualError(t, err, want)
		}
	}
	_, err := c.Check([]byte(`{"id": 1.0, "price": 19.99, "at": "2024-03-01T10:00:00Z"}`))
	require.NoError(t, err)
}

func TestUnknownFields(t *testing.T) {
	json := []byte(`{"id": 1, "z": 1, "note": "", "x-a": 1, "extra": {"free": 1}, "items": [{"sku": "s", "n": 1}, {"sku": "s", "n": 2}],
		"parent": {"id": 2, "parent": {"id": 3, "a": 1}}}`)
	unknown, err := checkerFor(t, orderSchema).Check(json)
	require.NoError(t, err)
	assert.Equal(t, []string{"items.n", "parent.parent.a", "z"}, unknown)

	unknown, err = checkerFor(t, `{"required": ["id"]}`).Check(json)
	require.NoError(t, err)
	assert.Empty(t, unknown)
}

func reading(files map[string]string) func(string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if text, ok := files[path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
}

func TestImportsTravelWithTheSchema(t *testing.T) {
	for _, id := range []string{"", `"$id": "https://example.com/shop/orders/order.json",`} {
		s, err := Load("/etc/orders/order.json", reading(map[string]string{
			"/etc/orders/order.json":          "\ufeff{" + id + `"properties": {"total": {"$ref": "my parts/money.json#/$defs/money"}}}`,
			"/etc/orders/my parts/money.json": `{"$defs": {"money": {"$ref": "../../common.json"}}}`,
			"/etc/common.json":                `{"minimum": 0}`,
		}))
		require.NoError(t, err)
		assert.Equal(t, []string{"../common.json", "my parts/money.json"}, slices.Sorted(maps.Keys(s.Imports)))
		c, err := New(s)
		require.NoError(t, err)
		_, err = c.Check([]byte(`{"total": -1}`))
		require.EqualError(t, err, "total is -1: minimum is 0")
	}
}

func TestBadSchemaFailsAtTheStart(t *testing.T) {
	for text, want := range map[string]string{
		`{"type": `: "not valid JSON",
		`{"properties": {"a": {"type": "text"}}}`: "s.json is no valid JSON Schema: properties.a.type: ",
		`{"pattern": "("}`:                        "pattern: format must be regex",
		`{"minimum": 1e999999999}`:                "minimum is a number of over",
		`{"$ref": "#/$defs/none"}`:                `"s.json#/$defs/none" not found`,
		`{"$ref": "other.json"}`:                  "cannot read other.json: file does not exist",
		`{"$ref": "https://example.invalid/a"}`:   "no URL is opened",
		`{"$schema": "https://example.invalid/"}`: "no URL is opened",
		`{"$ref": "/other.json"}`:                 "must be a relative path",
	} {
		_, err := Load("s.json", reading(map[string]string{"s.json": text}))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "\n")
		_, err = New(feed.Schema{Name: "s.json", Text: text})
		require.Error(t, err)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(`{"id": 1, "price": 0.5, "items": [{"sku": "x"}], "closed": {"a": null}, "parent": {"q": true}}`)
	c := checkerFor(f, orderSchema)
	f.Fuzz(func(t *testing.T, json string) {
		first := fmt.Sprint(c.Check([]byte(json)))
		require.Equal(t, first, fmt.Sprint(c.Check([]byte(json))))
	})
}
