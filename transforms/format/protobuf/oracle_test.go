package protobuf

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

const (
	modern = proto3 + `
		enum Color { option allow_alias = true; NONE = 0; RED = 1; CRIMSON = 1; DARK = -2; }
		message All {
			int32 a = 1; int64 b = 2; uint32 c = 3; uint64 d = 4; sint32 e = 5; sint64 f = 6; fixed32 g = 7; fixed64 h = 8;
			sfixed32 i = 9; sfixed64 j = 10; float k = 11; double l = 12; bool m = 13; string n = 14; bytes o = 15; Color p = 16;
			optional int32 maybe = 900; All child = 17; repeated All children = 18;
			repeated sint32 numbers = 19; repeated double doubles = 20 [packed = false]; repeated string texts = 21; repeated Color colors = 22;
			oneof choice { string word = 23; All other = 24; bool flag = 25; }
			map<string, int64> counts = 26; map<sint32, All> things = 27; map<bool, Color> flags = 28;
			google.protobuf.Int64Value boxed = 29; repeated google.protobuf.StringValue labels = 30; google.protobuf.Struct extra = 31;
		}`
	legacy = proto2 + `
		enum Size { SMALL = 0; LARGE = 1; }
		message Old {
			optional int32 a = 1 [default = 7]; optional string b = 2; optional Size size = 3; repeated fixed32 c = 4;
			optional group Part = 5 { optional bytes d = 1; optional Old old = 2; }
			repeated group Row = 6 { optional float e = 1; }
			map<uint64, Size> sizes = 7; map<string, string> notes = 8;
		}`
	edition = `edition = "2023"; message New {
		int32 a = 1; int32 b = 2 [features.field_presence = IMPLICIT]; New c = 3 [features.message_encoding = DELIMITED]; repeated bool d = 4;
	}`
)

// Google's runtime is the oracle, on messages whose fields come in any order and any number of times.
func TestReaderAgreesWithGooglesRuntime(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, text := range []string{modern, legacy, edition} {
		m := first(t, text)
		reader := NewReader(m, nil)
		for range 1500 {
			data := drawMessage(random, m.descriptor, 3)
			want := dynamicpb.NewMessage(m.descriptor)
			require.NoError(t, proto.Unmarshal(data, want))
			got, _, err := reader.Read(nil, data)
			require.NoError(t, err, "%x", data)
			require.Equal(t, expected(t, want), tree(t, got), "%x", data)
			checkWritesBack(t, m, got)
		}
	}
}

func checkWritesBack(t *testing.T, m *Message, text []byte) {
	data, err := m.Write(nil, text, nil)
	require.NoError(t, err, "%s", text)
	require.Equal(t, string(text), read(t, m, string(data)))
}

func drawMessage(random *rand.Rand, d protoreflect.MessageDescriptor, depth int) (data []byte) {
	if d.FullName() == "google.protobuf.Value" { // JSON has no form for one that is empty, or not a number
		return [][]byte{{8, 0}, {17, 0, 0, 0, 0, 0, 0, 4, 64}, {26, 1, 'x'}, {32, 1}, {42, 0}, {50, 4, 10, 2, 32, 0}}[random.IntN(6)]
	}
	for range random.IntN(min(d.Fields().Len(), 3*depth+1) + 3) {
		f := d.Fields().Get(random.IntN(d.Fields().Len()))
		switch wire := encodings[f.Kind()].wire; {
		case f.Message() != nil && depth == 0:
		case random.IntN(30) == 0:
			data = protowire.AppendVarint(protowire.AppendTag(data, 99, protowire.VarintType), 1)
		case f.Kind() == protoreflect.GroupKind:
			data = protowire.AppendGroup(protowire.AppendTag(data, f.Number(), wire), f.Number(), drawMessage(random, f.Message(), depth-1))
		case f.Message() != nil:
			inner := drawMessage(random, f.Message(), depth-1)
			if d.FullName() == structName {
				inner = append(inner, 18, 2, 32, 1)
			}
			data = protowire.AppendBytes(protowire.AppendTag(data, f.Number(), wire), inner)
		case f.IsList() && wire != protowire.BytesType && random.IntN(2) == 0:
			var run []byte
			for range random.IntN(4) {
				run = append(run, drawScalar(random, f)...)
			}
			data = protowire.AppendBytes(protowire.AppendTag(data, f.Number(), protowire.BytesType), run)
		default:
			data = append(protowire.AppendTag(data, f.Number(), wire), drawScalar(random, f)...)
		}
	}
	return data
}

func drawScalar(random *rand.Rand, f protoreflect.FieldDescriptor) []byte {
	bits := []uint64{0, 1, math.MaxUint64, 1 << 63, 1 << 31, math.Float64bits(math.Inf(-1)), random.Uint64(), random.Uint64N(300)}[random.IntN(8)]
	switch wire := encodings[f.Kind()].wire; {
	case f.Enum() != nil && f.Enum().IsClosed():
		return protowire.AppendVarint(nil, bits%2)
	case wire == protowire.Fixed32Type:
		return protowire.AppendFixed32(nil, uint32(bits))
	case wire == protowire.Fixed64Type:
		return protowire.AppendFixed64(nil, bits)
	case wire == protowire.BytesType:
		return protowire.AppendString(nil, []string{"", "a", "a b", "\"\\\n\x00", "é世🙂", "plain and quite long"}[random.IntN(6)])
	default:
		return protowire.AppendVarint(nil, bits)
	}
}

// tree reads JSON with each number in one spelling.
func tree(t *testing.T, text []byte) (v any) {
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	require.NoError(t, d.Decode(&v), "%s", text)
	var respell func(any) any
	respell = func(v any) any {
		switch v := v.(type) {
		case json.Number:
			return json.Number(plain(string(v)))
		case []any:
			for i := range v {
				v[i] = respell(v[i])
			}
		case map[string]any:
			for key := range v {
				v[key] = respell(v[key])
			}
		}
		return v
	}
	return respell(v)
}

func expected(t *testing.T, m protoreflect.Message) any {
	d := m.Descriptor()
	if d.FullName() == structName {
		text, err := protojson.Marshal(m.Interface())
		require.NoError(t, err)
		return tree(t, text)
	}
	object := map[string]any{}
	for f := range each(d.Fields()) {
		var value any
		switch v := m.Get(f); {
		case f.IsMap():
			entries := map[string]any{}
			for key, entry := range v.Map().Range {
				entries[key.String()] = expectedValue(t, f.MapValue(), entry)
			}
			value = entries
		case f.IsList():
			list := []any{}
			for element := range each(v.List()) {
				list = append(list, expectedValue(t, f, element))
			}
			value = list
		case m.Has(f) || !f.HasPresence():
			value = expectedValue(t, f, v)
		}
		object[string(f.Name())] = value
	}
	if d.ParentFile().Path() == "google/protobuf/wrappers.proto" {
		return object["value"]
	}
	return object
}

func expectedValue(t *testing.T, f protoreflect.FieldDescriptor, v protoreflect.Value) any {
	switch x := v.Interface().(type) {
	case protoreflect.Message:
		return expected(t, x)
	case string, bool:
		return x
	case []byte:
		return base64.StdEncoding.EncodeToString(x)
	case protoreflect.EnumNumber:
		if named := f.Enum().Values().ByNumber(x); named != nil {
			return string(named.Name())
		}
		return json.Number(strconv.Itoa(int(x)))
	}
	if i := slices.Index([]string{"NaN", "+Inf", "-Inf"}, v.String()); i >= 0 {
		return []string{"NaN", "Infinity", "-Infinity"}[i]
	}
	return json.Number(plain(v.String()))
}
