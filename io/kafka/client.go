// Package kafka reads and writes topics.
//
// kafka-go dials, authenticates and routes. Its own readers deliver aborted records and pass over offsets that
// retention took, so requests go through its transport as raw bytes, and franz-go's codecs parse the replies.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	// metadataTTL bounds how long the transport goes on routing by a list of brokers or leaders that has changed.
	metadataTTL = 2 * time.Second
	dialTimeout = 3 * time.Second
	// requestTimeout is the deadline of a socket, which has none otherwise.
	requestTimeout = 5 * time.Second
	fetchTimeout   = 30 * time.Second
)

// Client is a connection to a cluster. It is safe for concurrent use.
type Client struct {
	config       Config
	kafka        *kafkago.Client
	transport    *kafkago.Transport
	decompressor kgo.Decompressor
	versions     sync.Map // a broker's id, to the *kmsg.ApiVersionsResponse that it gave
}

// Dial returns a client, which connects when it is first used.
func Dial(config Config) (*Client, error) {
	secure, err := config.TLS.load()
	if err != nil {
		return nil, err
	}
	mechanism, err := config.SASL.load()
	if err != nil {
		return nil, err
	}
	decompressor, err := boundedDecompressor()
	transport := &kafkago.Transport{
		ClientID: clientID, TLS: secure, SASL: mechanism, DialTimeout: dialTimeout, MetadataTTL: metadataTTL,
	}
	return &Client{
		config: config, transport: transport, decompressor: decompressor,
		kafka: &kafkago.Client{Addr: kafkago.TCP(config.Brokers...), Transport: transport, Timeout: requestTimeout},
	}, err
}

// shared returns the client that a job's DoFns have in this process.
func shared(job worker.Job, config Config) (*Client, error) {
	return worker.Shared(job, "kafka", func() (*Client, error) { return Dial(config) })
}

// Close drops the client's connections.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

// retry runs op, and stops early at an error that waiting cannot mend.
func (c *Client) retry(ctx context.Context, p worker.Patience, op func() error) error {
	return p.Retry(ctx, func() error {
		err := op()
		if p == worker.Brief && refused(err) {
			return worker.Permanent(err)
		}
		return err
	})
}

func refused(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, ErrNoTopic) || errors.Is(err, kerr.TopicAuthorizationFailed) ||
		errors.Is(err, kafkago.SASLAuthenticationFailed) || errors.Is(err, kafkago.UnsupportedSASLMechanism)
}

// explain names the cluster in an error of the transport. A broker just hangs up on a client with the wrong security.
func (c *Client) explain(err error) error {
	hint := ""
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		hint = " (the broker hung up: it is stopping, or kafka.tls or kafka.sasl does not match its listener)"
	}
	return fmt.Errorf("kafka at %s: %w%s", strings.Join(c.config.Brokers, ","), err, hint)
}
