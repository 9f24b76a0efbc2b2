package pipelines

import (
	"errors"
	"strings"
)

// errStumbled occurs when Prism fails a job through a race of its own. If its goroutine gets no CPU for 100 ms just
// after a GroupByKey, it asks a nil worker for progress (stage.Execute, in Beam 2.79). To start again is always safe.
var errStumbled = errors.New("the runner failed on a machine that is short of CPU; run the command again")

// maxStumbles is how often bounded work is started again.
const maxStumbles = 3

// stumbled reports whether a runner's error is that race.
func stumbled(err error) bool {
	return err != nil && strings.Contains(err.Error(), "panic in stage.Execute") && strings.Contains(err.Error(), "worker.(*B).Progress(")
}

// despiteStumbles runs bounded work, and again if it stumbles.
func despiteStumbles(work func() error) error {
	err := work()
	for tries := 0; tries < maxStumbles && errors.Is(err, errStumbled); tries++ {
		err = work()
	}
	return err
}
