package campaign

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
)

// servers are reached over lines that can be cut. With only Go, there is only the broker's line.
type servers struct {
	brokerLine, storeLine *line
	kafka                 *rig.Kafka
	postgres              *rig.PostgresServer
	faults                []fault
}

func fakeServers(t *testing.T) servers {
	s := servers{brokerLine: newLine(t), faults: []fault{cutBroker}}
	rig.Fake(t, kfake.NumBrokers(1), kfake.BrokerConfigs(map[string]string{"log.retention.ms": "-1"}),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return s.brokerLine, nil }))
	return s
}

func realServers(t *testing.T) servers {
	s := servers{brokerLine: newLine(t), storeLine: newLine(t), faults: []fault{cutBroker, crashBroker}}
	var err error
	s.postgres, err = rig.StartPostgres(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.postgres.Close()) })
	t.Setenv(rig.PostgresEnv, s.postgres.URL())
	go s.storeLine.forward(s.postgres.Addr())

	s.kafka, err = rig.StartKafka(t.Context(), t.TempDir(), "advertised.listeners=PLAINTEXT://"+s.brokerLine.Addr().String())
	require.NoError(t, err)
	t.Cleanup(s.kafka.Kill)
	go s.brokerLine.forward(s.kafka.Addr())
	return s
}

// overLine returns the address at which jobs reach a store.
func (s *servers) overLine(store secret.Ref) string {
	if s.postgres == nil {
		return string(store)
	}
	return strings.Replace(string(store), s.postgres.Addr(), s.storeLine.Addr().String(), 1)
}

// storeKind is a kind of store, and what can befall it.
type storeKind struct {
	name   string
	create func(testing.TB) secret.Ref
	// slowFaults are left out with only Go.
	faults, slowFaults []fault
}

var (
	sqlite   = storeKind{"sqlite", rig.SQLite, []fault{fillStore}, []fault{lockStore}}
	postgres = storeKind{"postgres", rig.Postgres, []fault{cutStore}, []fault{crashStore, zombie}}
)

// line is a listener whose connections can be cut.
type line struct {
	net.Listener
	mu   sync.Mutex
	open []net.Conn
}

func newLine(t *testing.T) *line {
	listener, err := net.Listen("tcp", rig.Loopback(0))
	require.NoError(t, err)
	l := &line{Listener: listener}
	t.Cleanup(func() {
		_ = l.Close() // a fake broker closes it first
		l.cut()
	})
	return l
}

func (l *line) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open = append(l.open, conn)
	}
	return conn, err
}

// cut closes every connection, and returns how many were open.
func (l *line) cut() (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.open {
		if conn.Close() == nil {
			n++
		}
	}
	l.open = nil
	return n
}

// forward joins each connection to a server, until the line is closed.
func (l *line) forward(server string) {
	for near, err := l.Accept(); err == nil; near, err = l.Accept() {
		far, err := net.Dial("tcp", server)
		if err != nil {
			_ = near.Close() // as the server would have
			continue
		}
		go relay(near, far)
		go relay(far, near)
	}
}

// relay hangs up on one side when the other has, for whatever reason.
func relay(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}
