// Package kafka reads and writes topics.
//
// kafka-go keeps the connections, authenticates and routes. Its own readers deliver aborted records and pass over
// offsets that retention took, and its writer goes on past a batch that was refused. So requests go through its
// transport as raw bytes, in franz-go's codecs.
package kafka

import (
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/plumbline/plumbline/transforms/worker"
)

const (
	// metadataTTL bounds how long the transport goes on routing by a list of brokers that has changed.
	metadataTTL = 2 * time.Second
	dialTimeout = 3 * time.Second
	// requestTimeout is the deadline of a socket, which has none otherwise.
	requestTimeout = 5 * time.Second
	// dataTimeout is that of a fetch or a write.
	dataTimeout = 30 * time.Second
)

// Client is a connection to a cluster. It is safe for concurrent use.
type Client struct {
	config       Config
	kafka        *kafkago.Client
	dialer       *dialer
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
	dialer := &dialer{brokers: config.Brokers, secure: secure}
	transport := &kafkago.Transport{
		ClientID: clientID, Dial: dialer.dial, DialTimeout: dialTimeout, SASL: mechanism,
		MetadataTTL: metadataTTL, MetadataTopics: []string{}, // nil would ask for every topic of the cluster
	}
	return &Client{
		config: config, dialer: dialer, transport: transport, decompressor: decompressor,
		kafka: &kafkago.Client{Addr: seeds{}, Transport: transport, Timeout: requestTimeout},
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
