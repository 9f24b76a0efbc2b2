package spell

import (
	"strconv"
	"time"
)

// RFC 3339 spells the years 0000 to 9999: these Unix seconds. A value outside
// them, such as the largest long for "never", is written as its bare number.
const (
	firstSecond = -62167219200
	lastSecond  = 253402300799
	daySeconds  = 86400
)

// Timestamp appends the instant n units after 1970 began, in UTC. The unit is at most a second.
func Timestamp(dst []byte, n int64, unit time.Duration) []byte {
	perSecond := int64(time.Second / unit)
	t := time.Unix(n/perSecond, n%perSecond*int64(unit))
	if t.Unix() < firstSecond || t.Unix() > lastSecond {
		return strconv.AppendInt(dst, n, 10)
	}
	return Time(dst, t)
}

// LocalTimestamp is Timestamp with no offset, for a time on a wall clock.
func LocalTimestamp(dst []byte, n int64, unit time.Duration) []byte {
	dst = Timestamp(dst, n, unit)
	if z := len(dst) - 2; z >= 0 && dst[z] == 'Z' {
		return append(dst[:z], '"')
	}
	return dst
}

// Time appends t in UTC, with no zeros at the end of its fraction.
func Time(dst []byte, t time.Time) []byte { return quoted(dst, t, time.RFC3339Nano) }

// Date appends the day that is so many days after 1970-01-01.
func Date(dst []byte, days int64) []byte {
	if days < firstSecond/daySeconds || days > lastSecond/daySeconds {
		return strconv.AppendInt(dst, days, 10)
	}
	return quoted(dst, time.Unix(days*daySeconds, 0), time.DateOnly)
}

// Clock appends the time of day n units after midnight, or n if no day holds it.
func Clock(dst []byte, n int64, unit time.Duration) []byte {
	if n < 0 || n >= int64(24*time.Hour/unit) {
		return strconv.AppendInt(dst, n, 10)
	}
	return quoted(dst, time.Unix(0, n*int64(unit)), "15:04:05.999999999")
}

func quoted(dst []byte, t time.Time, layout string) []byte {
	return append(t.UTC().AppendFormat(append(dst, '"'), layout), '"')
}
