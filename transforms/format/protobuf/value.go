package protobuf

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/format/spell"
)

// value reads one value of a field: the whole of it, or an element of its list.
func (w *writer) value(f protoreflect.FieldDescriptor, raw jx.Raw) (protoreflect.Value, error) {
	if f.Message() != nil {
		m := dynamicpb.NewMessage(f.Message())
		return protoreflect.ValueOfMessage(m), w.message(m, raw)
	}
	if f.Enum() != nil && f.Enum().FullName() == nullValue && raw.Type() == jx.Null {
		return protoreflect.ValueOfEnum(0), nil
	}
	text, err := textOf(raw, typeName(f))
	if err != nil {
		return protoreflect.Value{}, err
	}
	return parseScalar(f, text)
}

// textOf returns a string without its quotes, and a number or a boolean as it is written.
func textOf(raw jx.Raw, want string) (string, error) {
	switch raw.Type() {
	case jx.String:
		return jx.DecodeBytes(raw).Str()
	case jx.Number, jx.Bool:
		return string(raw), nil
	default:
		return "", mismatch(raw, "a value of type "+want)
	}
}

func mismatch(raw jx.Raw, want string) error {
	return fmt.Errorf("%.40s is not %s", strings.Join(strings.Fields(clip(string(raw))), " "), want)
}

func parseScalar(f protoreflect.FieldDescriptor, text string) (v protoreflect.Value, err error) {
	var ok bool
	trimmed := strings.TrimSpace(text)
	switch f.Kind() {
	case protoreflect.StringKind:
		if !utf8.ValidString(text) {
			return v, spell.ErrNotUTF8
		}
		return protoreflect.ValueOfString(text), nil
	case protoreflect.BytesKind:
		data, err := base64.RawStdEncoding.DecodeString(standardBase64.Replace(strings.TrimRight(trimmed, "=")))
		if err != nil {
			return v, fmt.Errorf("%.40q is not base64", text)
		}
		return protoreflect.ValueOfBytes(data), nil
	case protoreflect.BoolKind:
		b, err := strconv.ParseBool(strings.ToLower(trimmed))
		v, ok = protoreflect.ValueOfBool(b), err == nil
	case protoreflect.EnumKind:
		v, ok = parseEnum(f.Enum(), trimmed)
	case protoreflect.FloatKind:
		x, exact := parseFloat(trimmed, 32)
		v, ok = protoreflect.ValueOfFloat32(float32(x)), exact
	case protoreflect.DoubleKind:
		x, exact := parseFloat(trimmed, 64)
		v, ok = protoreflect.ValueOfFloat64(x), exact
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		n, err := strconv.ParseInt(plain(trimmed), 10, 32)
		v, ok = protoreflect.ValueOfInt32(int32(n)), err == nil
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		n, err := strconv.ParseUint(plain(trimmed), 10, 32)
		v, ok = protoreflect.ValueOfUint32(uint32(n)), err == nil
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		n, err := strconv.ParseUint(plain(trimmed), 10, 64)
		v, ok = protoreflect.ValueOfUint64(n), err == nil
	default:
		n, err := strconv.ParseInt(plain(trimmed), 10, 64)
		v, ok = protoreflect.ValueOfInt64(n), err == nil
	}
	if !ok {
		return v, fmt.Errorf("the type %s cannot hold %.40q", typeName(f), text)
	}
	return v, nil
}

var standardBase64 = strings.NewReplacer("-", "+", "_", "/")

// plain spells 5.0 as 5 and 1e3 as 1000. It is empty if text is no number.
func plain(text string) string {
	d, err := decimal.Parse([]byte(text))
	if err != nil {
		return ""
	}
	return d.String()
}

func parseEnum(d protoreflect.EnumDescriptor, text string) (protoreflect.Value, bool) {
	if v := d.Values().ByName(protoreflect.Name(text)); v != nil {
		return protoreflect.ValueOfEnum(v.Number()), true
	}
	for v := range each(d.Values()) {
		if strings.EqualFold(string(v.Name()), text) {
			return protoreflect.ValueOfEnum(v.Number()), true
		}
	}
	n, err := strconv.ParseInt(text, 10, 32)
	number := protoreflect.EnumNumber(n)
	return protoreflect.ValueOfEnum(number), err == nil && (!d.IsClosed() || d.Values().ByNumber(number) != nil)
}

// parseFloat reports whether the float keeps every digit of text: 0.1 and 0.10000000000000001 both spell one double,
// but no float is 16777217.
func parseFloat(text string, bits int) (x float64, exact bool) {
	x, err := strconv.ParseFloat(text, bits)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return x, err == nil
	}
	want := plain(text)
	digits := len(strings.Trim(strings.Replace(want, ".", "", 1), "-0"))
	return x, want == plain(strconv.FormatFloat(x, 'e', -1, bits)) || want == plain(strconv.FormatFloat(x, 'e', digits-1, bits))
}
