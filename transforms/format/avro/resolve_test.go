package avro

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// across writes json with one schema, and reads it with another.
func across(t *testing.T, writer, reader *Schema, json string) (string, error) {
	t.Helper()
	record, err := NewWriter(writer, nil).Append(nil, []byte(json))
	require.NoError(t, err)
	text, err := NewReader(writer, reader).Append([]byte("kept "), record)
	require.Equal(t, "kept ", string(text[:5]))
	return string(text[5:]), err
}

func roundTrip(t *testing.T, s *Schema, json string) string {
	t.Helper()
	text, err := across(t, s, nil, json)
	require.NoError(t, err)
	return text
}

func TestOldRecordReadsIntoTheNewFieldsInTheirOrder(t *testing.T) {
	const places = `{"name":"to","type":{"type":"record","name":"Place","fields":[%s]}},{"name":"from","type":["null","Place"]}`
	writer := schemaOf(t, recordOf(`{"name":"cost","type":"float"},{"name":"note","type":"string"}`, fmt.Sprintf(places, `{"name":"zip","type":"int"}`)))
	reader := schemaOf(t, recordOf(fmt.Sprintf(places, ""), `{"name":"via","type":"Place","default":{}},{"name":"price","aliases":["cost"],"type":"double"}`))
	text, err := across(t, writer, reader, `{"cost":0.1,"note":"a","to":{"zip":1}}`)
	require.NoError(t, err)
	assert.Equal(t, `{"to":{},"from":null,"via":{},"price":0.1}`, text) //nolint:testifylint // the order matters
	assert.Equal(t, []string{"note", "to.zip", "from.zip"}, NewReader(writer, reader).Unknown())
	assert.Empty(t, Breaks(reader, writer))
}

func TestChangeOfUnitOrScaleKeepsTheMeaning(t *testing.T) {
	for _, c := range []struct{ writer, reader, in, want string }{
		{logicalOf("long", "timestamp-millis"), logicalOf("long", "timestamp-micros"), `"2026-03-28T10:00:00Z"`, `"2026-03-28T10:00:00Z"`},
		{`"long"`, logicalOf("long", "timestamp-millis"), "1500", `"1970-01-01T00:00:01.5Z"`},
		{logicalOf("int", "date"), `"long"`, `"1970-01-03"`, "2"},
		{decimalOf(9, 2), decimalOf(12, 4), "1.25", "1.25"},
	} {
		text, err := across(t, holding(t, c.writer), holding(t, c.reader), `{"x":`+c.in+"}")
		require.NoError(t, err)
		assert.Equal(t, `{"x":`+c.want+"}", text)
	}
}

func TestBreakRefusesOnlyTheRecordsThatMeetIt(t *testing.T) {
	writer, reader := holding(t, `["null","long"]`), holding(t, `"long"`)
	_, err := across(t, writer, reader, `{"x":1}`)
	require.NoError(t, err)
	_, err = across(t, writer, reader, `{"x":null}`)
	require.EqualError(t, err, `field "x": null cannot be read as long`)
}

func TestEachBreakIsNamed(t *testing.T) {
	const fields = `{"name":"n","type":%q},{"name":"e","type":{"type":"enum","name":"E","symbols":%s}},{"name":"d","type":%s}`
	writer := schemaOf(t, recordOf(fmt.Sprintf(fields, "long", `["A","B"]`, decimalOf(9, 2))))
	reader := schemaOf(t, recordOf(fmt.Sprintf(fields, "int", `["A"]`, decimalOf(9, 3)), `{"name":"tax","type":"int"}`))
	assert.Equal(t, []string{
		`field "n": long cannot be read as int`,
		`field "e": the reader's enum shop.E has no symbol "B", and no default`,
		`field "d": decimal(9,2) cannot be read as decimal(9,3)`,
		`field "tax": the writer's schema lacks it, and it has no default`,
	}, Breaks(reader, writer))

	refund := `{"type":"record","name":"Refund","fields":[]`
	assert.Equal(t, []string{"record shop.Order cannot be read as record Refund"}, Breaks(schemaOf(t, refund+"}"), writer))
	assert.Empty(t, Breaks(schemaOf(t, refund+`,"aliases":["shop.Order"]}`), writer))
}

func logicalOf(typ, name string) string {
	return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, typ, name)
}

func decimalOf(precision, scale int) string {
	return fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, precision, scale)
}
