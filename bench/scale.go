package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
)

type scaleCmd struct {
	Inputs []string `default:"10k,3m,30m,3m-day,30m-day,sources,one-source,jumps,groups,faults" enum:"10k,3m,30m,3m-day,30m-day,sources,one-source,jumps,groups,faults" help:"Any of ${enum}."`
}

// inputs holds the flags of gen, and the feed's totals.
var inputs = map[string]struct{ load, totals string }{
	"10k":        {"--records=10000", byRegion},
	"3m":         {"--records=3000000", byRegion},
	"30m":        {"--records=30000000", byRegion},
	"3m-day":     {"--records=3000000 --rate=35", byRegion},
	"30m-day":    {"--records=30000000 --rate=350", byRegion},
	"sources":    {"--records=3000000 --sources=1000000", byRegion},
	"one-source": {"--records=3000000 --sources=1", byRegion},
	"jumps":      {"--records=3000000 --skip=1099511627775", byRegion},
	"groups":     {"--records=3000000", "group_by: [customer.id], measures: {revenue: {sum: amount}}"},
	"faults":     {"--records=3000000 --rate=50 --late=5% --corrupt=0.5% --conflicts=0.4% --dropped=1%", byRegion},
}

var steps = []string{"stream --until-caught-up", "backfill", "reconcile", "windows --by=day --limit=10", "gaps --limit=10"}

func (c *scaleCmd) Run(ctx context.Context, b *bench) error {
	table := newTable("input\tstream\tbackfill\treconcile\twindows --by day\tgaps")
	for _, name := range c.Inputs {
		cells, err := b.scale(ctx, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\n", name, cells)
	}
	return table.Flush()
}

func (b *bench) scale(ctx context.Context, name string) (cells string, err error) {
	p, err := b.newProject(ctx, name, inputs[name].totals, "")
	if err != nil {
		return "", err
	}
	answers, err := p.fill(ctx, inputs[name].load)
	if err != nil {
		return "", err
	}
	var outcomes []outcome
	for _, step := range steps {
		if err := b.warm(name); err != nil {
			return "", err
		}
		o, err := measure(p.command(ctx, "%s", step)) // reconcile fails unless every difference has a cause
		if err != nil {
			return "", err
		}
		log.Printf("%s, %s: %.2f s, %.0f MB", name, step, o.took.Seconds(), o.peakMB)
		outcomes, cells = append(outcomes, o), cells+fmt.Sprintf("%.1f s, %.0f MB\t", o.took.Seconds(), o.peakMB)
	}
	wrong := cmp.Or(check("stream", outcomes[0].Accepted, answers.Accepted), check("backfill", outcomes[1].Accepted, answers.BatchCount))
	return cells, errors.Join(wrong, p.Kafka.Delete(ctx, p.topic), p.remove())
}
