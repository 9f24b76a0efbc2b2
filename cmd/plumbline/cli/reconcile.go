package cli

import (
	"context"

	"github.com/plumbline/plumbline/pipelines"
)

type reconcileCmd struct{ dates }

func (c *reconcileCmd) Run(ctx context.Context, a *app) error {
	err := a.open(ctx, func(p *pipelines.Project, feeds []pipelines.Feed) error {
		for _, f := range feeds {
			days, err := c.days(f)
			if err == nil {
				err = p.Reconcile(ctx, f, days)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return (&reportCmd{c.dates}).Run(ctx, a)
}
