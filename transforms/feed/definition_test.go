package feed

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/transforms/frame"
)

func TestEveryChangeOfDefinitionIsNamed(t *testing.T) {
	before := New("orders").Definition
	after := Definition{"Europe/Berlin", time.Hour, frame.CRC32C, true, []string{"a", "b"}, []Measure{{"revenue", Sum, "amount"}}}
	assert.Empty(t, after.Changes(after))
	assert.Equal(t, []string{
		"timezone from UTC to Europe/Berlin", "window from 1m0s to 1h0m0s", "fingerprint from sha256 to crc32c",
		"restarts from conflict to allow", "group_by from [] to [a, b]", "measures from {} to {revenue: {sum: amount}}",
	}, before.Changes(after))
	assert.Len(t, before.Changes(after), reflect.TypeFor[Definition]().NumField(), "a new field needs a setting")
}

func TestFieldWithACommaIsNotTwoFields(t *testing.T) {
	assert.Equal(t, []string{`group_by from ["a, b"] to [a, b]`},
		Definition{GroupBy: []string{"a, b"}}.Changes(Definition{GroupBy: []string{"a", "b"}}))
}

func TestFieldsAreListedOnce(t *testing.T) {
	d := Definition{GroupBy: []string{BySource, "b"}, Measures: []Measure{{Field: "a"}, {Field: "b"}}}
	assert.Equal(t, []string{"a", "b"}, d.Fields())
	assert.Equal(t, []string{BySource, "b"}, d.GroupBy)
}

func TestBatchHasOneDefinitionAndNoLateness(t *testing.T) {
	f := New("orders")
	f.Earlier = []Era{{Until: 1}}
	assert.Equal(t, []Era{{Latest, f.Definition}}, f.Batch().Eras())
	assert.Equal(t, Earliest, f.Batch().Closed(Latest))
}
