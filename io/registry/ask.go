package registry

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/plumbline/plumbline/transforms/format"
	"github.com/plumbline/plumbline/transforms/worker"
)

var errForeign = errors.New("the reply is not a schema registry's")

// ask makes a request until the registry itself answers it, or patience ends.
func (r registry) ask(ctx context.Context, request func(*connection) error) error {
	c, err := r.connection()
	if err != nil {
		return fmt.Errorf("%w: %w", format.ErrRegistry, err)
	}
	var answer error
	err = r.patience.Retry(ctx, func() error {
		err := request(c)
		if answer = refusal(err); err == nil || answer != nil {
			return nil //nolint:nilerr // a refusal is an answer, and ends the wait
		}
		lasting, why := trouble(err)
		if err = fmt.Errorf("%w at %s: %w", format.ErrRegistry, c.hosts, why); lasting {
			return worker.Permanent(err)
		}
		return err
	})
	switch {
	case err == nil:
		return answer
	case errors.Is(err, format.ErrRegistry):
		return err
	default: // the context has ended, which says nothing about the schema either
		return fmt.Errorf("%w at %s: %w", format.ErrRegistry, c.hosts, err)
	}
}

// refusal returns the registry's own no, if err is that. Its error code tells it from a proxy's.
func refusal(err error) error {
	if errors.Is(err, format.ErrNoSchema) {
		return err
	}
	reply, ok := errors.AsType[*sr.ResponseError](err)
	if !ok {
		return nil
	}
	switch reply.SchemaError() {
	case sr.ErrSchemaNotFound, sr.ErrSubjectNotFound, sr.ErrVersionNotFound:
		return format.ErrNoSchema
	}
	invalid := reply.StatusCode == http.StatusConflict || reply.StatusCode == http.StatusUnprocessableEntity
	if invalid && reply.ErrorCode != 0 && reply.Method == http.MethodPost {
		return fmt.Errorf("the registry refuses it: %.400q", reply.Message)
	}
	return nil
}

// trouble says why a request got no answer, and whether that lasts until someone changes the config. It quotes
// neither the URL nor the reply, which may hold secrets.
func trouble(err error) (lasting bool, why error) {
	if reply, ok := errors.AsType[*sr.ResponseError](err); ok {
		status := fmt.Sprint(reply.StatusCode, " ", http.StatusText(reply.StatusCode))
		switch code := reply.StatusCode; {
		case code == http.StatusUnauthorized || code == http.StatusForbidden:
			return true, fmt.Errorf("%s: check registry.username and registry.password", status)
		case code >= http.StatusInternalServerError || code == http.StatusTooManyRequests:
			return false, errors.New(status)
		default:
			return false, fmt.Errorf("%s: check registry.url", status)
		}
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return true, fmt.Errorf("%w: check registry.ca", untrusted.Err)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return false, failed.Err
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return false, fmt.Errorf("the reply is over %d MiB", maxReply>>20)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return false, errForeign
	}
	if cause := errors.Unwrap(err); cause != nil {
		return false, cause
	}
	return false, err
}
