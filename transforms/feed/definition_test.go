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
	after := Definition{"Europe/Berlin", time.Hour, frame.CRC32C, true, []string{"a", "b"}, []Measure{{"revenue", Sum, "amount"}},
		true, Header{"s", "e", "n", []string{"i", "j"}, "t"}, "x > 1", Versions{"k", "v"}}
	assert.Empty(t, after.Changes(after))
	assert.Equal(t, []string{
		"timezone from UTC to Europe/Berlin", "window from 1m0s to 1h0m0s", "fingerprint from sha256 to crc32c",
		"restarts from conflict to allow", "group_by from [] to [a, b]", "measures from {} to {revenue: {sum: amount}}",
		"framing from frames to none", `fields.source from none to "s"`, `fields.epoch from none to "e"`, `fields.seq from none to "n"`,
		"fields.id from [] to [i, j]", `fields.time from none to "t"`, `where from none to "x > 1"`,
		`latest.key from none to "k"`, `latest.version from none to "v"`,
	}, before.Changes(after))
	fields := reflect.TypeFor[Definition]().NumField() + reflect.TypeFor[Header]().NumField() + reflect.TypeFor[Versions]().NumField() - 2
	assert.Len(t, before.Changes(after), fields, "a new field needs a setting")
}

func TestFieldWithACommaIsNotTwoFields(t *testing.T) {
	assert.Equal(t, []string{`group_by from ["a, b"] to [a, b]`},
		Definition{GroupBy: []string{"a, b"}}.Changes(Definition{GroupBy: []string{"a", "b"}}))
}

func TestBatchHasOneDefinitionAndNoLateness(t *testing.T) {
	f := New("orders")
	f.Earlier = []Era{{Until: 1}}
	assert.Equal(t, []Era{{Latest, f.Definition}}, f.Batch().Eras())
	assert.Equal(t, Earliest, f.Batch().Closed(Latest))
}
