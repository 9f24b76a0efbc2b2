package oracle

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/big"
	"slices"

	"github.com/plumbline/plumbline/transforms/feed"
)

type number = big.Rat

// Row names one group of one window. The group is a JSON object with its keys in order.
type Row struct {
	Window
	Group string
}

// Total is what some records add up to.
type Total struct {
	Count    int64
	Checksum uint64
	// Measures holds, by name, a decimal with no trailing zeros, or "" for null.
	Measures map[string]string
}

// Totals returns the layer's rows.
func (l *Layer) Totals() map[Row]Total {
	records := map[Row][]Frame{}
	for _, f := range l.Counted {
		records[f.Row] = append(records[f.Row], f)
	}
	rows := map[Row]Total{}
	for row, frames := range records {
		rows[row] = totalOf(frames[0].definition.Measures, frames)
	}
	return rows
}

func totalOf(measures []feed.Measure, frames []Frame) Total {
	t := Total{Count: int64(len(frames)), Measures: map[string]string{}}
	for _, f := range frames {
		t.Checksum += f.term()
	}
	for i, m := range measures {
		t.Measures[m.Name] = text(measure(m.Op, valuesOf(i, frames)))
	}
	return t
}

// term is a record's part of a checksum.
func (c Copy) term() uint64 {
	source := fnv.New64a()
	source.Write(fmt.Append(nil, c.Source))
	x := splitMix(source.Sum64() + uint64(c.Epoch))
	x = splitMix(x ^ c.Seq)
	return splitMix(x ^ binary.BigEndian.Uint64(c.Fingerprint[:]))
}

func splitMix(x uint64) uint64 {
	x ^= x >> 30
	x *= 0xbf58476d1ce4e5b9
	x ^= x >> 27
	x *= 0x94d049bb133111eb
	return x ^ (x >> 31)
}

func valuesOf(measure int, frames []Frame) (values []*number) {
	for _, f := range frames {
		if v := f.values[measure]; v != nil {
			values = append(values, v)
		}
	}
	return values
}

// measure returns nil for null. A mean is rounded to 18 places.
func measure(op feed.Op, values []*number) *number {
	sum := new(number)
	for _, v := range values {
		sum.Add(sum, v)
	}
	switch {
	case op == "sum":
		return sum
	case len(values) == 0:
		return nil
	case op == "min":
		return slices.MinFunc(values, (*number).Cmp)
	case op == "max":
		return slices.MaxFunc(values, (*number).Cmp)
	default:
		mean, _ := sum.SetString(sum.Quo(sum, big.NewRat(int64(len(values)), 1)).FloatString(18))
		return mean
	}
}

func text(n *number) string {
	if n == nil {
		return ""
	}
	places, _ := n.FloatPrec()
	return n.FloatString(places)
}
