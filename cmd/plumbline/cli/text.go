package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
)

// absent stands in text for a null.
const absent = "-"

func count(n int64) string { return humanize.Comma(n) }

func amount(d decimal.Decimal) string {
	if d.IsNull() {
		return absent
	}
	return d.String()
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

func delay(d time.Duration) string {
	const day = 24 * time.Hour
	if d >= 2*day {
		return plural(int64(d/day), "day")
	}
	return d.Round(time.Second).String()
}

func id(n uint64) string { return strconv.FormatUint(n, 10) }

func position(partition int32, offset int64) string {
	return strconv.Itoa(int(partition)) + ":" + strconv.FormatInt(offset, 10)
}

// timestamp is a time in JSON: RFC 3339 in UTC.
type timestamp feed.Time

func (t timestamp) String() string { return feed.Time(t).String() }

func (t timestamp) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// counts accounts for every frame.
type counts struct {
	Frames      int64 `json:"frames"`
	Accepted    int64 `json:"accepted"`
	Duplicates  int64 `json:"duplicates"`
	Late        int64 `json:"late"`
	DeadLetters int64 `json:"dead_letters"`
	Filtered    int64 `json:"filtered"`
}

func countsOf(c block.Counts) counts {
	return counts{c.Frames(), c.Accepted, c.Duplicates, c.Late, c.DeadLetters, c.Filtered}
}

func (c counts) cells() []cell {
	return []cell{
		{"frames", count(c.Frames)}, {"accepted", count(c.Accepted)}, {"duplicates", count(c.Duplicates)},
		{"late", count(c.Late)}, {"dead letters", count(c.DeadLetters)}, {"filtered", count(c.Filtered)},
	}
}

// counted lists each key with its count, in order.
func counted[K ~string](counts map[K]int64) (parts []string) {
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, string(key)+" "+count(counts[key]))
	}
	return parts
}

func joined[S ~string](items []S) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}
