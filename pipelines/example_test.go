package pipelines_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/totals"
)

func init() {
	register.Function1x0(alertOnLate)
	register.Function1x0(alertOnRefunds)
}

func alertOnLate(record *block.Aside) { fmt.Println("late: source", record.Source, "seq", record.Seq) }

// alertOnRefunds suits a batch, where a window has one pane. In a stream each pane replaces the one before.
func alertOnRefunds(pane *totals.Pane) {
	for _, group := range pane.Totals.Groups() {
		if revenue := pane.Totals[group].Measure("revenue", feed.Sum).Result(); revenue.Float() < 0 {
			fmt.Println("refunds exceed sales:", pane.Window.Start, group, revenue)
		}
	}
}

// A program adds Go transforms of its own to the streaming job and to a backfill.
func Example() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	broker := must(kafka.StartBroker(dir, 0))
	defer broker.Close()

	config := must(pipelines.Parse([]byte(`
kafka: {brokers: [`+broker.Addr()+`]}
feeds:
  orders: {group_by: [region], measures: {revenue: {sum: amount}}}`), dir))
	project := must(pipelines.Open(ctx, config))
	defer project.Close()

	var messages []kafka.Message
	const ten, eleven = 1772359200000, 1772362800000 // o'clock, on 2026-03-01
	for _, f := range []frame.Frame{
		{Source: 1, Seq: 1, Time: ten, Payload: []byte(`{"region": "north", "amount": 12.5}`)},
		{Source: 1, Seq: 3, Time: eleven, Payload: []byte(`{"region": "south", "amount": 4}`)},
		{Source: 1, Seq: 2, Time: ten, Payload: []byte(`{"region": "north", "amount": -20}`)},
	} {
		messages = append(messages, kafka.Message{Value: f.Append(nil)})
	}
	must(project.Kafka.Ensure(ctx, "orders", 1))
	if err := project.Kafka.Write(ctx, "orders", messages); err != nil {
		log.Panic(err)
	}

	must(project.Stream(ctx, config.Feeds, pipelines.StreamOptions{
		UntilCaughtUp: true,
		Extend:        func(s beam.Scope, r pipelines.Results) { beam.ParDo0(s, alertOnLate, r.Late) },
	}))
	orders := config.Feeds[0]
	must(project.Backfill(ctx, orders, []feed.Day{must(orders.Day("2026-03-01"))}, pipelines.BackfillOptions{
		Extend: func(s beam.Scope, r pipelines.Results) { beam.ParDo0(s, alertOnRefunds, r.Panes) },
	}))
	// Output:
	// late: source 1 seq 2
	// refunds exceed sales: 2026-03-01T10:00:00Z {"region":"north"} -7.5
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
