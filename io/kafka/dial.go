package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// seeds is the address that stands for any of the configured brokers. kafka-go would settle on the first that accepts
// a connection, though it may never answer.
type seeds struct{}

func (seeds) Network() string { return "seeds" }
func (seeds) String() string  { return "seeds:0" }

// dialer opens the transport's connections.
type dialer struct {
	brokers []string
	secure  *tls.Config
	// learned holds the brokers that the cluster last named, which serve when the configured ones are down.
	learned atomic.Pointer[[]kmsg.MetadataResponseBroker]
}

// headStart is how long the configured brokers have to answer before the others are asked too.
const headStart = 250 * time.Millisecond

func (d *dialer) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	if network == (seeds{}).Network() {
		if address, err = d.firstToAnswer(ctx); err != nil {
			return nil, err
		}
	}
	if conn, err = d.connect(ctx, address); err != nil {
		return nil, err
	}
	return impatient{conn}, nil
}

func (d *dialer) connect(ctx context.Context, address string) (net.Conn, error) {
	if d.secure != nil {
		return (&tls.Dialer{Config: d.secure}).DialContext(ctx, "tcp", address)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// firstToAnswer asks the brokers side by side. If none answers, a refusal says more than any other failure.
func (d *dialer) firstToAnswer(ctx context.Context) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type answer struct {
		broker string
		err    error
	}
	brokers := d.all()
	answers := make(chan answer, len(brokers))
	for i, broker := range brokers {
		wait := time.Duration(0)
		if i >= len(d.brokers) {
			wait = headStart
		}
		defer time.AfterFunc(wait, func() { answers <- answer{broker, d.probe(ctx, broker)} }).Stop()
	}
	err := errors.New("no broker is configured")
	for i := range brokers {
		if a := <-answers; a.err == nil {
			return a.broker, nil
		} else if i == 0 || refused(a.err) {
			err = a.err
		}
	}
	return "", err
}

// all returns the configured brokers, and then the others.
func (d *dialer) all() []string {
	brokers := slices.Clone(d.brokers)
	if learned := d.learned.Load(); learned != nil {
		for _, b := range *learned {
			if address := net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port))); !slices.Contains(d.brokers, address) {
				brokers = append(brokers, address)
			}
		}
	}
	return brokers
}

// probe uses a connection of its own, since a broker takes only one request before a login.
func (d *dialer) probe(ctx context.Context, broker string) error {
	conn, err := d.connect(ctx, broker)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	_, err = (&exchange{request: kmsg.NewPtrApiVersionsRequest()}).RawExchange(conn)
	return err
}

// impatient is a connection that always has a deadline. kafka-go lifts its own before it logs in.
type impatient struct{ net.Conn }

func (c impatient) SetDeadline(t time.Time) error {
	if t.IsZero() {
		t = time.Now().Add(dialTimeout)
	}
	return c.Conn.SetDeadline(t)
}
