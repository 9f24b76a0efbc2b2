package instant

import (
	"strings"
	"time"
)

// A number is a decimal kept as its digits, because a float64 cannot hold a
// Unix time to the nanosecond.
type number struct {
	negative        bool
	whole, fraction string
	point           int // how many digits of whole and fraction are before the point
}

func scanNumber(text string) (number, bool) {
	s := scanner{text}
	n := number{negative: s.take("+-") == '-', whole: s.digits()}
	if n.whole == "" {
		return n, false
	}
	n.whole = strings.TrimLeft(n.whole, "0")
	n.point = len(n.whole)
	if s.take(".,") != 0 {
		n.fraction = s.digits()
	}
	if n.whole == "" {
		significant := strings.TrimLeft(n.fraction, "0")
		n.point, n.fraction = len(significant)-len(n.fraction), significant
	}
	if s.take("eE") != 0 {
		sign, exponent := s.take("+-"), s.digits()
		switch {
		case exponent == "" || len(exponent) > 3:
			return n, false
		case sign == '-':
			n.point -= atoi(exponent)
		default:
			n.point += atoi(exponent)
		}
	}
	return n, s.rest == ""
}

func (n number) unix() (time.Time, error) {
	second := n.point // where the digits of whole seconds end
	switch {
	case n.point <= 11:
	case n.point <= 14:
		second -= 3
	case n.point <= 17:
		second -= 6
	case n.point <= 19:
		second -= 9
	default:
		return time.Time{}, errRange
	}
	seconds, nanos := n.span(0, second), n.span(second, second+9)
	if n.negative {
		return time.Unix(-seconds, -nanos), nil
	}
	return time.Unix(seconds, nanos), nil
}

// span is the value of the digits in [from, to), with zeros beyond both ends.
func (n number) span(from, to int) int64 {
	var value int64
	for i := max(from, 0); i < to; i++ {
		value *= 10
		if i < len(n.whole) {
			value += int64(n.whole[i] - '0')
		} else if j := i - len(n.whole); j < len(n.fraction) {
			value += int64(n.fraction[j] - '0')
		}
	}
	return value
}
