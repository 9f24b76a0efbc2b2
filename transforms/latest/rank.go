package latest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/instant"
)

// Rank orders the versions of an entity as its bytes compare, so a database can keep the highest. Its form is part
// of the store's format:
//
//	| 1 | count of whole digits (2) | digits | 0 | event time (8) | fingerprint (8) |
//
// A negative number starts with 0 instead, and has the three fields that follow inverted. The last two break ties.
type Rank []byte

var errNoVersion = errors.New("not a number or a time")

// AppendRank adds to buf the rank of a version that is a number, or a time.
func AppendRank(buf Rank, version []byte, zone *time.Location, at feed.Time, fingerprint uint64) (Rank, error) {
	plain, err := plainNumber(version, zone)
	if err != nil {
		return nil, err
	}
	plain, negative := bytes.CutPrefix(plain, []byte("-"))
	whole, fraction, _ := bytes.Cut(plain, []byte("."))
	start := len(buf)
	buf = binary.BigEndian.AppendUint16(append(buf, 1), uint16(len(whole)))
	buf = append(append(append(buf, whole...), fraction...), 0)
	if negative {
		for i := start + 1; i < len(buf); i++ {
			buf[i] = ^buf[i]
		}
		buf[start] = 0
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(buf, uint64(at)^1<<63), fingerprint), nil
}

// plainNumber returns a version with no exponent and no spare zeros. A time is Unix seconds.
func plainNumber(version []byte, zone *time.Location) ([]byte, error) {
	if n := len(version); n > 0 && n <= decimal.MaxLength && version[0] != '0' && len(bytes.TrimLeft(version, "0123456789")) == 0 {
		return version, nil
	}
	if len(bytes.Trim(version, "0123456789+-.eE")) == 0 { // spares a time the slow way of finding that it is no number
		if number, err := decimal.Parse(version); !errors.Is(err, decimal.ErrSyntax) {
			return []byte(number.String()), err
		}
	}
	t, err := instant.Parse(string(version), zone)
	if err != nil {
		return nil, errNoVersion
	}
	if t.Unix() < 0 {
		return []byte(decimal.New(int64(t.Nanosecond())).Div(1e9).Add(decimal.New(t.Unix())).String()), nil
	}
	return bytes.TrimRight(fmt.Appendf(nil, "%d.%09d", t.Unix(), t.Nanosecond()), "0"), nil
}

// Unprinted returns r without its fingerprint, which differs where one record is spelled in two ways.
func (r Rank) Unprinted() Rank { return r[:max(0, len(r)-8)] }
