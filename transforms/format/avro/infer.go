package avro

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
	"github.com/twmb/avro/ocf"

	"github.com/plumbline/plumbline/transforms/feed"
)

var validName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// syncMarker is fixed, so that the same object gives the same container.
var syncMarker = [syncSize]byte([]byte("plumbline\x00\xFFavro\x01"))

// A Packer writes each JSON object as a container of one record. The zero
// value is ready to use. It is not safe for concurrent use.
type Packer struct {
	text   string // of the last schema, which the next object is likely to share
	schema *Schema
}

// Append appends a container with a schema inferred from json: a whole number
// is a long, any other a decimal, and a time stays a string. Objects in one
// array share a record, so a key that only some have reads as null in the rest.
func (p *Packer) Append(dst, json []byte) ([]byte, error) {
	v, err := parseJSON(json)
	if err != nil {
		return dst, err
	}
	if text := new(inference).infer([]value{v}); text != p.text {
		s, err := Parse(feed.Schema{Text: text})
		if err != nil {
			return dst, err
		}
		p.text, p.schema = text, s
	}
	record, err := NewWriter(p.schema, nil).Append(nil, json)
	if err != nil {
		return dst, err
	}
	out := bytes.NewBuffer(dst)
	w, err := ocf.NewWriter(out, p.schema.parsed, ocf.WithSyncMarker(syncMarker))
	if err != nil {
		return dst, err
	}
	_, err = w.Write(record)
	if err = errors.Join(err, w.Close()); err != nil {
		return dst, err
	}
	return out.Bytes(), nil
}

// An inference writes one schema.
type inference struct{ records int }

// infer returns the type that holds each of values.
func (in *inference) infer(values []value) string {
	var branches []string
	for _, kind := range []jx.Type{jx.Null, jx.Bool, jx.Number, jx.String, jx.Array, jx.Object} {
		alike := slices.DeleteFunc(slices.Clone(values), func(v value) bool { return v.kind != kind })
		if len(alike) > 0 {
			branches = append(branches, in.inferAlike(alike))
		}
	}
	switch len(branches) {
	case 0:
		return `"null"`
	case 1:
		return branches[0]
	}
	return "[" + strings.Join(branches, ",") + "]"
}

func (in *inference) inferAlike(values []value) string {
	var items []value
	for _, v := range values {
		items = append(items, v.items...)
	}
	switch values[0].kind {
	case jx.Null:
		return `"null"`
	case jx.Bool:
		return `"boolean"`
	case jx.String:
		return `"string"`
	case jx.Number:
		return inferNumber(values)
	case jx.Array:
		return `{"type":"array","items":` + in.infer(items) + "}"
	}
	if slices.ContainsFunc(items, func(v value) bool { return !validName.MatchString(v.key) }) {
		return `{"type":"map","values":` + in.infer(items) + "}"
	}
	return in.inferRecord(items, len(values))
}

// inferRecord returns the type of so many objects, which hold these items.
func (in *inference) inferRecord(items []value, objects int) string {
	in.records++
	name := "Record" + strconv.Itoa(in.records)
	var fields []string
	byKey := map[string][]value{}
	for _, item := range items {
		if byKey[item.key] == nil {
			fields = append(fields, item.key)
		}
		byKey[item.key] = append(byKey[item.key], item)
	}
	for i, key := range fields {
		values := byKey[key]
		if len(values) < objects {
			values = append(values, value{kind: jx.Null})
		}
		fields[i] = fmt.Sprintf(`{"name":%q,"type":%s}`, key, in.infer(values))
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
}

// inferNumber starts from a roomy decimal, so that most objects share a schema.
func inferNumber(values []value) string {
	long, whole, scale := true, 29, 9
	for _, v := range values {
		if _, err := strconv.ParseInt(v.text, 10, 64); err != nil {
			d, _ := parseNumber(v.text) // the Writer refuses it, and names the field
			long, scale = false, max(scale, int(-d.Exponent()))
			whole = max(whole, len(d.Abs().BigInt().String()))
		}
	}
	if long {
		return `"long"`
	}
	return fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, whole+scale, scale)
}
