package cli

import (
	"context"
	"slices"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
)

type lateCmd struct{ filter }

// kept is where a frame that was set aside came from, and its bytes.
type kept struct {
	Partition int32     `json:"partition"`
	Offset    int64     `json:"offset,string"`
	Index     int32     `json:"index"`
	Arrived   timestamp `json:"arrived"`
	Frame     []byte    `json:"frame"`
	Key       []byte    `json:"key"`
}

func keptOf(a *block.Aside) kept {
	return kept{a.Partition, a.Offset, a.Index, timestamp(a.Arrived), append([]byte{}, a.Frame...), a.Key}
}

func (k kept) cells() []cell {
	return []cell{{"arrived", k.Arrived.String()}, {"position", position(k.Partition, k.Offset)}}
}

type lateRow struct {
	Feed string `json:"feed"`
	who
	Time timestamp `json:"time"`
	kept
}

func (r lateRow) cells() []cell {
	return slices.Concat([]cell{{"feed", r.Feed}}, r.who.cells(), []cell{{"time", r.Time.String()}}, r.kept.cells())
}

func (c *lateCmd) Run(ctx context.Context, a *app) error {
	return list(a, c.Limit, "no late records", func(l *listing[lateRow]) error {
		return a.read(ctx, func(v view) error {
			span, err := c.streamSpan(v)
			if err != nil {
				return err
			}
			late := lambda.AsideFilter{In: span, Reasons: []block.Reason{block.Late}, Source: v.names.Source(c.Source), Bare: a.Format == formatText}
			return v.Asides(late, func(a block.Aside) error {
				return l.add(lateRow{v.feed.Name, v.identities().of(a.Identity), timestamp(a.Time), keptOf(&a)})
			})
		})
	})
}
