package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/latest"
)

type latestCmd struct {
	period
	Key   string       `help:"Only this entity."`
	Layer lambda.Layer `enum:"serving,stream,batch" default:"serving" help:"Whose versions: ${enum}."`
	Limit uint         `placeholder:"N" help:"At most this many rows."`
}

type latestRow struct {
	Feed    string          `json:"feed"`
	Layer   lambda.Layer    `json:"layer"`
	Key     string          `json:"key"`
	Version string          `json:"version"`
	Time    timestamp       `json:"time"`
	Payload json.RawMessage `json:"payload"`
}

func (r latestRow) cells() []cell {
	return []cell{{"feed", r.Feed}, {"key", r.Key}, {"version", r.Version}, {"payload", compact(r.Payload)}}
}

// compact drops the space between the parts of JSON.
func compact(text json.RawMessage) string {
	var line bytes.Buffer
	if json.Compact(&line, text) != nil {
		return string(text)
	}
	return line.String()
}

func (c *latestCmd) Run(ctx context.Context, a *app) error {
	return list(a, c.Limit, "no entities", func(l *listing[latestRow]) error {
		kept := false
		err := a.read(ctx, func(v view) error {
			span, err := c.span(v.feed)
			if err != nil || v.feed.Latest.Key == "" {
				return err
			}
			kept = true
			return lambda.Latest(v, v.feed.Feed, c.Layer, span, c.Key, func(layer lambda.Layer, one *latest.Version) error {
				return l.add(latestRow{v.feed.Name, layer, string(one.Key), string(one.Number), timestamp(one.Time), bytes.ToValidUTF8(one.Payload, []byte("\uFFFD"))})
			})
		})
		if err == nil && !kept {
			return errors.New("no feed keeps versions; that takes `latest: {key: FIELD, version: FIELD}`")
		}
		return err
	})
}
