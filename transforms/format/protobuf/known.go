package protobuf

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/go-faster/jx"
	wide "github.com/shopspring/decimal"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/instant"
)

// valueFields gives the field of a google.protobuf.Value that holds each type of JSON.
var valueFields = map[jx.Type]int{jx.Null: 0, jx.Number: 1, jx.String: 2, jx.Bool: 3, jx.Object: 4, jx.Array: 5}

// message fills a message from its form in JSON.
func (w *writer) message(m protoreflect.Message, raw jx.Raw) error {
	fields, form := m.Descriptor().Fields(), formOf(m.Descriptor())
	// A Reader counts the message at the top, and the entries of a map, as levels too.
	levels := 1
	if m.Descriptor().FullName() == structName {
		levels = 2
	}
	defer func() { w.depth -= levels }()
	if w.depth += levels; w.depth >= maxDepth {
		return errDeep
	}
	switch {
	case form == formBare:
		return w.field(m, fields.Get(0), raw)
	case form == formValue:
		return w.field(m, fields.Get(valueFields[raw.Type()]), raw)
	case form == formObject, raw.Type() == jx.Object:
		return w.object(m, unquoted(raw))
	}
	text, err := textOf(raw, string(m.Descriptor().FullName()))
	if err != nil {
		return err
	}
	parts, err := w.parts(form, strings.TrimSpace(text))
	for i, part := range parts {
		m.Set(fields.Get(i), part)
	}
	return err
}

// parts returns the fields of a well-known message, in order.
func (w *writer) parts(form form, text string) ([]protoreflect.Value, error) {
	switch form {
	case formTimestamp:
		t, err := instant.Parse(text, w.zone)
		if err == nil && (t.Unix() < minSeconds || t.Unix() > maxSeconds) {
			err = errTimestamp
		}
		return []protoreflect.Value{protoreflect.ValueOfInt64(t.Unix()), int32Value(t.Nanosecond())}, err
	case formDate:
		t, err := instant.Parse(text, time.UTC)
		if err == nil && !t.Equal(t.Truncate(24*time.Hour)) {
			err = fmt.Errorf("%q has a time of day, which a date cannot hold", text)
		}
		return []protoreflect.Value{int32Value(t.Year()), int32Value(int(t.Month())), int32Value(t.Day())}, err
	case formDuration:
		return durationParts(text)
	}
	if _, err := decimal.Parse([]byte(text)); err != nil {
		return nil, fmt.Errorf("%.40q: %w", text, err)
	}
	if form == formTextDecimal {
		return []protoreflect.Value{protoreflect.ValueOfString(text)}, nil
	}
	d, err := wide.NewFromString(text)
	return []protoreflect.Value{
		protoreflect.ValueOfBytes(twosComplement(d.Coefficient())), protoreflect.ValueOfUint32(uint32(d.NumDigits())), int32Value(-int(d.Exponent())),
	}, err
}

func int32Value(n int) protoreflect.Value { return protoreflect.ValueOfInt32(int32(n)) }

// durationParts reads a number of seconds, with or without an s after it, or a duration such as 1h30m.
func durationParts(text string) ([]protoreflect.Value, error) {
	d, err := wide.NewFromString(plain(strings.TrimSuffix(text, "s")))
	if err != nil {
		spelled, err := time.ParseDuration(text)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a duration such as 1.5, 1.5s or 2h", text)
		}
		d = wide.New(int64(spelled), -9)
	}
	seconds := d.Truncate(0)
	nanos := d.Sub(seconds).Shift(9)
	if !nanos.IsInteger() || !seconds.BigInt().IsInt64() {
		return nil, fmt.Errorf("a duration cannot hold %.40q", text)
	}
	return []protoreflect.Value{protoreflect.ValueOfInt64(seconds.IntPart()), int32Value(int(nanos.IntPart()))}, nil
}

func twosComplement(n *big.Int) []byte {
	data := make([]byte, n.BitLen()/8+1)
	if n.Sign() < 0 {
		n = new(big.Int).Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n.FillBytes(data)
}
