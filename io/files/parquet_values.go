package files

import (
	"encoding/binary"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/plumbline/plumbline/transforms/format/spell"
)

// julian1970 is the Julian day of 1970-01-01. An INT96 is such a day, and nanoseconds into it.
const julian1970 = 2440588

// A speller appends a value that is not null as JSON.
type speller func(dst []byte, v parquet.Value) ([]byte, error)

func infallible(f func([]byte, parquet.Value) []byte) speller {
	return func(dst []byte, v parquet.Value) ([]byte, error) { return f(dst, v), nil }
}

func spellerOf(t parquet.Type) speller {
	if t.LogicalType() == nil {
		return infallible(appendPhysical)
	}
	switch l := t.LogicalType().Value.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return func(dst []byte, v parquet.Value) ([]byte, error) { return spell.String(dst, v.ByteArray()) }
	case *format.DecimalType:
		return func(dst []byte, v parquet.Value) ([]byte, error) {
			if v.Kind() != parquet.Int32 && v.Kind() != parquet.Int64 {
				return spell.Decimal(dst, v.ByteArray(), int64(l.Scale))
			}
			return spell.Decimal(dst, binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(integer(v))), int64(l.Scale))
		}
	case *format.DateType:
		return infallible(func(dst []byte, v parquet.Value) []byte { return spell.Date(dst, integer(v)) })
	case *format.TimeType:
		return inUnits(spell.Clock, l.Unit)
	case *format.TimestampType:
		if l.IsAdjustedToUTC {
			return inUnits(spell.Timestamp, l.Unit)
		}
		return inUnits(spell.LocalTimestamp, l.Unit)
	case *format.IntType:
		if !l.IsSigned {
			return infallible(appendUnsigned)
		}
	case *format.UUIDType:
		return infallible(func(dst []byte, v parquet.Value) []byte { return spell.UUID(dst, [16]byte(v.ByteArray())) })
	case *format.Float16Type:
		return infallible(func(dst []byte, v parquet.Value) []byte {
			return spell.Float(dst, float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32()), 32)
		})
	case *format.NullType:
		return infallible(func(dst []byte, _ parquet.Value) []byte { return append(dst, "null"...) })
	}
	return infallible(appendPhysical)
}

func inUnits(f func([]byte, int64, time.Duration) []byte, unit format.TimeUnit) speller {
	length := unit.Value.Duration()
	return infallible(func(dst []byte, v parquet.Value) []byte { return f(dst, integer(v), length) })
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendUnsigned(dst []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

func appendPhysical(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(dst, integer(v), 10)
	case parquet.Int96:
		i := v.Int96()
		return spell.Time(dst, time.Unix((int64(int32(i[2]))-julian1970)*86400, int64(i[1])<<32|int64(i[0])))
	case parquet.Float:
		return spell.Float(dst, float64(v.Float()), 32)
	case parquet.Double:
		return spell.Float(dst, v.Double(), 64)
	}
	return spell.Bytes(dst, v.ByteArray())
}
