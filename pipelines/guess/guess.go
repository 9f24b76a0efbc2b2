// Package guess proposes a feed's settings from a sample of its topic, each with its reason.
//
// A wrong identity loses records, while a missing one only keeps retries. So what is in doubt is suggested, and not set.
package guess

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Guess is what a sample says of its feed.
type Guess struct {
	// Fields and Measures go under the keys of those names.
	Format, Fields, GroupBy, Measures Settings
	Columns                           []*Column
	// Records counts those that could be read, and First and Last bound their event times.
	Records     int
	First, Last feed.Time

	framed bool
}

// Choices lists the settings that are on, and the remarks.
func (g *Guess) Choices() (lines []string) {
	add := func(prefix string, all Settings) {
		for _, s := range all {
			if s.Key != "" && !s.Off {
				lines = append(lines, prefix+s.Key+": "+s.Value)
			} else if s.Key == "" {
				lines = append(lines, s.Why)
			}
		}
	}
	add("", g.Format)
	add("fields.", g.Fields)
	add("", g.GroupBy)
	add("measures.", g.Measures)
	return lines
}

// Setting is a line of a config.
type Setting struct {
	// Key and Value are YAML, on one line. Without a key, the setting is only a remark.
	Key, Value string
	Why        string
	// Off makes it a suggestion.
	Off bool
}

// Settings is the lines under one key.
type Settings []Setting

// On reports whether any is more than a suggestion or a remark.
func (all Settings) On() bool {
	return slices.ContainsFunc(all, func(s Setting) bool { return s.Key != "" && !s.Off })
}

func set(key, value, why string, args ...any) Setting {
	return Setting{Key: key, Value: value, Why: fmt.Sprintf(why, args...)}
}

func suggest(key, value, why string, args ...any) Setting {
	return Setting{Key: key, Value: value, Why: fmt.Sprintf(why, args...), Off: true}
}

func remark(why string, args ...any) Setting { return set("", "", why, args...) }

// Feed guesses the settings of f, which has its topic, and any schemas and registry.
func Feed(ctx context.Context, f feed.Feed, sample *kafka.Sample) (*Guess, error) {
	g := &Guess{First: feed.Latest, Last: feed.Earliest}
	r, err := g.format(ctx, f, sample)
	if err != nil {
		return nil, err
	}
	t := newTable(r)
	g.Columns, g.Records = t.columns, len(r)
	if !g.framed {
		when := t.time(f)
		g.Fields = append(t.identity(f.Topic, sample.Whole), when...)
	}
	g.GroupBy, g.Measures = t.groupBy(), t.measures()
	for _, r := range t.records {
		if plausible(f, r, r.time) {
			g.First, g.Last = min(g.First, r.time), max(g.Last, r.time)
		}
	}
	return g, nil
}

var (
	plain   = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)
	keyword = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off)$`)
)

// Scalar writes text as YAML that stays that text, on one line.
func Scalar(text string) string {
	if plain.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// List writes texts as a YAML list.
func List(texts ...string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = Scalar(text)
	}
	return "[" + strings.Join(items, ", ") + "]"
}
