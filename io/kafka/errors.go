package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/plumbline/plumbline/transforms/worker"
)

// retry runs op for a command that a person waits on, and stops early at an error that waiting cannot mend.
func retry(ctx context.Context, op func() error) error {
	return worker.Brief.Retry(ctx, func() error {
		err := op()
		if refused(err) {
			return worker.Permanent(err)
		}
		return err
	})
}

// refused reports whether an error is an answer, and not an outage.
func refused(err error) bool {
	if code, ok := errors.AsType[*kerr.Error](err); ok {
		return !code.Retriable && code != kerr.UnknownServerError
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || alerted(err) || slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) })
}

// refusalWait is how long a job that is running waits out a refusal. A broker that is starting may not yet know every
// topic and user.
const refusalWait = 20 * time.Second

// refusal is when a run of refusals began.
type refusal struct{ since time.Time }

// stands takes the result of each try, and reports whether nothing but refusals has come for refusalWait.
func (r *refusal) stands(err error) bool {
	if !refused(err) {
		r.since = time.Time{}
		return false
	}
	if r.since.IsZero() {
		r.since = time.Now()
	}
	return time.Since(r.since) > refusalWait
}

var refusals = []error{
	ErrNoTopic, errNotKafka, kafkago.SASLAuthenticationFailed, kafkago.UnsupportedSASLMechanism, kafkago.IllegalSASLState,
	kafkago.GroupAuthorizationFailed,
}

// alerted reports whether a broker broke off TLS with a reason. The package exports no type for that.
func alerted(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error"
}

// explain names the cluster in an error, and says what a failure of the transport is likely to mean.
func (c *Client) explain(err error) error {
	const mismatch = "kafka.tls or kafka.sasl does not match its listener"
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	hint := ""
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		hint = " (no answer came in time: the broker is out of reach, or " + mismatch + ")"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		hint = " (the broker hung up: it is stopping, or " + mismatch + ")"
	case notTLS, alerted(err), errors.Is(err, errNotKafka), errors.Is(err, kafkago.IllegalSASLState):
		hint = " (the address is wrong, or " + mismatch + ")"
	}
	return fmt.Errorf("kafka at %s: %w%s", strings.Join(c.config.Brokers, ","), err, hint)
}
