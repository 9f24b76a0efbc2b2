package feed

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/plumbline/plumbline/transforms/frame"
)

// Definition is the part of a feed that gives totals their meaning. Totals under different definitions never mix.
type Definition struct {
	Timezone    string
	Window      time.Duration
	Fingerprint frame.Algorithm
	// Restarts makes a known seq with another event time a new record.
	Restarts bool
	// GroupBy holds payload fields, or BySource.
	GroupBy  []string
	Measures []Measure
	// Unframed makes each message one record, whose Header is in its fields.
	Unframed bool   `json:",omitzero"`
	Header   Header `json:",omitzero"`
	// Where, unless empty, is the CEL condition that a record must meet, or be filtered.
	Where  string   `json:",omitzero"`
	Latest Versions `json:",omitzero"`
}

// BySource, in GroupBy, stands for the record's source.
const BySource = "source"

// Measure is a named aggregate of a field, or of a CEL expression.
type Measure struct {
	Name  string
	Op    Op
	Field string
}

// Op is the way that a measure combines values.
type Op string

// The ops.
const (
	Sum  Op = "sum"
	Min  Op = "min"
	Max  Op = "max"
	Mean Op = "mean"
)

func (m Measure) String() string {
	return fmt.Sprintf("%s: {%s: %s}", quote(m.Name), m.Op, quote(m.Field))
}

// quote keeps a name with punctuation from reading as several, since Changes compares settings by their text.
func quote(name string) string {
	if strings.ContainsAny(name, `,:{}[]"`) {
		return strconv.Quote(name)
	}
	return name
}

// Changes says how next differs from d, one setting a string. It is empty if they are the same.
func (d Definition) Changes(next Definition) []string {
	var changes []string
	before := d.settings()
	for i, after := range next.settings() {
		if before[i] != after {
			changes = append(changes, fmt.Sprintf("%s from %s to %s", after.key, before[i].value, after.value))
		}
	}
	return changes
}

type setting struct{ key, value string }

func (d Definition) settings() []setting {
	restarts := "conflict"
	if d.Restarts {
		restarts = "allow"
	}
	framing := "frames"
	if d.Unframed {
		framing = "none"
	}
	var measures []string
	for _, m := range d.Measures {
		measures = append(measures, m.String())
	}
	return []setting{
		{"timezone", d.Timezone},
		{"window", d.Window.String()},
		{"fingerprint", d.Fingerprint.String()},
		{"restarts", restarts},
		{"group_by", quoteAll(d.GroupBy)},
		{"measures", "{" + strings.Join(measures, ", ") + "}"},
		{"framing", framing},
		{"fields.source", quoteOrNone(d.Header.Source)},
		{"fields.epoch", quoteOrNone(d.Header.Epoch)},
		{"fields.seq", quoteOrNone(d.Header.Seq)},
		{"fields.id", quoteAll(d.Header.ID)},
		{"fields.time", quoteOrNone(d.Header.Time)},
		{"where", quoteOrNone(d.Where)},
		{"latest.key", quoteOrNone(d.Latest.Key)},
		{"latest.version", quoteOrNone(d.Latest.Version)},
	}
}

func quoteAll(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, quote(name))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func quoteOrNone(text string) string {
	if text == "" {
		return "none"
	}
	return strconv.Quote(text)
}
