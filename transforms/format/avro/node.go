package avro

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/avro"
)

// A kind is one of Avro's types.
type kind uint8

const (
	null kind = iota + 1
	boolean
	int32Kind
	int64Kind
	float32Kind
	float64Kind
	bytesKind
	stringKind
	fixed
	enum
	array
	mapKind
	record
	union
)

var kinds = map[string]kind{
	"null": null, "boolean": boolean, "int": int32Kind, "long": int64Kind, "float": float32Kind, "double": float64Kind,
	"bytes": bytesKind, "string": stringKind, "fixed": fixed, "enum": enum, "array": array, "map": mapKind,
	"record": record, "error": record, "union": union,
}

// A meaning is what a logical type makes of a number or of bytes.
type meaning uint8

const (
	plain meaning = iota
	date
	clock
	timestamp
	localTimestamp
	scaled
	bigDecimal
	uuid
	duration
)

type logical struct {
	meaning meaning
	unit    time.Duration
	scale   int
}

var logicals = map[string]logical{
	"date":                   {meaning: date},
	"time-millis":            {meaning: clock, unit: time.Millisecond},
	"time-micros":            {meaning: clock, unit: time.Microsecond},
	"timestamp-millis":       {meaning: timestamp, unit: time.Millisecond},
	"timestamp-micros":       {meaning: timestamp, unit: time.Microsecond},
	"timestamp-nanos":        {meaning: timestamp, unit: time.Nanosecond},
	"local-timestamp-millis": {meaning: localTimestamp, unit: time.Millisecond},
	"local-timestamp-micros": {meaning: localTimestamp, unit: time.Microsecond},
	"local-timestamp-nanos":  {meaning: localTimestamp, unit: time.Nanosecond},
	"decimal":                {meaning: scaled},
	"big-decimal":            {meaning: bigDecimal},
	"uuid":                   {meaning: uuid},
	"duration":               {meaning: duration},
}

// A node is a type of a schema, with its references followed: a recursive type is a cycle.
type node struct {
	*avro.SchemaNode
	logical
	kind     kind
	name     string // the full name of a named type, else that of its kind
	fields   []field
	byName   map[string]int // fields, under their names and aliases
	items    *node          // of an array or a map
	branches []*node
}

type field struct {
	name string
	node *node
	// fallback returns the default in binary. It is nil if there is none.
	fallback func() ([]byte, error)
}

func (n *node) isNamed() bool { return n.kind == record || n.kind == enum || n.kind == fixed }

// String names the type in errors.
func (n *node) String() string {
	switch {
	case n.meaning == scaled:
		return fmt.Sprintf("decimal(%d,%d)", n.Precision, n.Scale)
	case n.meaning != plain:
		return n.LogicalType
	case n.kind == fixed:
		return fmt.Sprintf("fixed(%d) %.60s", n.Size, n.name)
	case n.isNamed():
		return fmt.Sprintf("%s %.60s", n.Type, n.name)
	case n.kind == union:
		return fmt.Sprintf("union %.200s", fmt.Sprint(n.branches))
	}
	return n.name
}

// A linker makes the nodes of one schema.
type linker struct {
	named map[string]*node
	// references are followed last, since one may precede its definition.
	references []func()
}

func link(root *avro.SchemaNode) (n *node) {
	l := linker{named: map[string]*node{}}
	l.link(&n, root, "")
	for _, follow := range l.references {
		follow()
	}
	return n
}

func (l *linker) link(at **node, s *avro.SchemaNode, namespace string) {
	n := &node{SchemaNode: s, kind: kinds[s.Type], name: s.Type}
	// A type may be named "record" or "union", and a reference to it has no body.
	if n.kind == 0 || n.isNamed() && s.Name == "" || n.kind == union && s.Branches == nil ||
		n.kind == array && s.Items == nil || n.kind == mapKind && s.Values == nil {
		l.references = append(l.references, func() {
			if *at = l.named[fullName(namespace, s.Type)]; *at == nil {
				*at = l.named[s.Type]
			}
		})
		return
	}
	*at = n
	if s.OkLogicalType() && n.kind != stringKind { // a uuid in a string is just its text
		n.logical = logicals[s.LogicalType]
		n.scale = s.Scale
	}
	if n.isNamed() {
		n.name = fullName(s.Namespace, s.Name)
		l.named[n.name] = n
	}
	switch n.kind {
	case array:
		l.link(&n.items, s.Items, namespace)
	case mapKind:
		l.link(&n.items, s.Values, namespace)
	case union:
		n.branches = make([]*node, len(s.Branches))
		for i := range s.Branches {
			l.link(&n.branches[i], &s.Branches[i], namespace)
		}
	case record:
		l.linkFields(n)
	}
}

func (l *linker) linkFields(n *node) {
	n.fields, n.byName = make([]field, len(n.Fields)), map[string]int{}
	for i, f := range slices.Backward(n.Fields) {
		for _, alias := range f.Aliases {
			n.byName[alias] = i
		}
	}
	for i := range n.Fields {
		f := &n.Fields[i]
		n.fields[i].name, n.byName[f.Name] = f.Name, i
		l.link(&n.fields[i].node, &f.Type, n.name[:max(strings.LastIndexByte(n.name, '.'), 0)])
		if f.HasDefault {
			n.fields[i].fallback = sync.OnceValues(func() ([]byte, error) { return encodeDefault(f) })
		}
	}
}

// encodeDefault has the library write a record of that one field, left unset.
func encodeDefault(f *avro.SchemaField) ([]byte, error) {
	holder := avro.SchemaNode{Type: "record", Name: "plumbline_default", Fields: []avro.SchemaField{*f}}
	s, err := holder.Schema(laxNames)
	if err != nil {
		return nil, err
	}
	return s.Encode(map[string]any{})
}

func fullName(namespace, name string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func shortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
