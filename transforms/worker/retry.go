package worker

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Log takes what a job has to tell the person who runs it. Beam's own logs go to the default slog logger.
var Log = log.New(os.Stderr, "", 0)

// Patience is how long a server may be out of reach before work on it fails.
type Patience time.Duration

const (
	// Endless waits out any outage, as the streaming job does.
	Endless Patience = 0
	// Brief is for a command that a person waits on.
	Brief = Patience(8 * time.Second)
	// Long rides out a restart or a leader election in the middle of a bounded job.
	Long = Patience(2 * time.Minute)
)

// Permanent marks an error that no retry can mend.
func Permanent(err error) error { return backoff.Permanent(err) }

// Retry runs op until it succeeds, fails for good, or has outlasted p. Unless p is Brief, it says when an outage
// starts and ends.
func (p Patience) Retry(ctx context.Context, op func() error) error {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 20*time.Millisecond, time.Second
	var outage Outage
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, op() },
		backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(time.Duration(p)),
		backoff.WithNotify(func(err error, _ time.Duration) {
			if p != Brief {
				outage.Note(err)
			}
		}))
	if err == nil {
		outage.Note(nil)
	}
	return err
}

// Outage tells of a run of failures without repeating itself.
type Outage struct{ since, told time.Time }

// Note takes the result of each try. Failures that end within a second go untold.
func (o *Outage) Note(err error) {
	switch {
	case err == nil:
		if !o.told.IsZero() {
			Log.Printf("going on after %s", time.Since(o.since).Round(time.Second))
		}
		*o = Outage{}
	case o.since.IsZero():
		o.since = time.Now()
	case time.Since(o.since) > time.Second && time.Since(o.told) > time.Minute:
		o.told = time.Now()
		Log.Printf("waiting: %v", err)
	}
}
