package expr

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Record is what expressions read. They share one pass over its payload, which the first of them to need it makes.
type Record struct {
	json    []byte
	message topic.Message
	members []member
	split   bool // members is filled
	decoder jx.Decoder
}

type member struct{ key, value []byte }

// Reset makes r the record of a payload, which is a valid JSON object or nil, and of its message, which may be nil.
func (r *Record) Reset(json []byte, m *topic.Message) {
	r.json, r.members, r.split, r.message = json, r.members[:0], false, topic.Message{}
	if m != nil {
		r.message = *m
	}
}

// find returns the JSON of a field, or nil. A name with dots is a path, a literal key, or any mix of the two.
func (r *Record) find(name string) []byte {
	if !r.split {
		r.split = true
		r.push(r.json)
	}
	return r.search(r.members, name)
}

// push adds the members of an object to those of r. Any other value has none.
func (r *Record) push(object []byte) {
	r.decoder.ResetBytes(object)
	_ = r.decoder.ObjBytes(func(d *jx.Decoder, key []byte) error {
		d.Next() // passes over space
		value, err := d.Raw()
		r.members = append(r.members, member{key, value})
		return err
	})
}

// search takes the last match, as the reader of a feed's other fields does.
func (r *Record) search(members []member, name string) []byte {
	for i := len(members) - 1; i >= 0; i-- {
		switch m, n := members[i], len(members[i].key); {
		case len(name) < n || name[:n] != string(m.key):
		case len(name) == n:
			return m.value
		case name[n] == '.':
			outer := len(r.members)
			r.push(m.value)
			found := r.search(r.members[outer:], name[n+1:])
			if r.members = r.members[:outer]; found != nil {
				return found
			}
		}
	}
	return nil
}

// field is a part of a record that an expression names.
type field struct {
	place
	// known and err hold the outcome of value through one evaluation, so that no loop decodes a field twice.
	known ref.Val
	err   error
}

type place struct {
	name  string // empty for the whole payload
	kafka bool   // it is part of the message
}

const allHeaders = "kafka.headers"

func (p place) label() string {
	if strings.ContainsFunc(p.name, unicode.IsControl) {
		return strconv.Quote(p.name)
	}
	return cmp.Or(p.name, "record")
}

func (f *field) value(r *Record) (ref.Val, error) {
	if f.known == nil && f.err == nil {
		if f.known, f.err = f.read(r); f.err != nil {
			f.err = fmt.Errorf("%s is not valid JSON", f.label())
		}
	}
	return f.known, f.err
}

func (p place) read(r *Record) (ref.Val, error) {
	switch {
	case p.name == "":
		return r.decode(r.json)
	case !p.kafka:
		return r.decode(r.find(p.name))
	case p.name == feed.KeyField:
		return textOrNull(r.message.Key), nil
	case p.name == allHeaders:
		headers := newObject()
		for name, value := range r.message.Headers.All() {
			headers.set(types.String(name), textOrNull(value))
		}
		return headers, nil
	default:
		return textOrNull(r.message.Headers.Get(strings.TrimPrefix(p.name, feed.HeaderPrefix))), nil
	}
}

func (r *Record) decode(json []byte) (ref.Val, error) {
	if json == nil {
		return types.NullValue, nil
	}
	r.decoder.ResetBytes(json)
	return decode(&r.decoder)
}

func textOrNull(text []byte) ref.Val {
	if text == nil {
		return types.NullValue
	}
	return types.String(text)
}
