package pipelines

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/io/input"
	"github.com/plumbline/plumbline/io/spill"
	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Files is the files that a backfill reads in place of the topic.
type Files struct {
	Globs []string
	input.Columns
}

// BackfillFiles recomputes and publishes days from files, and needs no broker. No days means all that the files hold.
// It checks every row first, so a bad file stops it before anything is published.
func (p *Project) BackfillFiles(ctx context.Context, f Feed, in Files, days []feed.Day, o BackfillOptions) (results []DayResult, err error) {
	b, now := p.newBackfill(f, o), feed.Now()
	survey, err := b.survey(ctx, in, now)
	if err != nil {
		return nil, err
	}
	err = p.Store.View(ctx, f.Name, func(view *store.Tx) error {
		results, err = planFiles(survey.Days, days, func(day feed.Day) (string, error) {
			return b.objection(view, day, survey.Messages[day.Date], now)
		})
		return err
	})
	if err != nil || o.DryRun {
		return results, err
	}
	set, err := survey.Set(ctx, p.Store)
	if err != nil {
		return nil, err
	}
	dir, remove, err := spill.Temp()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, remove()) }()
	return b.recompute(ctx, dir, inputFiles{set}, results)
}

func (b *backfill) survey(ctx context.Context, in Files, now feed.Time) (*input.Survey, error) {
	survey, err := input.NewSurvey(b.feed, in.Columns, now)
	if err != nil {
		return nil, err
	}
	paths, err := input.Glob(in.Globs)
	for i := 0; i < len(paths) && err == nil; i++ {
		b.Progress("checking files", int64(i), int64(len(paths)))
		err = survey.Add(ctx, paths[i])
	}
	if err == nil {
		b.Progress("checking files", int64(len(paths)), int64(len(paths)))
	}
	return survey, err
}

// objection says why a day of which files hold so many rows cannot be published, or is empty. A stray row in another
// day's file must not take the place of all that is served.
func (b *backfill) objection(view lambda.View, day feed.Day, rows int64, now feed.Time) (string, error) {
	if day.End > now {
		return fmt.Sprintf("the day does not end until %s", day.End), nil
	}
	var served int64
	err := lambda.Serve(view, b.feed, lambda.Serving, day.Window, "", func(s lambda.Served) error {
		served += s.Groups.All().Count
		return nil
	})
	if rows < served && !b.Force {
		return fmt.Sprintf("it has %d records, and the files hold only %d; --force replaces it all the same", served, rows), err
	}
	return "", err
}

// planFiles decides about the days that were asked for, or else those that the files hold.
func planFiles(held, asked []feed.Day, objection func(feed.Day) (string, error)) (results []DayResult, err error) {
	days := asked
	switch {
	case len(held) == 0:
		return nil, errors.New("the files hold no rows")
	case len(asked) == 0 && len(held) > MaxDays:
		return nil, fmt.Errorf("the files hold over %d days; take them in parts, with --from and --to", MaxDays)
	case len(asked) == 0:
		days = held
	case !slices.ContainsFunc(asked, func(day feed.Day) bool { return slices.Contains(held, day) }):
		return nil, fmt.Errorf("the files hold nothing of those days; their first is %s, and their last %s", held[0].Date, held[len(held)-1].Date)
	}
	for _, day := range days {
		r := DayResult{Day: day, Outcome: Planned}
		if !slices.Contains(held, day) {
			r.Outcome, r.Note = Skipped, "the files hold nothing of it"
		} else if r.Note, err = objection(day); err != nil {
			return nil, err
		} else if r.Note != "" {
			// Files that reach into another day are no fault, unless that day is what was wanted.
			if r.Outcome = Skipped; len(asked) > 0 || len(held) == 1 {
				r.Outcome = Failed
			}
		}
		results = append(results, r)
	}
	return results, nil
}
