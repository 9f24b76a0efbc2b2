package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/tally"
)

type formatsCmd struct {
	period
	Layer lambda.Layer `enum:"serving,stream,batch" default:"serving" help:"Whose counts: ${enum}."`
}

type formatRow struct {
	Feed string `json:"feed"`
	Name string `json:"format"`
	tally.Format
}

func (r formatRow) cells() []cell {
	return []cell{
		{"feed", r.Feed}, {"format", r.Name}, {"frames", count(r.Frames)}, {"failures", count(r.Failures)},
		{"unknown fields", joined(counted(r.Unknown))},
	}
}

func (c *formatsCmd) Run(ctx context.Context, a *app) error {
	return list(a, 0, "no payload has been read", func(l *listing[formatRow]) error {
		return a.read(ctx, func(v view) error {
			span, err := c.span(v.feed)
			if err != nil {
				return err
			}
			formats, err := lambda.Formats(v, c.Layer, span)
			names := slices.Sorted(maps.Keys(formats))
			for i := 0; i < len(names) && err == nil; i++ {
				err = l.add(formatRow{v.feed.Name, names[i], *formats[names[i]]})
			}
			return err
		})
	})
}
