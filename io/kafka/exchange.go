package kafka

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	clientID = "plumbline"
	// anyBroker routes a request to one of the configured brokers.
	anyBroker = -1
	// controller routes it to the one that makes topics.
	controller = -2
	// maxReply refuses a length that no broker's reply has, before it is allocated.
	maxReply = 256 << 20
)

// newest holds the highest version of each request that this package fills in correctly.
var newest = map[kmsg.Key]int16{
	kmsg.Metadata: 12, kmsg.Fetch: 13, kmsg.ListOffsets: 7, kmsg.DescribeConfigs: 4, kmsg.ApiVersions: 0,
	kmsg.Produce: 9, kmsg.CreateTopics: 7,
}

// errNotKafka occurs when the first bytes of a reply cannot be its length.
var errNotKafka = errors.New("what answered is not a Kafka broker")

var formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))

// exchange is a request that kafka-go's transport hands a connection to.
type exchange struct {
	broker  int32
	request kmsg.Request
	reply   []byte
}

func (e *exchange) ApiKey() protocol.ApiKey { return protocol.ApiKey(e.request.Key()) } //nolint:revive // kafka-go names it

func (*exchange) Required(map[protocol.ApiKey]int16) bool { return true }

func (e *exchange) Broker(cluster protocol.Cluster) (protocol.Broker, error) {
	if e.broker == controller {
		return protocol.Broker{ID: cluster.Controller}, nil
	}
	return protocol.Broker{ID: e.broker}, nil
}

func (e *exchange) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	if _, err := conn.Write(formatter.AppendRequest(nil, e.request, 0)); err != nil {
		return nil, err
	}
	var size uint32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxReply {
		return nil, fmt.Errorf("%w: its reply starts %q", errNotKafka, binary.BigEndian.AppendUint32(nil, size))
	}
	if cap(e.reply) < int(size) {
		e.reply = make([]byte, size+size/8) // the next may be a little longer
	}
	e.reply = e.reply[:size]
	_, err := io.ReadFull(conn, e.reply)
	return e, err
}

// call sends a request to a broker. The response may point into the returned bytes, for which buf is used if it has room.
func call[R kmsg.Response](ctx context.Context, c *Client, broker int32, request kmsg.Request, buf []byte) (R, []byte, error) {
	response, _ := request.ResponseKind().(R)
	version, err := c.version(ctx, broker, kmsg.Key(request.Key()))
	if err != nil {
		return response, nil, err
	}
	request.SetVersion(version)
	response.SetVersion(version)

	ctx, cancel := context.WithTimeout(ctx, timeout(request))
	defer cancel()
	e := &exchange{broker, request, buf}
	if _, err := c.transport.RoundTrip(ctx, c.kafka.Addr, e); err != nil {
		c.versions.Delete(broker)            // it may come back as another version
		return response, nil, c.explain(err) // the connection may still be writing to buf
	}
	if err := readReply(response, e.reply); err != nil {
		return response, nil, c.explain(err)
	}
	return response, e.reply, nil
}

func readReply(response kmsg.Response, reply []byte) error {
	body := kbin.Reader{Src: reply}
	if body.Int32(); response.IsFlexible() { // the header: a correlation id, then tags
		kmsg.SkipTags(&body)
	}
	return response.ReadFrom(body.Src)
}

// answer returns the error that a reply holds, with the broker's own words if it has any.
func answer(code int16, message *string) error {
	err := kerr.ErrorForCode(code)
	if err != nil && message != nil {
		return fmt.Errorf("%w (%s)", err, *message)
	}
	return err
}

// errStray occurs when a reply is not about what was asked.
var errStray = errors.New("the broker's reply does not fit the request")

func timeout(request kmsg.Request) time.Duration {
	if key := kmsg.Key(request.Key()); key == kmsg.Fetch || key == kmsg.Produce {
		return dataTimeout
	}
	return requestTimeout
}

// version returns the highest version of a request that both sides know. kafka-go's own are too old for topic ids.
func (c *Client) version(ctx context.Context, broker int32, key kmsg.Key) (int16, error) {
	if key == kmsg.ApiVersions {
		return newest[key], nil
	}
	cached, _ := c.versions.Load(broker)
	known, ok := cached.(*kmsg.ApiVersionsResponse)
	if !ok {
		var err error
		if known, _, err = call[*kmsg.ApiVersionsResponse](ctx, c, broker, kmsg.NewPtrApiVersionsRequest(), nil); err != nil {
			return 0, err
		}
		c.versions.Store(broker, known)
	}
	for _, api := range known.ApiKeys {
		if api.ApiKey == key.Int16() {
			return min(api.MaxVersion, newest[key]), nil
		}
	}
	return 0, c.explain(fmt.Errorf("the broker has no %s request", key.Name()))
}
