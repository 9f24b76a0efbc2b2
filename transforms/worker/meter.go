package worker

import "sync/atomic"

type meter struct{ atomic.Int64 }

func (*meter) Close() error { return nil }

// Advance adds n to the work that the job has done in this process, and returns the sum. It feeds progress bars,
// for which a runner's metrics come too seldom.
func (job Job) Advance(n int64) int64 {
	m, _ := Shared(job, "meter", func() (*meter, error) { return new(meter), nil })
	return m.Add(n)
}
