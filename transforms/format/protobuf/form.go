package protobuf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/format/spell"
)

// form is how a message appears in JSON.
type form int

const (
	formObject form = iota + 1
	formEntry       // of a map
	formBare        // its only field
	formValue       // whichever of its fields is set
	formTimestamp
	formDuration
	formDate
	formTextDecimal
	formBinaryDecimal
)

const (
	structName = "google.protobuf.Struct"
	nullValue  = "google.protobuf.NullValue"
)

// forms holds the well-known messages with their fields, since a schema may declare others under the same names.
var forms = map[string]form{
	"google.protobuf.Timestamp 1:int64 2:int32":                                 formTimestamp,
	"google.protobuf.Duration 1:int64 2:int32":                                  formDuration,
	"google.type.Date 1:int32 2:int32 3:int32":                                  formDate,
	"google.type.Decimal 1:string":                                              formTextDecimal,
	"confluent.type.Decimal 1:bytes 2:uint32 3:int32":                           formBinaryDecimal,
	"google.protobuf.DoubleValue 1:double":                                      formBare,
	"google.protobuf.FloatValue 1:float":                                        formBare,
	"google.protobuf.Int64Value 1:int64":                                        formBare,
	"google.protobuf.UInt64Value 1:uint64":                                      formBare,
	"google.protobuf.Int32Value 1:int32":                                        formBare,
	"google.protobuf.UInt32Value 1:uint32":                                      formBare,
	"google.protobuf.BoolValue 1:bool":                                          formBare,
	"google.protobuf.StringValue 1:string":                                      formBare,
	"google.protobuf.BytesValue 1:bytes":                                        formBare,
	"google.protobuf.Struct 1:{}message":                                        formBare,
	"google.protobuf.ListValue 1:[]message":                                     formBare,
	"google.protobuf.Value 1:enum 2:double 3:string 4:bool 5:message 6:message": formValue,
}

func formOf(d protoreflect.MessageDescriptor) form {
	if d.IsMapEntry() {
		return formEntry
	}
	if name := string(d.FullName()); !strings.HasPrefix(name, "google.") && !strings.HasPrefix(name, "confluent.") {
		return formObject
	}
	signature := []byte(d.FullName())
	for f := range each(d.Fields()) {
		var many string
		if f.IsList() {
			many = "[]"
		} else if f.IsMap() {
			many = "{}"
		}
		signature = fmt.Appendf(signature, " %d:%s%s", f.Number(), many, f.Kind())
	}
	return max(forms[string(signature)], formObject)
}

// The range of a Timestamp: the years 1 to 9999.
const minSeconds, maxSeconds = -62135596800, 253402300799

var (
	errTimestamp = errors.New("not a time in the years 1 to 9999")
	errDuration  = errors.New("not a duration: its nanoseconds are out of range, or of another sign than its seconds")
)

func (r *Reader) form(p *plan, slots []slot) (err error) {
	switch p.form {
	case formEntry:
		return r.entry(p, slots)
	case formBare:
		return r.field(&p.fields[0], slots)
	case formValue:
		return r.field(cmp.Or(slots[0].field, &p.fields[0]), slots)
	case formTimestamp:
		seconds, nanos := r.integer(slots[0]), int32(r.integer(slots[1]))
		if seconds < minSeconds || seconds > maxSeconds || nanos < 0 || nanos >= 1e9 {
			return errTimestamp
		}
		r.out = spell.Time(r.out, time.Unix(seconds, int64(nanos)))
		return nil
	case formDuration:
		return r.duration(r.integer(slots[0]), int64(int32(r.integer(slots[1]))))
	case formDate:
		year, month, day := int(int32(r.integer(slots[0]))), time.Month(int32(r.integer(slots[1]))), int(int32(r.integer(slots[2])))
		if t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC); year >= 1 && year <= 9999 && t.Year() == year && t.Month() == month && t.Day() == day {
			r.out = spell.Date(r.out, t.Unix()/(24*60*60))
			return nil
		}
		return r.object(p, slots) // a Date may leave out its year, or its day
	case formTextDecimal:
		return r.textDecimal(r.bytes(slots[0].first))
	case formBinaryDecimal:
		r.out, err = spell.Decimal(r.out, r.bytes(slots[0].first), int64(int32(r.integer(slots[2]))))
		return err
	default:
		return r.object(p, slots)
	}
}

// integer returns the varint in a slot. An empty slot has span 0, which has no bytes.
func (r *Reader) integer(s slot) int64 {
	v, _ := protowire.ConsumeVarint(r.bytes(s.first))
	return int64(v)
}

func (r *Reader) duration(seconds, nanos int64) error {
	if nanos <= -1e9 || nanos >= 1e9 || seconds < 0 && nanos > 0 || seconds > 0 && nanos < 0 {
		return errDuration
	}
	if seconds == 0 && nanos < 0 {
		r.out = append(r.out, '-')
	}
	if r.out = strconv.AppendInt(r.out, seconds, 10); nanos != 0 {
		point := len(r.out)
		r.out = strconv.AppendInt(r.out, 1e9+max(nanos, -nanos), 10) // the 1 holds the place of the point
		r.out[point] = '.'
		r.out = bytes.TrimRight(r.out, "0")
	}
	return nil
}

func (r *Reader) textDecimal(text []byte) error {
	if len(text) == 0 {
		r.out = append(r.out, '0')
		return nil
	}
	d, err := decimal.Parse(text)
	if err != nil {
		return err
	}
	if !jx.Valid(text) || bytes.ContainsAny(text, "eE") {
		text = []byte(d.String())
	}
	if bytes.IndexByte(text, '.') >= 0 {
		text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte{'.'})
	}
	r.out = append(r.out, text...)
	return nil
}
