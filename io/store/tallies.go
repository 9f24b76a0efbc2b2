package store

import (
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
)

// addTallies adds to what is stored, so its transaction must take effect only once.
func (t *Tx) addTallies(run lambda.RunID, tallies tally.Tallies) error {
	var formats, filtered [][]any
	for start, one := range tallies {
		for name, f := range one.Formats {
			formats = append(formats, list(run, start, clean(name), "", f.Frames, f.Failures))
			for field, n := range f.Unknown {
				formats = append(formats, list(run, start, clean(name), field, n, 0))
			}
		}
		if len(one.Seqs) > 0 {
			filtered = append(filtered, list(run, start, blob(one.Seqs)))
		}
	}
	if err := t.insert("filtered", filtered, ""); err != nil {
		return err
	}
	return t.insert("formats", formats, `ON CONFLICT (feed, run, window_start, format, field) DO UPDATE
		SET frames = formats.frames + excluded.frames, failures = formats.failures + excluded.failures`)
}

// Formats implements lambda.View.
func (t *Tx) Formats(run lambda.RunID, in feed.Window) (tally.Formats, error) {
	formats := tally.Formats{}
	var name, field string
	var frames, failures int64
	return formats, t.each(`SELECT format, field, sum(frames), sum(failures) FROM formats
		WHERE feed = $1 AND run = $2 AND window_start >= $3 AND window_start < $4 GROUP BY format, field ORDER BY 3 DESC, field`,
		list(run, in.Start, in.End), list(&name, &field, &frames, &failures), func() error {
			if f := formats.Of(name); field == "" {
				f.Frames, f.Failures = frames, failures
			} else {
				f.AddUnknown(field, frames)
			}
			return nil
		})
}

// Filtered implements lambda.View.
func (t *Tx) Filtered(run lambda.RunID, in feed.Window, yield func(feed.Time, coverage.Packed) error) error {
	return t.ranges("filtered", run, in, yield)
}
