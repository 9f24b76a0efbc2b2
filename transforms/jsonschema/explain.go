package jsonschema

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	js "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

// explain gives one of the reasons for a refusal, on one line. The validator finds them in the order of Go's maps,
// so the first by path and wording is taken: both layers must write the same dead letter.
func explain(refused *js.ValidationError, root any) string {
	var first []*js.ValidationError
	var visit func(e *js.ValidationError)
	visit = func(e *js.ValidationError) {
		switch e.ErrorKind.(type) {
		case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
			for _, cause := range e.Causes {
				visit(cause)
			}
			return
		case *kind.PropertyNames: // its location is a slice that the validator goes on to overwrite
			e.InstanceLocation = nil
		}
		if len(first) == 0 || slices.Compare(e.InstanceLocation, first[0].InstanceLocation) < 0 {
			first = append(first[:0], e)
		} else if slices.Equal(e.InstanceLocation, first[0].InstanceLocation) {
			first = append(first, e)
		}
	}
	visit(refused)
	line := ""
	for _, e := range first {
		if next := reason(e, root); line == "" || next < line {
			line = next
		}
	}
	return oneLine(cmp.Or(line, "the payload is refused"))
}

func reason(e *js.ValidationError, root any) string {
	path := e.InstanceLocation
	child := func(names ...string) string { return subject(append(slices.Clone(path), slices.Min(names))) }
	it := subject(path) + valueAt(root, path) + ": "
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		return child(k.Missing...) + " is missing: required"
	case *kind.AdditionalProperties:
		return child(k.Properties...) + " is not allowed: additionalProperties"
	case *kind.FalseSchema:
		return subject(path) + " is not allowed: " + e.SchemaURL[strings.LastIndex(e.SchemaURL, "/")+1:] + " is false"
	case *kind.PropertyNames:
		return fmt.Sprintf("a field is named %.40q: propertyNames refuses it", k.Property)
	case *kind.Type:
		return it + "type must be " + strings.Join(k.Want, " or ")
	case *kind.Format:
		return it + "format must be " + k.Want
	case *kind.Pattern:
		return it + "pattern is " + k.Want
	case *kind.Minimum: // the validator's own wording rounds these to floats
		return it + "minimum is " + exact(k.Want)
	case *kind.Maximum:
		return it + "maximum is " + exact(k.Want)
	case *kind.ExclusiveMinimum:
		return it + "exclusiveMinimum is " + exact(k.Want)
	case *kind.ExclusiveMaximum:
		return it + "exclusiveMaximum is " + exact(k.Want)
	case *kind.MultipleOf:
		return it + "multipleOf is " + exact(k.Want)
	case *kind.Not:
		return it + "it matches the schema under not"
	}
	keyword, text := "", e.ErrorKind.LocalizedString(english)
	if words := e.ErrorKind.KeywordPath(); len(words) > 0 && !strings.Contains(text, words[0]) {
		keyword = words[0] + ": "
	}
	return it + keyword + strings.ReplaceAll(text, home, "")
}

func exact(r *big.Rat) string {
	places, _ := r.FloatPrec()
	return r.FloatString(places)
}

func subject(path []string) string {
	if len(path) == 0 {
		return "the top level"
	}
	return fmt.Sprintf("%.100s", strings.Join(path, "."))
}

// valueAt words the value at a path, unless it is a list or an object.
func valueAt(v any, path []string) string {
	for _, step := range path {
		switch whole := v.(type) {
		case map[string]any:
			v = whole[step]
		case []any:
			i, _ := strconv.Atoi(step)
			v = whole[i]
		default:
			return ""
		}
	}
	switch v.(type) {
	case map[string]any, []any:
		return ""
	case nil:
		if len(path) == 0 {
			return ""
		}
		return " is null"
	case string:
		return fmt.Sprintf(" is %.40q", v)
	default:
		return fmt.Sprintf(" is %.40s", fmt.Sprint(v))
	}
}

// oneLine bounds a message, and blanks what a terminal would act on.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf("%.300s", text))
}
