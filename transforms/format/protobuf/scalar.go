package protobuf

import (
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// scalar writes the value that data starts with, and returns the rest. A string is all of data.
func (r *Reader) scalar(f *field, data []byte) (rest []byte, err error) {
	switch f.kind {
	case protoreflect.StringKind:
		r.out, err = spell.String(r.out, data)
		return nil, err
	case protoreflect.BytesKind:
		r.out = spell.Bytes(r.out, data)
		return nil, nil
	}
	bits, n := consumeBits(f.wire, data)
	if n < 0 {
		return nil, errWire
	}
	r.out = appendNumber(r.out, f, bits)
	return data[n:], nil
}

func consumeBits(wire protowire.Type, data []byte) (bits uint64, n int) {
	switch wire {
	case protowire.Fixed32Type:
		v, n := protowire.ConsumeFixed32(data)
		return uint64(v), n
	case protowire.Fixed64Type:
		return protowire.ConsumeFixed64(data)
	default:
		return protowire.ConsumeVarint(data)
	}
}

func appendNumber(dst []byte, f *field, bits uint64) []byte {
	switch f.kind {
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		return strconv.AppendInt(dst, int64(bits), 10)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return strconv.AppendUint(dst, bits, 10)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return strconv.AppendUint(dst, uint64(uint32(bits)), 10)
	case protoreflect.Sint32Kind:
		return strconv.AppendInt(dst, protowire.DecodeZigZag(uint64(uint32(bits))), 10)
	case protoreflect.Sint64Kind:
		return strconv.AppendInt(dst, protowire.DecodeZigZag(bits), 10)
	case protoreflect.FloatKind:
		return spell.Float(dst, float64(math.Float32frombits(uint32(bits))), 32)
	case protoreflect.DoubleKind:
		return spell.Float(dst, math.Float64frombits(bits), 64)
	case protoreflect.BoolKind:
		return strconv.AppendBool(dst, bits != 0)
	case protoreflect.EnumKind:
		if name, ok := f.enum[int32(bits)]; ok {
			return append(dst, name...)
		}
	}
	return strconv.AppendInt(dst, int64(int32(bits)), 10)
}
