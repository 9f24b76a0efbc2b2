package format

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/transforms/feed"
)

// envelope holds the values of an envelope's keys, each as JSON, or nil if it is missing.
type envelope struct {
	format, version, timestamp, payload, compression, encoding []byte

	decoder jx.Decoder
	text    []byte // the payload without its escapes
	bytes   []byte // and out of base64
}

// parse reports whether a JSON text is an envelope. It is if it has all four keys, or a format and a payload and no key
// of its own. The format must be one of ours, unless the keys leave no doubt.
func (e *envelope) parse(json []byte, l labels) bool {
	// The needle starts with a rare letter, which makes the search several times faster.
	if !bytes.Contains(json, []byte(`yload"`)) || !bytes.Contains(json, []byte(`format"`)) {
		return false
	}
	e.format, e.version, e.timestamp, e.payload, e.compression, e.encoding = nil, nil, nil, nil, nil, nil
	others := false
	e.decoder.ResetBytes(json)
	err := e.decoder.ObjBytes(func(d *jx.Decoder, key []byte) error {
		d.Next() // skips spaces
		value, err := d.Raw()
		switch string(key) {
		case "format":
			e.format = value
		case "version":
			e.version = value
		case "timestamp":
			e.timestamp = value
		case "payload":
			e.payload = value
		case "compression":
			e.compression = value
		case "encoding":
			e.encoding = value
		default:
			others = true
		}
		return err
	})
	if err != nil || e.decoder.Skip() != io.EOF || e.format == nil || e.payload == nil { //nolint:errorlint // a wrapped EOF is a value that was cut short
		return false
	}
	all := e.version != nil && e.timestamp != nil
	return all && !others || (all || !others) && l.format(scalar(e.format)) != ""
}

// scalar returns a JSON value without any quotes, or nil for null.
func scalar(value []byte) []byte {
	switch {
	case len(value) == 0 || string(value) == "null":
		return nil
	case value[0] != '"':
		return value
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	default:
		text, _ := jx.DecodeBytes(value).StrAppend(nil) // the value is valid JSON
		return text
	}
}

// number returns the version's first number, as in 2, "v2" or "2.1", or 0.
func (e *envelope) number() (n int) {
	for _, b := range bytes.TrimLeft(scalar(e.version), "vV") {
		if b-'0' > 9 || n > math.MaxInt16 {
			break
		}
		n = n*10 + int(b-'0')
	}
	return n
}

// declared returns the compression that the envelope names, or "".
func (e *envelope) declared() (string, error) {
	for _, value := range [...][]byte{e.compression, e.encoding} {
		if slices.ContainsFunc(value, func(b byte) bool { return 'A' <= b && b <= 'Z' }) {
			value = bytes.ToLower(value)
		}
		for _, name := range [...]string{Gzip, Snappy} {
			if bytes.Contains(value, []byte(name)) {
				return name, nil
			}
		}
	}
	for _, plain := range [...]string{"", "none", "identity", "false", "true"} { // with true, the bytes tell
		if bytes.EqualFold(scalar(e.compression), []byte(plain)) {
			return "", nil
		}
	}
	return "", fmt.Errorf("the envelope's compression is %.40s, and only gzip and snappy are read", e.compression)
}

// data returns the bytes of a payload that is a string: base64 in either alphabet, padded or not, or else plain text.
func (e *envelope) data(format string) (data []byte, err error) {
	if e.payload[0] != '"' {
		return nil, fmt.Errorf("the envelope's payload is %.20s, and must be an object or a string", e.payload)
	}
	text := e.payload[1 : len(e.payload)-1]
	if bytes.IndexByte(text, '\\') >= 0 {
		e.decoder.ResetBytes(e.payload)
		if e.text, err = e.decoder.StrAppend(e.text[:0]); err != nil {
			return nil, err
		}
		text = e.text
	}
	for _, alphabet := range [...]*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if e.bytes, err = alphabet.AppendDecode(e.bytes[:0], bytes.TrimRight(text, "=\r\n")); err == nil {
			return e.bytes, nil
		}
	}
	if format == feed.CSV || format == feed.JSON && isObject(text) {
		return text, nil
	}
	return nil, errors.New("the envelope's payload is not base64")
}

// open reads the payload of the envelope in hand. An envelope within it is only JSON.
func (r *Reader) open(ctx context.Context) error {
	e := &r.envelope
	m := message{format: r.format(scalar(e.format)), version: e.number()}
	if r.content.Format, r.content.Timestamp = m.format, scalar(e.timestamp); m.format == "" {
		r.content.Format = Unknown
		return fmt.Errorf("the envelope's format is %.40s, which has no decoder", e.format)
	}
	if isObject(e.payload) {
		r.content.Payload = e.payload
		r.json(e.payload)
		return nil
	}
	data, err := e.data(m.format)
	if err != nil {
		return err
	}
	compression, err := e.declared()
	if err != nil {
		return err
	}
	read := func(data []byte) error {
		m.data, r.content.Payload = data, data
		return r.read(ctx, m)
	}
	if compression = cmp.Or(compressionOf(data), compression); compression != "" {
		if data, err = r.unpacker.unpack(compression, data); err != nil {
			return fmt.Errorf("the envelope's payload, as %s: %w", compression, err)
		}
		return read(data)
	}
	// Only unpacking tells a snappy block. Other bytes hardly ever unpack, and then read as their format too.
	if len(e.compression) == 0 || string(e.compression) == "true" {
		if block, err := r.unpacker.unpack(Snappy, data); err == nil && len(block) > 0 {
			if err = read(block); err == nil || errors.Is(err, ErrRegistry) {
				return err
			}
		}
	}
	return read(data)
}
