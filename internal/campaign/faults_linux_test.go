package campaign

import (
	"encoding/json"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/plumbline/plumbline/lambda"
)

// fault starts jobs, does them harm, and leaves none running. Its strike is given its name, for the tally.
type fault struct {
	name   string
	strike func(r *round, name string)
}

// The moments of a kill take turns, so that a short campaign has each.
var killStream = fault{"kill -9 of stream", func(r *round, name string) {
	var j *job
	switch r.tally[name] % 4 {
	case 0, 2: // in the first commits
		j = r.working()
		r.dawdle(20 * time.Millisecond)
	case 1: // as windows close
		closed := r.state().Progress.Closed
		j = r.stream()
		r.while(j, "a window's closing", func() bool { return r.state().Progress.Closed > closed })
		r.dawdle(100 * time.Millisecond)
	case 3: // anywhere, its start too
		j = r.stream()
		r.dawdle(600 * time.Millisecond)
	}
	require.True(r, j.kill(), "the job ended by itself:\n%s", &j.stderr)
	if state := r.state(); j.hasCommitted(state) && state.Progress.Lag() > 0 {
		r.tally[name+inBacklog]++
	}
}}

var killBackfill = fault{"kill -9 of backfill", func(r *round, name string) {
	beside := r.stream()
	before, _ := r.newestRun()
	for most := 400 * time.Millisecond; ; most = most/2 + 1 { // until one is hit before it ends
		var j *job
		switch r.tally[name] % 3 {
		case 0: // in its first run
			j = r.recomputing()
			r.dawdle(most / 20)
		case 1: // in any run
			j = r.recomputing()
			r.dawdle(most)
		case 2: // anywhere, its scan too
			j = r.onDays("backfill", "--force")
			r.dawdle(most)
		}
		if j.kill() {
			break
		}
		r.exits(j, 0)
	}
	if id, running := r.newestRun(); running && id > before {
		r.tally[name+inRun]++
	}
	r.stops(beside)
}}

var terminate = fault{"SIGTERM of stream in a backlog", func(r *round, _ string) {
	j := r.working()
	r.dawdle(50 * time.Millisecond)
	r.stops(j)
}}

// stops ends a stream job in good order. What it says it has read must be what it has committed.
func (r *round) stops(j *job) {
	r.while(j, "its first commit", func() bool { return j.hasCommitted(r.state()) })
	require.NoError(r, j.Cmd.Process.Signal(syscall.SIGTERM))
	r.exits(j, 0)
	var said struct{ Frames int64 }
	require.NoError(r, json.Unmarshal([]byte(j.stdout.String()), &said))
	require.Equal(r, r.state().Counts.Frames(), said.Frames)
}

var twoStreams = fault{"two stream jobs at once", func(r *round, _ string) {
	loser := r.working()
	winner := r.stream()
	r.exits(loser, 2)
	require.Contains(r, loser.stderr.String(), lambda.ErrFenced.Error())
	r.catchesUp(winner)
	r.stops(winner)
}}

// A job that wakes after another has taken over may be in the middle of a commit. On SQLite it would hold the
// file's lock for as long as it slept.
var zombie = fault{"a frozen stream job wakes beside its successor", func(r *round, _ string) {
	frozen := r.working()
	r.dawdle(50 * time.Millisecond)
	require.NoError(r, frozen.Cmd.Process.Signal(syscall.SIGSTOP))
	successor := r.working()
	require.NoError(r, frozen.Cmd.Process.Signal(syscall.SIGCONT))
	r.exits(frozen, 2)
	require.Contains(r, frozen.stderr.String(), lambda.ErrFenced.Error())
	r.catchesUp(successor)
	r.stops(successor)
}}

var twoBackfills = fault{"two backfills at once", func(r *round, _ string) {
	first := r.onDays("backfill", "--force")
	r.dawdle(100 * time.Millisecond)
	second := r.onDays("backfill", "--force")
	r.exits(first, 0)
	r.exits(second, 0)
}}

// outage strikes a stream job and a backfill that are both at work. Both must go on by themselves.
func outage(name string, during func(r *round, stream *job)) fault {
	return fault{name, func(r *round, _ string) {
		stream := r.working()
		backfill := r.recomputing()
		during(r, stream)
		over := time.Now()
		r.catchesUp(stream)
		r.Logf("caught up %s after the outage", time.Since(over).Round(time.Millisecond))
		r.exits(backfill, 0)
		r.stops(stream)
	}}
}

// notices waits for a job to say that it is held up.
func (r *round) notices(j *job) {
	r.while(j, "a word of the outage", func() bool { return strings.Contains(j.stderr.String(), "waiting: ") })
}

func cuts(server string, of func(*servers) *line) fault {
	return outage("storms of cuts to the "+server, func(r *round, _ *job) {
		for range 40 {
			r.tally["connections cut to the "+server] += of(&r.servers).cut()
			r.dawdle(80 * time.Millisecond)
		}
	})
}

var (
	cutBroker = cuts("broker", func(s *servers) *line { return s.brokerLine })
	cutStore  = cuts("store", func(s *servers) *line { return s.storeLine })
)

var crashBroker = outage("kill -9 and restart of the broker", func(r *round, stream *job) {
	r.servers.kafka.Kill()
	r.notices(stream)
	require.NoError(r, r.servers.kafka.Start(r.Context()))
})

var crashStore = outage("crash and restart of PostgreSQL", func(r *round, stream *job) {
	r.servers.postgres.Kill()
	r.notices(stream)
	require.NoError(r, r.servers.postgres.Start(r.Context()))
	r.await("an answer from the store", func() bool { return r.look() == nil })
})

var lockStore = outage("SQLite locked", func(r *round, stream *job) {
	tx, err := r.db.Begin()
	require.NoError(r, err)
	r.await("the lock", func() bool {
		_, err := tx.Exec(`UPDATE feeds SET attempt = attempt`)
		return err == nil
	})
	r.notices(stream)
	require.NoError(r, tx.Rollback())
})

// A limit on the size of files fails a write part way, as a full disk does.
var fillStore = outage("SQLite full", func(r *round, stream *job) {
	var lifted unix.Rlimit
	pid := stream.Cmd.Process.Pid
	require.NoError(r, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &lifted))
	require.NoError(r, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: r.random.Uint64N(100_000), Max: lifted.Max}, nil))
	r.notices(stream)
	require.NoError(r, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &lifted, nil))
})
