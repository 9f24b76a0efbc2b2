package kafka_test

import (
	"context"
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/kafka"
	"github.com/plumbline/plumbline/pipelines"
)

// failure is a config that cannot work, and a pattern for what the user must be told.
type failure struct {
	config kafka.Config
	want   string
}

func testFailure(t *testing.T, f failure) {
	s := newSite(t, f.config)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	_, err := s.Stream(ctx, []pipelines.Feed{s.feed}, pipelines.StreamOptions{UntilCaughtUp: true})
	require.NoError(t, ctx.Err(), "it never gave up")
	require.ErrorContains(t, err, "kafka at "+f.config.Brokers[0])
	require.Regexp(t, f.want, err.Error())
	require.NotRegexp(t, "\n|"+hidden, err.Error())
}

// impostor listens, says its piece to each client, and then says no more.
func impostor(t *testing.T, piece string) string {
	listener, err := net.Listen("tcp", rig.Loopback(0))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				_, _ = io.WriteString(conn, piece)
				_, _ = io.Copy(io.Discard, conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

// deadPort returns the address of a port that refuses connections. One end of a connection holds it, so that no
// other test can come to listen there.
func deadPort(t *testing.T) string {
	conn, err := net.Dial("tcp", impostor(t, ""))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return conn.LocalAddr().String()
}

const httpReply = "HTTP/1.1 400 Bad Request\r\n\r\n"

func TestNoBroker(t *testing.T) {
	t.Parallel()
	at := func(broker string) kafka.Config { return kafka.Config{Brokers: []string{broker}} }
	together(t, map[string]failure{
		"dead port":  {at(deadPort(t)), "connection refused"},
		"silent":     {at(impostor(t, "")), "no answer came in time"},
		"web server": {at(impostor(t, httpReply)), "not a Kafka broker"},
		"ssh server": {at(impostor(t, "SSH-2.0-OpenSSH_9.2\r\n")), "not a Kafka broker"},
		"4 GB reply": {at(impostor(t, "\xff\xff\xff\xff")), "not a Kafka broker"},
		"no topic":   {at(fake(t, 1).ListenAddrs()[0]), `topic \w+ does not exist`},
	}, testFailure)
}

func TestDeadBrokersAmongTheConfigured(t *testing.T) {
	t.Parallel()
	live := fake(t, 1, kfake.SeedTopics(3, "orders")).ListenAddrs()[0]
	config := kafka.Config{Brokers: []string{deadPort(t), impostor(t, ""), impostor(t, httpReply), live, impostor(t, "")}}
	for range 20 { // each client picks anew
		client, err := kafka.Dial(config)
		require.NoError(t, err)
		log, err := client.Log(t.Context(), "orders")
		require.NoError(t, err)
		require.Len(t, log.Partitions, 3)
		require.NoError(t, client.Close())
	}
}

func TestSilenceDuringLogin(t *testing.T) {
	t.Parallel()
	cluster := fake(t, 1, kfake.SeedTopics(1, "orders"), kfake.EnableSASL(), kfake.Superuser("PLAIN", user, password))
	cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) { return nil, nil, true })
	s := newSite(t, kafka.Config{Brokers: cluster.ListenAddrs(), SASL: login(t, "plain", password)})
	s.await(func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := s.Kafka.Log(ctx, "orders")
		return err == nil
	})
}
