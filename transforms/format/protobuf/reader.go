package protobuf

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	// maxDepth is how deep messages may nest, as in Google's C++ and Java readers.
	maxDepth = 100
	// The JSON of a message may take baseRoom bytes, and growth more for each of the message's. An empty message is two
	// bytes on the wire, however many fields it has.
	baseRoom = 16 << 20
	growth   = 16
	// maxPath is how much of a field's path an error shows.
	maxPath = 200
)

var (
	errDeep     = fmt.Errorf("messages are nested over %d deep", maxDepth)
	errLarge    = fmt.Errorf("as JSON it is over %d MiB plus %d times its size", baseRoom>>20, growth)
	errRequired = errors.New("required, and missing")
)

// Reader turns one kind of message into JSON. It is not safe for concurrent use.
type Reader struct {
	root *plan

	data, out []byte
	limit     int    // of len(out)
	path      []byte // of the message in hand, with a dot after each name
	depth     int
	unknown   []string
	names     map[string]string // so that a field that is always unknown is allocated once

	// These are stacks, with a part for each message that is open.
	spans   []span
	slots   []slot
	entries []entry

	scratch []byte
}

// NewReader returns a reader of messages that were written as written. If newest is not nil and has a message of the
// same name, whatever the package, the JSON has that one's fields: a field that was renamed keeps one name.
func NewReader(written *Message, newest *Schema) *Reader {
	read := written.descriptor
	if newest != nil {
		if d := newest.counterpart(read); d != nil {
			read = d
		}
	}
	root := *planner{}.plan(read, written.descriptor)
	if read.FullName() != structName {
		root.form = formObject
	}
	return &Reader{root: &root, names: map[string]string{}}
}

// Read appends the JSON of a message to dst. It also returns the fields that the JSON leaves out: by name if the
// writer's schema has them, else by number, as in customer.#3. That list is valid until the next call.
func (r *Reader) Read(dst, data []byte) (json []byte, unknown []string, err error) {
	if len(data) > math.MaxInt32 {
		return dst, nil, errors.New("over 2 GiB")
	}
	r.data, r.out, r.limit = data, dst, len(dst)+baseRoom+growth*len(data)
	r.path, r.depth, r.unknown, r.slots, r.entries = r.path[:0], 0, r.unknown[:0], r.slots[:0], r.entries[:0]
	r.spans = append(r.spans[:0], span{}, span{end: uint32(len(data))})
	err = r.message(r.root, 1)
	json, r.data, r.out = r.out, nil, nil
	switch {
	case err == nil:
		return json, r.unknown, nil
	case len(r.path) == 0:
		return dst, nil, err
	default:
		return dst, nil, fmt.Errorf("%s: %w", clip(string(r.path[:len(r.path)-1])), err)
	}
}

func clip(text string) string {
	if len(text) > maxPath {
		return fmt.Sprintf("%.*s...", maxPath, text)
	}
	return text
}

// enter adds a field to the path. An error leaves the path as it is, for Read to report.
func (r *Reader) enter(f *field) {
	if !f.hidden {
		r.path = append(append(r.path, f.name...), '.')
	}
}

func (r *Reader) fail(f *field, err error) error {
	r.enter(f)
	return err
}

// message writes the message whose chain starts at first.
func (r *Reader) message(p *plan, first uint32) error {
	if r.depth++; r.depth > maxDepth {
		return errDeep
	}
	spanTop, slotTop := len(r.spans), len(r.slots)
	slots, err := r.scan(p, first)
	if err == nil {
		err = r.form(p, slots)
	}
	r.spans, r.slots = r.spans[:spanTop], r.slots[:slotTop]
	if r.depth--; err == nil && len(r.out) > r.limit {
		return errLarge
	}
	return err
}

func (r *Reader) object(p *plan, slots []slot) error {
	r.out = append(r.out, '{')
	for i := range p.fields {
		f := &p.fields[i]
		r.out = append(r.out, f.key...)
		if err := r.field(f, slots); err != nil {
			return err
		}
	}
	r.out = append(r.out, '}')
	return nil
}

func (r *Reader) field(f *field, slots []slot) (err error) {
	s := &slots[f.slot]
	switch {
	case s.field != f && f.required:
		return r.fail(f, errRequired)
	case s.field != f:
		r.out = append(r.out, f.unset...)
		return nil
	case f.message == nil && !f.list:
		if _, err := r.scalar(f, r.bytes(s.first)); err != nil {
			return r.fail(f, err)
		}
		return nil
	}
	outer := len(r.path)
	switch r.enter(f); {
	case f.isMap:
		err = r.dictionary(f.message, s.first)
	case f.list:
		err = r.list(f, s.first)
	default:
		err = r.message(f.message, s.first)
	}
	if err == nil {
		r.path = r.path[:outer]
	}
	return err
}

func (r *Reader) list(f *field, first uint32) (err error) {
	r.out = append(r.out, '[')
	for i := first; i != 0 && err == nil; {
		data, next := r.bytes(i), r.spans[i].next
		if f.message != nil {
			r.spans[i].next = 0
			err = r.message(f.message, i)
			r.out = append(r.out, ',')
		} else {
			err = r.run(f, data)
		}
		i = next
	}
	r.out = append(bytes.TrimSuffix(r.out, []byte{','}), ']')
	return err
}

// run writes one string, or any number of packed numbers. A number that is not packed is a run of one.
func (r *Reader) run(f *field, data []byte) (err error) {
	for more := len(data) > 0 || f.wire == protowire.BytesType; more; more = len(data) > 0 {
		if data, err = r.scalar(f, data); err != nil {
			return err
		}
		if r.out = append(r.out, ','); len(r.out) > r.limit {
			return errLarge
		}
	}
	return nil
}
