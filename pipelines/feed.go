package pipelines

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/xhit/go-str2duration/v2"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/instant"
)

// feedFile is a feed as it is written.
type feedFile struct {
	Topic           scalar                 `yaml:"topic"`
	Fingerprint     scalar                 `yaml:"fingerprint"`
	Timezone        scalar                 `yaml:"timezone"`
	Window          scalar                 `yaml:"window"`
	OutOfOrderness  scalar                 `yaml:"out_of_orderness"`
	AllowedLateness scalar                 `yaml:"allowed_lateness"`
	IdleAfter       scalar                 `yaml:"idle_after"`
	MaxFuture       scalar                 `yaml:"max_future"`
	MinTime         scalar                 `yaml:"min_time"`
	MaxFrame        scalar                 `yaml:"max_frame"`
	MaxDeadLetters  scalar                 `yaml:"max_dead_letters"`
	Tolerance       scalar                 `yaml:"tolerance"`
	Restarts        scalar                 `yaml:"restarts"`
	Shards          scalar                 `yaml:"shards"`
	GroupBy         []scalar               `yaml:"group_by"`
	Measures        map[string]measureFile `yaml:"measures"`
	Retain          struct {
		Detail scalar `yaml:"detail"`
		Totals scalar `yaml:"totals"`
	} `yaml:"retain"`
}

type measureFile struct {
	Sum  scalar `yaml:"sum"`
	Min  scalar `yaml:"min"`
	Max  scalar `yaml:"max"`
	Mean scalar `yaml:"mean"`
}

// kafkaName is what Kafka allows in a topic's name. A feed's name is its default topic, and part of a group's name.
var kafkaName = regexp.MustCompile(`^[\w.-]{1,200}$`)

func (w *feedFile) parse(name string) (Feed, error) {
	f, p := NewFeed(name), new(parser)
	if _, err := parseName(name); err != nil {
		return f, fmt.Errorf("feeds: %w", err)
	}
	if w == nil {
		return f, nil
	}
	const day, century = 24 * time.Hour, 100 * 365 * 24 * time.Hour
	set(p, &f.Topic, "topic", w.Topic, parseName)
	set(p, &f.Fingerprint, "fingerprint", w.Fingerprint, parseAlgorithm)
	set(p, &f.Timezone, "timezone", w.Timezone, parseZone)
	set(p, &f.Window, "window", w.Window, duration(10*time.Millisecond, day))
	set(p, &f.OutOfOrderness, "out_of_orderness", w.OutOfOrderness, duration(0, century))
	set(p, &f.AllowedLateness, "allowed_lateness", w.AllowedLateness, duration(0, century))
	set(p, &f.IdleAfter, "idle_after", w.IdleAfter, duration(time.Millisecond, century))
	set(p, &f.MaxFuture, "max_future", w.MaxFuture, duration(0, century))
	set(p, &f.MinTime, "min_time", w.MinTime, f.parseMinTime)
	set(p, &f.MaxFrame, "max_frame", w.MaxFrame, parseFrameSize)
	set(p, &f.Limits.MaxDeadLetters, "max_dead_letters", w.MaxDeadLetters, parsePercent)
	set(p, &f.Limits.Tolerance, "tolerance", w.Tolerance, parseTolerance)
	set(p, &f.Restarts, "restarts", w.Restarts, parseRestarts)
	set(p, &f.Shards, "shards", w.Shards, ParseShards)
	set(p, &f.Retain.Detail, "retain.detail", w.Retain.Detail, duration(day, century))
	f.Retain.Totals = max(f.Retain.Totals, f.Retain.Detail)
	set(p, &f.Retain.Totals, "retain.totals", w.Retain.Totals, duration(day, century))
	f.Retain.Detail = min(f.Retain.Totals, f.Retain.Detail)
	for _, field := range w.GroupBy {
		set(p, &f.GroupBy, "group_by", field, f.addGroupBy)
	}
	for _, measure := range slices.Sorted(maps.Keys(w.Measures)) {
		m, before := w.Measures[measure], len(f.Measures)
		for op, field := range map[feed.Op]scalar{feed.Sum: m.Sum, feed.Min: m.Min, feed.Max: m.Max, feed.Mean: m.Mean} {
			if field.text != "" {
				f.Measures = append(f.Measures, feed.Measure{Name: measure, Op: op, Field: field.text})
			}
		}
		if len(f.Measures) != before+1 && p.err == nil {
			p.err = fmt.Errorf("feeds.%s.measures.%s needs one of sum, min, max and mean, as in {sum: amount}", name, measure)
		}
	}
	return f, p.err
}

