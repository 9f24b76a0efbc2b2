// Package worker holds what the DoFns of a job share within one process, such as connections and the ledger's
// working set. A runner may make and drop DoFn instances at will, and Prism never tears a source down.
package worker

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
)

// Job names one run of a pipeline.
type Job string

// NewJob returns a name that no other job has.
func NewJob() Job { return Job(rand.Text()) }

var (
	mu   sync.Mutex
	jobs = map[Job]map[string]io.Closer{}
)

// Shared returns the value that the job has under key in this process, and opens it on first use.
func Shared[T io.Closer](job Job, key string, open func() (T, error)) (T, error) {
	mu.Lock()
	defer mu.Unlock()
	if value, ok := jobs[job][key].(T); ok {
		return value, nil
	}
	value, err := open()
	if err != nil {
		return value, Fail(err)
	}
	if jobs[job] == nil {
		jobs[job] = map[string]io.Closer{}
	}
	jobs[job][key] = value
	return value, nil
}

// Release closes everything that the job shares in this process.
func (job Job) Release() (err error) {
	mu.Lock()
	shared := jobs[job]
	delete(jobs, job)
	mu.Unlock()
	for _, value := range shared {
		err = errors.Join(err, value.Close())
	}
	return err
}

var marked = regexp.MustCompile(`(?s)⟦(.*?)⟧`)

// Fail marks an error that a DoFn returns, since it comes back from a runner as text inside a dump of the plan.
// It returns nil for nil.
func Fail(err error) error {
	if err == nil || marked.MatchString(err.Error()) {
		return err
	}
	return fmt.Errorf("⟦%w⟧", err)
}

// Cause finds the error that Fail marked in a runner's error. Without one it returns err.
func Cause(err error) error {
	if err != nil {
		if match := marked.FindStringSubmatch(err.Error()); match != nil {
			return errors.New(match[1])
		}
	}
	return err
}
