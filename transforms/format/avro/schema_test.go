package avro

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/feed"
)

func schemaOf(t testing.TB, text string) *Schema {
	t.Helper()
	s, err := Parse(feed.Schema{Text: text})
	require.NoError(t, err, text)
	return s
}

func recordOf(fields ...string) string {
	return `{"type":"record","name":"shop.Order","fields":[` + strings.Join(fields, ",") + "]}"
}

// holding returns a record whose one field, x, has that type.
func holding(t testing.TB, typ string) *Schema {
	t.Helper()
	return schemaOf(t, recordOf(`{"name":"x","type":`+typ+"}"))
}

func TestBadSchemaGetsOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n":                                 "not a valid Avro schema",
		recordOf(`{"name":"x","type":"Lng"}`): `unknown type "Lng"`,
		recordOf(`{"name":"x","type":"int","default":"a"}`): "default",
		strings.Repeat("[", 100_000):                        "not a valid Avro schema",
		strings.Repeat(" ", maxSchema+1):                    "over 4 MiB",
	} {
		_, err := Parse(feed.Schema{Text: text})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "\n")
	}
}

func TestLoadFindsTheTypesBesideTheFile(t *testing.T) {
	dir := fstest.MapFS{
		"s/order.avsc":    {Data: []byte("\uFEFF" + recordOf(`{"name":"to","type":"Address"},{"name":"from","type":"geo.Land","default":"FR"}`))},
		"s/Address.avsc":  {Data: []byte(`{"type":"record","name":"shop.Address","fields":[{"name":"land","type":"geo.Land"}]}`)},
		"s/geo.Land.avsc": {Data: []byte(`{"type":"enum","name":"Land","namespace":"geo","symbols":["CH","FR"]}`)},
		"s/stray.avsc":    {Data: []byte(recordOf(`{"name":"to","type":"../s/Address"}`))},
	}
	var opened []string
	read := func(path string) ([]byte, error) {
		opened = append(opened, path)
		return fs.ReadFile(dir, filepath.ToSlash(path))
	}
	_, err := Load("s/stray.avsc", read)
	require.ErrorContains(t, err, "unknown type")
	assert.Equal(t, []string{"s/stray.avsc"}, opened)

	loaded, err := Load("s/order.avsc", read)
	require.NoError(t, err)
	s, err := Parse(loaded)
	require.NoError(t, err)
	assert.JSONEq(t, `{"to":{"land":"CH"},"from":"FR"}`, roundTrip(t, s, `{"to":{"land":"CH"}}`))
	assert.Equal(t, s.Fingerprint(), schemaOf(t, s.String()).Fingerprint())
}

func TestSingleObjectNamesItsSchemaAsTheLibraryDoes(t *testing.T) {
	s := holding(t, `"long"`)
	payload, err := s.parsed.AppendSingleObject(nil, map[string]any{"x": 1})
	require.NoError(t, err)
	fingerprint, record, ok := SingleObject(payload)
	require.True(t, ok)
	assert.Equal(t, s.Fingerprint(), fingerprint)
	assert.Equal(t, payload, append(s.AppendSingleObjectHeader(nil), record...))
	_, _, ok = SingleObject(payload[:9])
	assert.False(t, ok)
}

func TestReferencesAreFollowedHoweverTheyAreSpelled(t *testing.T) {
	for _, fields := range []string{
		`{"name":"a","type":"E"},{"name":"b","type":{"type":"enum","name":"E","symbols":["A"]}}`,
		`{"name":"a","type":{"type":"enum","name":"E","namespace":"","symbols":["A"]}},{"name":"b","type":"E"}`,
		`{"name":"a","type":{"type":"enum","name":"x.E","symbols":["A"]}},{"name":"b","type":{"type":"x.E"}}`,
		`{"name":"a","type":{"type":"enum","name":"union","symbols":["A"]}},{"name":"b","type":"union"}`,
	} {
		assert.JSONEq(t, `{"a":"A","b":"A"}`, roundTrip(t, schemaOf(t, recordOf(fields)), `{"a":"A","b":"A"}`))
	}
}
