package payload

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumbline/plumbline/transforms/expr"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// MaxName is the most bytes that a source, an id or an entity's key can have.
const MaxName = 1000

// field is a name that a feed uses. The zero value is one that it has not set.
type field struct {
	name string
	// at is its index among the payload's fields, or -1 for a part of the Kafka message.
	at int
}

// fields finds named fields in the record in hand.
type fields struct {
	names []string // of those in the payload
	// wantsJSON is set if anything looks at the payload.
	wantsJSON bool
	parser    *JSON

	json    []byte
	message *topic.Message
	texts   [][]byte
	record  expr.Record
}

// name makes a field readable.
func (fs *fields) name(name string) field {
	if name == "" || !feed.InPayload(name) {
		return field{name, -1}
	}
	if fs.wantsJSON = true; !slices.Contains(fs.names, name) {
		fs.names = append(fs.names, name)
	}
	return field{name, slices.Index(fs.names, name)}
}

// WantsJSON reports whether anything that the feed names is in the payload.
func (fs *fields) WantsJSON() bool { return fs.wantsJSON }

// Load starts on a record, whose json is nil if it has no fields. It fails unless that is one JSON object.
func (fs *fields) Load(json []byte, m *topic.Message) (err error) {
	fs.json, fs.message = json, m
	fs.record.Reset(json, m)
	switch {
	case json != nil:
		fs.texts, err = fs.parser.Read(json)
	case fs.wantsJSON:
		err = errors.New("the payload is binary, and so has no fields")
	}
	return err
}

// text returns a field as JSON.Read does. A key or a header that is not text is written in hexadecimal.
func (fs *fields) text(f field) []byte {
	if f.at >= 0 {
		return fs.texts[f.at]
	}
	var raw []byte
	if header, ok := strings.CutPrefix(f.name, feed.HeaderPrefix); ok {
		raw = fs.message.Headers.Get(header)
	} else if f.name == feed.KeyField {
		raw = fs.message.Key
	}
	if !utf8.Valid(raw) || bytes.ContainsFunc(raw, unicode.IsControl) {
		return hex.AppendEncode([]byte("0x"), raw)
	}
	return raw
}

// required returns a field that names something, and so must be there, short, and text that every store takes.
func (fs *fields) required(f field) ([]byte, error) {
	switch text := fs.text(f); {
	case text == nil:
		return nil, fmt.Errorf("field %s is %w", f.name, errMissing)
	case len(text) == 0:
		return nil, fmt.Errorf("field %s is empty", f.name)
	case len(text) > MaxName:
		return nil, fmt.Errorf("field %s takes %d bytes, and the limit is %d", f.name, len(text), MaxName)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, fmt.Errorf("field %s is not valid UTF-8, or holds a NUL", f.name)
	default:
		return text, nil
	}
}

var errMissing = errors.New("missing or null")

// misread says what is wrong with the value of a field.
func (f field) misread(text []byte, err error) error {
	return fmt.Errorf("field %s is %.40q: %w", f.name, text, err)
}