func parseName(text string) (string, error) {
	if !kafkaName.MatchString(text) {
		return "", fmt.Errorf("%q is not a name of up to 200 letters, digits, dots, dashes and underscores", text)
	}
	return text, nil
}

func parseAlgorithm(text string) (a frame.Algorithm, err error) {
	err = a.UnmarshalText([]byte(text))
	return a, err
}

func parseZone(text string) (string, error) {
	if _, err := time.LoadLocation(text); err != nil || text == "" || text == "Local" {
		return "", fmt.Errorf("%q is not a time zone such as UTC or Europe/Berlin", text)
	}
	return text, nil
}

func duration(least, most time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		d, err := str2duration.ParseDuration(text)
		switch {
		case err != nil:
			return 0, fmt.Errorf("%q is not a duration such as 500ms, 30s, 10m, 2h or 7d", text)
		case d < least || d > most || d%time.Millisecond != 0:
			return 0, fmt.Errorf("%s is not a whole number of milliseconds from %s to %s", text, str2duration.String(least), str2duration.String(most))
		default:
			return d, nil
		}
	}
}

// Time reads a time, in the feed's zone if it has no offset.
func (f *Feed) Time(text string) (feed.Time, error) {
	zone, err := time.LoadLocation(f.Timezone)
	if err != nil {
		return 0, err
	}
	t, err := instant.Parse(text, zone)
	return feed.At(t), err
}

func (f *Feed) parseMinTime(text string) (feed.Time, error) {
	if len(text) == len("2000") { // a year, and not Unix seconds
		text += "-01-01"
	}
	t, err := f.Time(text)
	if err == nil && t < feed.At(time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)) {
		err = errors.New("it cannot be before 1900")
	}
	return t, err
}

func parseFrameSize(text string) (int, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 64 || n > frame.MaxSize {
		return 0, fmt.Errorf("%q is not a size from 64B to 16MiB", text)
	}
	return int(n), nil
}

// parsePercent wants the sign, since 0.1 could be a tenth or a thousandth.
func parsePercent(text string) (float64, error) {
	number, signed := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if inRange := percent >= 0 && percent <= 100; err != nil || !inRange || !signed && percent != 0 {
		return 0, fmt.Errorf("%q is not a percentage from 0%% to 100%%, such as 0.1%%", text)
	}
	return percent / 100, nil
}

func parseTolerance(text string) (*float64, error) {
	if text == "none" {
		return nil, nil
	}
	fraction, err := parsePercent(text)
	return &fraction, err
}

func parseRestarts(text string) (bool, error) {
	if text != "allow" && text != "conflict" {
		return false, fmt.Errorf("%q is not allow or conflict", text)
	}
	return text == "allow", nil
}

// ParseShards reads a number of shards.
func ParseShards(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > store.MaxShards {
		return 0, fmt.Errorf("%q is not a number from 1 to %d", text, store.MaxShards)
	}
	return n, nil
}

func (f *Feed) addGroupBy(field string) ([]string, error) {
	if field == "" || slices.Contains(f.GroupBy, field) {
		return nil, fmt.Errorf("the field %q is empty, or is named twice", field)
	}
	return append(f.GroupBy, field), nil
}
