package campaign

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/rig"
)

// job is a plumbline command that has been started.
type job struct {
	*rig.Process
	stdout, stderr transcript
	// attempt is the least that a stream job's can be.
	attempt int64
}

// transcript is output that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func (r *round) start(args ...string) *job {
	cmd, j := exec.Command(r.binary, append(args, "--format=json")...), new(job)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, &j.stdout, &j.stderr
	cmd.Env = append(os.Environ(), "TMPDIR="+r.temp)
	var err error
	j.Process, err = rig.Start(cmd)
	require.NoError(r, err)
	r.Cleanup(func() {
		if r.Failed() && !j.hasEnded() {
			j.End(syscall.SIGQUIT)
			r.Logf("%v was still running:\n%s", args, &j.stderr)
		}
		j.End(os.Kill)
	})
	return j
}

// stream starts the streaming job on a backlog, with any number of shards.
func (r *round) stream(args ...string) *job {
	r.load.write(r.Context(), burstSize)
	attempt := r.state().Attempt + 1
	j := r.start(slices.Concat([]string{"stream", "--shards", strconv.Itoa(1 + r.random.IntN(5))}, args)...)
	j.attempt = attempt
	return j
}

// onDays starts a command on every day that has had traffic.
func (r *round) onDays(args ...string) *job {
	days := r.days()
	return r.start(append(args, "--from", days[0].Date, "--to", days[len(days)-1].Date)...)
}

func (j *job) hasEnded() bool {
	select {
	case <-j.Ended:
		return true
	default:
		return false
	}
}

// kill reports whether the job was still there to be killed.
func (j *job) kill() bool {
	j.End(os.Kill)
	status, _ := j.ProcessState.Sys().(syscall.WaitStatus)
	return status.Signal() == syscall.SIGKILL
}

// exits waits for a job to end with a code.
func (r *round) exits(j *job, code int) {
	r.Helper()
	r.await("the end of "+j.String(), j.hasEnded)
	require.Equal(r, code, j.ProcessState.ExitCode(), "%s\n%.4000s\n%s", j, &j.stdout, &j.stderr)
}

// while waits for something that a job must live to see.
func (r *round) while(j *job, what string, done func() bool) {
	r.Helper()
	r.await(what, func() bool {
		require.False(r, j.hasEnded(), "%s ended before %s:\n%s", j, what, &j.stderr)
		return done()
	})
}
