package pipelines

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/plumbline/plumbline/transforms/expr"
	"github.com/plumbline/plumbline/transforms/feed"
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
	GroupBy         []*scalar              `yaml:"group_by"`
	Measures        map[string]measureFile `yaml:"measures"`
	Retain          struct {
		Detail scalar `yaml:"detail"`
		Totals scalar `yaml:"totals"`
	} `yaml:"retain"`
	Fields  fieldsFile  `yaml:",inline"`
	Payload payloadFile `yaml:",inline"`
}

type measureFile struct {
	Sum  scalar `yaml:"sum"`
	Min  scalar `yaml:"min"`
	Max  scalar `yaml:"max"`
	Mean scalar `yaml:"mean"`
}

// parse returns the feed, whose paths are relative to dir. The registry is the one for a feed that names none.
func (w *feedFile) parse(name, dir string, registry feed.Registry) (Feed, error) {
	f, p := NewFeed(name), new(parser)
	f.Registry = registry
	if _, err := parseName(name); err != nil {
		return f, fmt.Errorf("feeds: %w", err)
	}
	if w == nil {
		return f, nil
	}
	w.Fields.parse(p, &f)
	w.Payload.parse(p, &f, dir)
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
	p.check(!f.Restarts || f.Identity() == feed.BySeq && !f.Timeless(), w.Restarts, "restarts: it tells lives apart by their event times, so it needs fields.seq and fields.time")
	set(p, &f.Shards, "shards", w.Shards, ParseShards)
	f.parseRetain(p, w.Retain.Detail, w.Retain.Totals)
	for _, field := range w.GroupBy {
		if field == nil {
			return f, fmt.Errorf("feeds.%s.group_by: a field is null; to mean one of that name, put it in quotes", name)
		}
		set(p, &f.GroupBy, "group_by", *field, adding(f.GroupBy))
	}
	for _, measure := range slices.Sorted(maps.Keys(w.Measures)) {
		f.addMeasure(p, measure, w.Measures[measure])
	}
	return f, p.err
}

// parseRetain lets a default give way to the setting that is written, since detail cannot outlive totals.
func (f *Feed) parseRetain(p *parser, detail, totals scalar) {
	least := day
	if set(p, &f.Retain.Detail, "retain.detail", detail, duration(day, century)); detail.line != 0 {
		least = f.Retain.Detail
	}
	f.Retain.Totals = max(f.Retain.Totals, least)
	set(p, &f.Retain.Totals, "retain.totals", totals, duration(day, century))
	p.check(f.Retain.Totals >= least, totals, "retain.totals cannot be shorter than retain.detail")
	f.Retain.Detail = min(f.Retain.Totals, f.Retain.Detail)
}

func (f *Feed) addMeasure(p *parser, name string, m measureFile) {
	before := len(f.Measures)
	for op, field := range map[feed.Op]scalar{feed.Sum: m.Sum, feed.Min: m.Min, feed.Max: m.Max, feed.Mean: m.Mean} {
		if field.text != "" {
			_, err := expr.NewNumber(field.text)
			p.check(err == nil, field, "measures.%s: %w", name, err)
			f.Measures = append(f.Measures, feed.Measure{Name: name, Op: op, Field: field.text})
		}
	}
	p.check(name != "", scalar{}, "feeds.%s.measures: a measure needs a name, as in revenue: {sum: amount}", f.Name)
	p.check(len(f.Measures) == before+1, scalar{}, "feeds.%s.measures: %q needs one of sum, min, max and mean, as in {sum: amount}", f.Name, name)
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
	if _, err := time.Parse("2006", text); err == nil { // a year, and not Unix seconds
		text += "-01-01"
	}
	t, err := f.Time(text)
	if err == nil && t < feed.At(time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)) {
		err = errors.New("it cannot be before 1900")
	}
	return t, err
}
