package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
)

type windowsCmd struct {
	filter
	Layer lambda.Layer `enum:"serving,stream,batch" default:"serving" help:"Whose totals: ${enum}. Serving is the batch where a day is published, else the stream."`
	By    lambda.Grain `enum:"window,hour,day,month" default:"window" placeholder:"SPAN" help:"Roll windows up by hour, day or month."`
}

type windowRow struct {
	Feed     string             `json:"feed"`
	Layer    lambda.Layer       `json:"layer"`
	Start    timestamp          `json:"start"`
	End      timestamp          `json:"end"`
	Group    map[string]*string `json:"group"`
	Count    int64              `json:"count"`
	Checksum uint64             `json:"checksum,string"`
	Measures byMeasure          `json:"measures"`
	Final    bool               `json:"final"`

	definition *feed.Definition
}

func (r windowRow) cells() []cell {
	cells := []cell{{"feed", r.Feed}, {"layer", string(r.Layer)}, {"start", r.Start.String()}, {"end", r.End.String()}}
	for _, name := range r.definition.GroupBy {
		if cells = append(cells, cell{name, absent}); r.Group[name] != nil {
			cells[len(cells)-1].text = *r.Group[name]
		}
	}
	cells = append(cells, cell{"count", count(r.Count)})
	for _, m := range r.definition.Measures {
		cells = append(cells, cell{m.Name, amount(r.Measures[m.Name])})
	}
	return append(cells, cell{"final", strconv.FormatBool(r.Final)})
}

func (c *windowsCmd) Run(ctx context.Context, a *app) error {
	if c.By == "window" {
		c.By = ""
	}
	return list(a, c.Limit, "no windows", func(l *listing[windowRow]) error {
		return a.read(ctx, func(v view) error {
			span, err := c.served(v)
			if err != nil {
				return err
			}
			return lambda.Serve(v, v.feed.Feed, c.Layer, span, c.By, func(s lambda.Served) error { return c.add(l, v, &s) })
		})
	})
}

// served returns the times in which the listed windows start.
func (c *windowsCmd) served(v view) (feed.Window, error) {
	span, err := c.streamSpan(v)
	if err != nil || c.Window == "" || c.Layer == lambda.Stream {
		return span, err
	}
	runs, err := v.Published(span)
	if err != nil || len(runs) == 0 {
		return span, err
	}
	return c.span(v.feed, feed.Feed{Definition: runs[0].Definition})
}

func (c *windowsCmd) add(l *listing[windowRow], v view, s *lambda.Served) error {
	if c.Source != "" && !slices.Contains(s.Definition.GroupBy, feed.BySource) {
		return fmt.Errorf("--source: feed %s has no totals by source; those take `group_by: [source]`", v.feed.Name)
	}
	for _, group := range s.Groups.Groups() {
		t := s.Groups[group]
		r := windowRow{
			Feed: v.feed.Name, Layer: s.Layer, Start: timestamp(s.Window.Start), End: timestamp(s.Window.End),
			Count: t.Count, Checksum: t.Checksum, Measures: resultsOf(t), Final: s.Final, definition: &s.Definition,
		}
		if err := json.Unmarshal([]byte(group), &r.Group); err != nil {
			return fmt.Errorf("feed %s: a stored group of window %s is damaged: %w", v.feed.Name, r.Start, err)
		}
		if source := r.Group[feed.BySource]; source != nil {
			if c.Source != "" && c.Source != *source && c.Source != v.names.Of(*source) {
				continue
			}
			*source = v.names.Of(*source)
		}
		if err := l.add(r); err != nil {
			return err
		}
	}
	return nil
}
