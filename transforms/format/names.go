package format

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

const (
	// Unknown is the format of a payload that is in none.
	Unknown = "unknown"
	// Envelope is a JSON object that holds a payload and names its format.
	Envelope = "envelope"

	contentType = "content-type"
	rowType     = "application/vnd.plumbline.row+json"
)

// RowHeaders marks a row of a file, which is JSON whatever the feed's format is.
var RowHeaders = topic.Headers(nil).With(contentType, []byte(rowType))

var builtIn = []string{feed.JSON, feed.Avro, feed.Protobuf, feed.CSV, feed.Binary, feed.Auto}

// registered holds users' decoders by name.
var registered = struct {
	sync.RWMutex
	decoders map[string]custom
}{decoders: map[string]custom{}}

// Register adds a format, whose decode appends a payload's JSON object to dst. It is called from many goroutines, and
// must neither keep nor change the payload. Its error or panic makes a dead letter. Register panics if the name is taken.
func Register(name string, decode func(dst, payload []byte) ([]byte, error)) {
	registered.Lock()
	defer registered.Unlock()
	_, taken := registered.decoders[name]
	if taken || decode == nil || slices.Contains(builtIn, name) || slices.Contains([]string{"", Unknown, Envelope}, name) {
		panic(fmt.Sprintf("format.Register: the name %q is taken, or has no decoder", name))
	}
	registered.decoders[name] = decode
}

// Names lists what a feed's format can be.
func Names() []string { return slices.Concat(builtIn, slices.Sorted(maps.Keys(customs()))) }

func customs() map[string]custom {
	registered.RLock()
	defer registered.RUnlock()
	return maps.Clone(registered.decoders)
}

// custom is a user's decoder.
type custom func(dst, payload []byte) ([]byte, error)

func (decode custom) Read(dst, payload []byte) (json []byte, _ []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			json, err = nil, fmt.Errorf("the decoder panicked: %.200q", fmt.Sprint(cause))
		}
	}()
	json, err = decode(dst, slices.Clip(payload))
	// The result is copied, as it may be a part of the payload, and the Reader will write to it again.
	return append(dst, json...), nil, err
}

// readHeaders returns the content type, whose header Spring calls contentType, and the prefix, which Confluent's
// serializers may put in a header. Either may be nil.
func readHeaders(headers topic.Headers) (label, id []byte) {
	if len(headers) == 0 {
		return nil, nil
	}
	for name, value := range headers.All() {
		is := func(known string) bool { return len(name) == len(known) && strings.EqualFold(string(name), known) }
		switch {
		case is(contentType) || is("contentType") || is("content_type"):
			label = value
		case is("__value_schema_id"):
			id = value
		}
	}
	return label, id
}

var spellings = map[string]string{
	"json": feed.JSON, "ndjson": feed.JSON, "avro": feed.Avro, "protobuf": feed.Protobuf, "proto": feed.Protobuf,
	"csv": feed.CSV, "binary": feed.Binary, "bytes": feed.Binary, "octet": feed.Binary,
}

// labels finds the format that a media type or a format's name stands for, and remembers a few.
type labels struct {
	customs map[string]custom
	known   map[string]string
}

// format returns "" for a label that names none.
func (l labels) format(label []byte) string {
	if len(label) == 0 || len(label) > 200 {
		return ""
	}
	name, ok := l.known[string(label)]
	if !ok {
		if len(l.known) >= 100 {
			clear(l.known)
		}
		media, _, _ := bytes.Cut(label, []byte(";"))
		name = l.parse(strings.ToLower(strings.Trim(string(media), `" `)))
		l.known[string(label)] = name
	}
	return name
}

// parse goes by the last word that is a format, as in application/vnd.shop.v2+avro. But avro/binary is Avro.
func (l labels) parse(media string) (name string) {
	subtype := media[strings.LastIndexAny(media, "/+")+1:]
	for known := range l.customs {
		if strings.EqualFold(known, subtype) || strings.EqualFold("x-"+known, subtype) {
			return known
		}
	}
	for word := range strings.FieldsFuncSeq(media, func(c rune) bool { return strings.ContainsRune("/+-._", c) }) {
		if found := spellings[word]; found != "" && (found != feed.Binary || name == "") {
			name = found
		}
	}
	return name
}
