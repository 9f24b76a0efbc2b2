package pipelines_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/internal/oracle"
	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
	"github.com/plumbline/plumbline/lambda"
)

// liar stands before PostgreSQL. Of every two transactions, it hangs up on one instead of saying that it committed.
type liar struct {
	server  string
	lying   atomic.Bool
	commits atomic.Int64
}

func (l *liar) serve(listener net.Listener) {
	for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
		go l.relay(client)
	}
}

func (l *liar) relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", l.server)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client) // until either side hangs up
	}()
	for reply := make([]byte, 64<<10); ; {
		n, err := server.Read(reply)
		if err != nil || l.lying.Load() && bytes.Contains(reply[:n], []byte("COMMIT\x00")) && l.commits.Add(1)%2 == 1 {
			return
		}
		_, _ = client.Write(reply[:n]) // the copy sees a client that has gone
	}
}

func TestStoreThatCommitsAndReportsAFailureGetsNoRowTwice(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(string(rig.Postgres(t)))
	require.NoError(t, err)
	listener, err := net.Listen("tcp", rig.Loopback(0))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	l := &liar{server: address.Host}
	go l.serve(listener)
	address.Host = listener.Addr().String()

	s := sceneOn(t, rig.Brokers(t), secret.Ref(address.String()), 1, "")
	s.send(sale(1, "10:00:00", "1"), sale(1, "10:00:00", "2"), sale(3, "11:00:00", "4"), sale(2, "10:00:01", "8"), event{raw: []byte("junk")})
	l.lying.Store(true)
	s.catchUp()
	s.publish(day1)
	s.reconcile(day1)
	l.lying.Store(false)
	assert.Greater(t, l.commits.Load(), int64(10))
	s.assertVerdict(s.report(day1), lambda.Explained, causes{lambda.Late: 1})
	oracle.Check(t, s.Project, s.feed, s.days(day1), s.messages())
}
