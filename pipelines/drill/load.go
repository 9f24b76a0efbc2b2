package drill

import (
	"context"
	"errors"
	"time"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/io/traffic"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// lookEvery is the time between looks at the store, and so the grain of every time that a drill reports.
const lookEvery = 25 * time.Millisecond

// sent is the load so far, and its right totals.
type sent struct {
	last           traffic.Options
	span           time.Duration
	records, cents int64
}

// next returns load that follows on what has been sent.
func (d *drill) next(rate int, span time.Duration, faults traffic.Faults) traffic.Options {
	last := d.sent.last
	d.sent.last = traffic.Options{
		Seed: last.Seed + 1, Records: max(1, int64(float64(rate)*span.Seconds())), Sources: 100, FirstSeq: last.FirstSeq + uint64(last.Records),
		Start: d.day.Start.Add(d.sent.span), Rate: float64(rate), Size: 256, Paced: true, Faults: faults,
	}
	d.sent.span += span
	return d.sent.last
}

// during runs watch while load is sent, and returns the load's answers once both are done.
func (d *drill) during(ctx context.Context, load traffic.Options, watch func() error) (answers traffic.Answers, err error) {
	failed := make(chan error)
	go func() {
		var err error
		answers, err = traffic.Send(ctx, d.Kafka, d.feed.Feed, d.Partitions, load)
		failed <- err
	}()
	missed := watch()
	if err := <-failed; err != nil {
		return answers, err
	}
	return answers, missed
}

// add is during for load that is new, and so adds to the right totals.
func (d *drill) add(ctx context.Context, load traffic.Options, watch func() error) (traffic.Answers, error) {
	answers, err := d.during(ctx, load, watch)
	d.sent.records, d.sent.cents = d.sent.records+answers.Accepted, d.sent.cents+answers.StreamCents
	return answers, err
}

// await returns how long it takes until the stream's commits show something.
func (d *drill) await(ctx context.Context, what string, shows func(lambda.State) bool) (time.Duration, error) {
	for started := time.Now(); time.Since(started) < d.Within; time.Sleep(lookEvery) {
		state, err := d.State(ctx, d.feed.Name)
		if err := errors.Join(err, d.job.crashed()); err != nil {
			return 0, err
		}
		if shows(state) {
			return time.Since(started), nil
		}
	}
	return 0, missf("%s did not happen within %s", what, d.Within)
}

// catchUp returns how long it takes until all that the topic holds now is committed.
func (d *drill) catchUp(ctx context.Context) (time.Duration, error) {
	log, err := d.Kafka.Log(ctx, d.feed.Topic)
	if err != nil {
		return 0, err
	}
	return d.await(ctx, "catching up", func(s lambda.State) bool { return s.Progress.Read() >= log.Written() })
}

// verify fails unless a layer's totals are the right ones for what has been sent.
func (d *drill) verify(ctx context.Context, layer lambda.Layer) error {
	var all totals.Total
	err := d.Store.View(ctx, d.feed.Name, func(view *store.Tx) error {
		return lambda.Serve(view, d.feed.Feed, layer, d.day.Window, lambda.Day, func(s lambda.Served) error {
			all.Merge(s.Groups.All())
			return nil
		})
	})
	got, right := all.Measure("revenue", feed.Sum).Result().OrZero(), decimal.New(d.sent.cents).Div(100)
	if err == nil && (all.Count != d.sent.records || !got.Equal(right)) {
		return missf("the %s layer has %d records worth %s, and the right answer is %d worth %s", layer, all.Count, got, d.sent.records, right)
	}
	return err
}

// settle is catchUp, and then a check of the stream's totals.
func (d *drill) settle(ctx context.Context) (time.Duration, error) {
	took, err := d.catchUp(ctx)
	if err != nil {
		return 0, err
	}
	return took, d.verify(ctx, lambda.Stream)
}
