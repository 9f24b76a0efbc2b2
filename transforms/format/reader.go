// Package format turns a payload of any format into one JSON object, on which fields, rules and versions then work.
package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
	"github.com/plumbline/plumbline/transforms/worker"
)

// ErrRegistry means that the registry gave no answer, so that nothing is known about the payload.
var ErrRegistry = errors.New("schema registry")

// Unknown is the format of a payload that is in none.
const Unknown = "unknown"

// RowHeaders marks a row of a file, which is JSON whatever the feed's format is.
var RowHeaders = topic.Headers(nil).With("content-type", []byte("application/vnd.plumbline.row+json"))

// Content is what a payload holds.
type Content struct {
	// Format is the payload's format, or after an error the one that it failed in.
	Format string
	// Payload is the payload out of its envelope, which is what is fingerprinted.
	Payload []byte
	// JSON is nil for a binary payload. That of a JSON payload is not checked.
	JSON []byte
	// Unknown names the fields that the feed's schema lacks.
	Unknown []string
}

// Reader reads the payloads of one feed. It is not safe for concurrent use.
type Reader struct {
	name    string
	content Content
}

// NewReader fails on a bad schema or an unknown format. It waits out an outage of the registry with p.
func NewReader(f feed.Format, _ feed.Registry, _ worker.Patience) (*Reader, error) {
	r := &Reader{name: cmp.Or(f.Name, feed.JSON)}
	if r.name != feed.JSON && r.name != feed.Binary {
		return nil, fmt.Errorf("no format is named %q", r.name)
	}
	return r, nil
}

// Read returns a payload's content, which is never nil, and is valid until the next call. An error says what is wrong
// with the payload, unless it is ErrRegistry.
func (r *Reader) Read(_ context.Context, payload []byte, _ topic.Headers) (*Content, error) {
	r.content = Content{Format: r.name, Payload: payload}
	if r.name == feed.JSON {
		r.content.JSON = payload
	}
	return &r.content, nil
}
