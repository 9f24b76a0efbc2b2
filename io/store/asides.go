package store

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

func (t *Tx) putAsides(run lambda.RunID, asides []block.Aside) error {
	rows := make([][]any, len(asides))
	for i, a := range asides {
		rows[i] = list(run, a.At, a.Partition, a.Offset, a.Index, a.Reason, clean(a.Detail), a.Arrived,
			a.Source, a.Epoch, strconv.FormatUint(a.Seq, 10), a.Time, blob(a.Frame), a.Key, []byte(a.Headers))
	}
	return t.insert("asides", rows, "ON CONFLICT DO NOTHING")
}

// Asides implements lambda.View.
func (t *Tx) Asides(f lambda.AsideFilter, yield func(block.Aside) error) error {
	args := list(f.Run, f.In.Start, f.In.End)
	arg := func(value any) string {
		args = append(args, value)
		return "$" + strconv.Itoa(len(args)+1)
	}
	where, order := "belongs >= $3 AND belongs < $4", "belongs, partition_no, offset_no, index_no"
	if f.Claimed != (feed.Window{}) { // the "+ 0" makes the planner take the small index of claims
		where = fmt.Sprintf("belongs + 0 >= $3 AND belongs + 0 < $4 AND event_time <> belongs AND event_time >= %s AND event_time < %s",
			arg(f.Claimed.Start), arg(f.Claimed.End))
		order = "event_time"
	}
	if len(f.Reasons) > 0 {
		var reasons []string
		for _, reason := range f.Reasons {
			reasons = append(reasons, arg(reason))
		}
		where += " AND reason IN (" + strings.Join(reasons, ", ") + ")"
	}
	if f.Source != "" {
		where += " AND source = " + arg(clean(f.Source))
	}
	frame := "frame, message_key, headers"
	if f.Bare {
		frame = "NULL, NULL, NULL"
	}
	var a block.Aside
	return t.each(`SELECT belongs, partition_no, offset_no, index_no, reason, detail, arrived, source, epoch, seq, event_time, `+frame+`
		FROM asides WHERE feed = $1 AND run = $2 AND `+where+` ORDER BY `+order, args,
		list(&a.At, &a.Partition, &a.Offset, &a.Index, &a.Reason, &a.Detail, &a.Arrived, &a.Source, &a.Epoch, &a.Seq, &a.Time,
			&a.Frame, &a.Key, (*[]byte)(&a.Headers)),
		func() error { return yield(a) })
}

// Reasons implements lambda.View.
func (t *Tx) Reasons(run lambda.RunID, in feed.Window) (map[block.Reason]int64, error) {
	counts := map[block.Reason]int64{}
	var reason block.Reason
	var n int64
	return counts, t.each(`SELECT reason, count(*) FROM asides WHERE feed = $1 AND run = $2 AND belongs >= $3 AND belongs < $4 GROUP BY reason`,
		list(run, in.Start, in.End), list(&reason, &n), func() error {
			counts[reason] = n
			return nil
		})
}
