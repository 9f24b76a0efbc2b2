package oracle

import (
	"encoding/json"
	"fmt"
	"regexp"
)

var numeral = regexp.MustCompile(`^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?$`)

// read gives f its group and its measured values, and reports whether the payload allows that.
func (f *Frame) read(payload []byte) bool {
	var fields map[string]*string
	field := func(name string) *string {
		if fields == nil {
			fields = flatten(payload)
		}
		return fields[name]
	}
	group, opaque := map[string]*string{}, len(f.definition.Measures) == 0
	for _, name := range f.definition.GroupBy {
		if name == "source" {
			group[name] = new(fmt.Sprint(f.Source))
		} else {
			group[name], opaque = field(name), false
		}
	}
	f.Group, f.values = groupText(group), make([]*number, len(f.definition.Measures))
	for i, m := range f.definition.Measures {
		if text := field(m.Field); text != nil {
			if !numeral.MatchString(*text) {
				return false
			}
			f.values[i], _ = new(number).SetString(*text)
		}
	}
	return opaque || fields != nil
}

// flatten returns the text of every value in a JSON object, by its dotted path. It returns nil for anything else.
func flatten(object []byte) map[string]*string {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members == nil {
		return nil
	}
	fields := map[string]*string{}
	for key, raw := range members {
		var text *string
		if json.Unmarshal(raw, &text) != nil { // neither a string nor null
			text = new(string(raw))
		}
		if fields[key] = text; raw[0] == '{' {
			for path, inner := range flatten(raw) {
				fields[key+"."+path] = inner
			}
		}
	}
	return fields
}

// groupText writes a group as a JSON object, with its keys in order.
func groupText(group map[string]*string) string {
	text, _ := json.Marshal(group) // strings always marshal
	return string(text)
}
