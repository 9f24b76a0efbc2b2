package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/feed"
)

type checkCmd struct {
	Limit positive `default:"50" placeholder:"N" help:"How many messages of each feed to sample (default: ${default})."`
}

// checkRow has null for whatever could not be read, or does not apply.
type checkRow struct {
	Feed      string `json:"feed"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset,string"`
	Index     int32  `json:"index"`
	Verdict   string `json:"verdict"`
	// Reason and Detail are those of a dead letter.
	Reason *block.Reason `json:"reason"`
	Detail *string       `json:"detail"`
	Format *string       `json:"format"`
	who
	Time     *timestamp         `json:"time"`
	Group    map[string]*string `json:"group"`
	Measures byMeasure          `json:"measures"`
	Payload  json.RawMessage    `json:"payload"`

	definition *feed.Definition
}

func checkRowOf(f *pipelines.Feed, s decode.Seen) checkRow {
	r := checkRow{Feed: f.Name, Partition: s.Partition, Offset: s.Offset, Index: s.Index, Verdict: string(s.Reason), definition: &f.Definition}
	if s.Reason == "" {
		r.Verdict = "accepted"
	} else if slices.Contains(block.DeadLetterReasons, s.Reason) {
		r.Verdict, r.Reason, r.Detail = "dead_letter", &s.Reason, &s.Detail
	}
	if s.Format != "" {
		r.Format = &s.Format
	}
	r.who = identities{kind: f.Identity()}.of(s.Identity)
	if s.Time != 0 {
		r.Time = new(timestamp(s.Time))
	}
	if json.Unmarshal([]byte(s.Group), &r.Group) == nil {
		r.Measures = byMeasure{}
		for i, m := range f.Measures {
			r.Measures[m.Name] = s.Values[i]
		}
	}
	if json.Valid(s.JSON) && utf8.Valid(s.JSON) {
		r.Payload = s.JSON
	}
	return r
}

func orAbsent[T any](v *T) string {
	if v == nil {
		return absent
	}
	return fmt.Sprintf("%.60s", fmt.Sprint(*v))
}

func (r checkRow) cells() []cell {
	cells := []cell{{"feed", r.Feed}, {"position", position(r.Partition, r.Offset)}, {"format", orAbsent(r.Format)}}
	if r.Index > 0 {
		cells[1].text += "+" + strconv.Itoa(int(r.Index))
	}
	cells = append(append(cells, r.who.cells()...), cell{"time", orAbsent(r.Time)})
	for _, name := range r.definition.GroupBy {
		cells = append(cells, cell{name, orAbsent(r.Group[name])})
	}
	for _, m := range r.definition.Measures {
		cells = append(cells, cell{m.Name, amount(r.Measures[m.Name])})
	}
	if r.Reason != nil {
		return append(cells, cell{"verdict", fmt.Sprintf("dead letter, %s: %s", *r.Reason, *r.Detail)})
	}
	return append(cells, cell{"verdict", r.Verdict})
}

func (c *checkCmd) Run(ctx context.Context, a *app) error {
	config, feeds, err := a.load()
	if err != nil {
		return err
	}
	var reviews []*pipelines.Review
	err = list(a, 0, "the sample has only tombstones", func(l *listing[checkRow]) error {
		for _, f := range feeds {
			sample, err := sampleOf(ctx, config.Kafka, f.Topic, int(c.Limit))
			if err != nil {
				return err
			}
			review, shown := pipelines.NewReview(f), 0
			review.Counts, err = pipelines.Check(ctx, f.Feed, sample, func(s decode.Seen) error {
				if review.See(s); shown == int(c.Limit) { // a message may hold many frames
					return nil
				}
				shown++
				return l.add(checkRowOf(&f, s))
			})
			if reviews = append(reviews, review); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, review := range reviews {
		err = cmp.Or(err, summarize(a, review))
	}
	return err
}

// summarize leaves standard output to the rows, unless they are text.
func summarize(a *app, r *pipelines.Review) error {
	c := r.Counts
	summary := fmt.Sprintf("%s: %s sampled: %s accepted, %s, %s late, %s filtered, %s", r.Feed.Name, plural(c.Frames(), "frame"),
		count(c.Accepted), plural(c.Duplicates, "duplicate"), count(c.Late), count(c.Filtered), plural(c.DeadLetters, "dead letter"))
	if a.Format == formatText {
		a.printf("\n%s\n", summary)
	}
	if err := a.out.Flush(); err != nil {
		return err
	}
	if a.Format != formatText {
		step("%s", summary)
	}
	warnings, faults := r.Findings()
	for _, text := range slices.Concat(warnings, faults) {
		step("warning: %s: %s", r.Feed.Name, printable(text))
	}
	if len(faults) > 0 {
		return errNotRight
	}
	return nil
}

func sampleOf(ctx context.Context, config kafka.Config, topic string, limit int) (*kafka.Sample, error) {
	client, err := kafka.Dial(config)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.Sample(ctx, topic, limit)
}
