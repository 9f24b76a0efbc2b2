package decimal

import "github.com/twmb/franz-go/pkg/kbin"

// The first byte of the binary form is a scale, or one of these.
const (
	tagNull = -1
	tagWide = -2
)

// Append adds the binary form of d to buf.
func (d Decimal) Append(buf []byte) []byte {
	switch {
	case !d.valid:
		return kbin.AppendInt8(buf, tagNull)
	case d.wide != nil:
		return kbin.AppendVarintString(kbin.AppendInt8(buf, tagWide), d.String())
	default:
		return kbin.AppendVarlong(append(buf, d.scale), d.units)
	}
}

// Read takes what Append wrote from r. The caller asks r whether the bytes were whole.
func Read(r *kbin.Reader) Decimal {
	switch tag := r.Int8(); tag {
	case tagNull:
		return Decimal{}
	case tagWide:
		d, err := parsePlain(r.VarintBytes())
		if err != nil {
			r.Span(-1) // the one way to mark r as failed
		}
		return d
	default:
		return Decimal{units: r.Varlong(), scale: uint8(tag), valid: true}
	}
}

// MarshalBinary implements encoding.BinaryMarshaler.
func (d Decimal) MarshalBinary() ([]byte, error) { return d.Append(nil), nil }

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (d *Decimal) UnmarshalBinary(data []byte) error {
	r := kbin.Reader{Src: data}
	*d = Read(&r)
	return r.Complete()
}
