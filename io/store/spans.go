package store

import (
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// putSpans widens the stored spans to hold the given ones.
func (t *Tx) putSpans(run lambda.RunID, topicID string, spans []topic.Span) error {
	var set topic.Spans // PostgreSQL lets no statement write a row twice
	for _, s := range spans {
		set.Add(s)
	}
	rows := make([][]any, len(set.List))
	for i, s := range set.List {
		rows[i] = list(run, s.Quarter, topicID, s.Partition, s.First, s.Last)
	}
	return t.insert("spans", rows, `ON CONFLICT (feed, run, quarter, topic_id, partition_no) DO UPDATE SET
		first_offset = CASE WHEN excluded.first_offset < spans.first_offset THEN excluded.first_offset ELSE spans.first_offset END,
		last_offset = CASE WHEN excluded.last_offset > spans.last_offset THEN excluded.last_offset ELSE spans.last_offset END`)
}

// Spans implements lambda.View.
func (t *Tx) Spans(run lambda.RunID, in feed.Window) (spans []lambda.Span, err error) {
	var s lambda.Span
	err = t.each(`SELECT quarter, topic_id, partition_no, first_offset, last_offset FROM spans
		WHERE feed = $1 AND run = $2 AND quarter >= $3 AND quarter < $4`,
		list(run, in.Start.Floor(topic.Quarter), in.End), list(&s.Quarter, &s.TopicID, &s.Partition, &s.First, &s.Last),
		func() error {
			spans = append(spans, s)
			return nil
		})
	return spans, err
}
