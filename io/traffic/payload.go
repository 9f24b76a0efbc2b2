package traffic

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/io/encode"
	"github.com/plumbline/plumbline/transforms/feed"
)

var (
	ownFields = []string{"order", "region", "amount", "qty", "channel", "customer", "note"}
	regions   = []string{"africa", "americas", "asia", "europe", "oceania"}
	channels  = []string{"app", "phone", "store", "web"}
)

// fill returns a payload, which is valid until the next call.
func (g *Generator) fill(i, cents int64) []byte {
	b := g.payload[:0]
	if g.Opaque {
		for len(b) < max(1, g.Size) {
			b = append(b, byte(g.random.Uint32()))
		}
		b[0] = byte(cents)
	} else {
		b = fmt.Appendf(b, `{"order":%d,"region":%q,"amount":%d.%02d,"qty":%d,"channel":%q,"customer":{"id":%d,"member":%t},"note":"`,
			i, regions[g.random.IntN(len(regions))], cents/100, cents%100, 1+g.random.IntN(9),
			channels[g.random.IntN(len(channels))], g.random.IntN(1e6), i%3 == 0)
		note := g.padding[g.random.IntN(g.Size+64):]
		b = append(append(b, note[:max(0, g.Size-len(b)-2)]...), `"}`...)
	}
	g.payload = b
	return b
}

// fits refuses load whose answers would not hold on a feed.
func fits(f feed.Feed, o Options) error {
	for _, field := range f.Header.Fields() {
		if top, _, _ := strings.Cut(field, "."); slices.Contains(ownFields, top) {
			return fmt.Errorf("feed %s has %s among its fields, and the generated records use that name for something else", f.Name, field)
		}
	}
	switch {
	case f.Unframed && o.Tampered > 0:
		return errors.New("only a frame has a sender's fingerprint to be tampered with, and the feed has `framing: none`")
	case o.Opaque && (f.Unframed || len(o.As) > 0):
		return errors.New("opaque payloads need frames, and have no format")
	}
	return nil
}

// A writer is a format, and how it spells a time.
type writer struct {
	*encode.Encoder
	unix bool
}

// write returns a payload in a writer's format, valid until the next call, and gives the event its key and headers.
func (g *Generator) write(w *writer, e *event, record []byte) []byte {
	e.Headers = nil
	payload, headers, err := w.Payload(g.withFields(w, e, record))
	if err != nil && w.Typed && !w.unix && strings.Contains(err.Error(), g.feed.Header.Time) {
		w.unix = true // the schema may have a plain integer for the time
		return g.write(w, e, record)
	}
	if err != nil {
		g.err = fmt.Errorf("write a generated record: %w", err)
	}
	for name, value := range e.Headers.All() {
		headers = headers.With(string(name), value)
	}
	e.Headers = headers
	return payload
}

// withFields puts what a frame has in its header where an unframed feed looks for it.
func (g *Generator) withFields(w *writer, e *event, record []byte) []byte {
	h := g.feed.Header
	if !g.feed.Unframed {
		return record
	}
	out := jx.Writer{Buf: append(g.object[:0], '{')}
	put := func(field, text string, write func(*jx.Writer, string) bool) {
		switch name, isHeader := strings.CutPrefix(field, feed.HeaderPrefix); {
		case field == "":
		case field == feed.KeyField:
			e.Key = []byte(text)
		case isHeader:
			e.Headers = e.Headers.With(name, []byte(text))
		default:
			out.FieldStart(field)
			write(&out, text)
			out.Comma()
		}
	}
	text, number := (*jx.Writer).Str, (*jx.Writer).RawStr
	source, seq := string(g.sources[e.source].key), strconv.FormatUint(e.seq, 10)
	put(h.Source, source, text)
	put(h.Epoch, "0", number)
	put(h.Seq, seq, number)
	for _, field := range h.ID {
		put(field, source+"-"+seq, text)
	}
	if w.unix {
		put(h.Time, strconv.FormatInt(int64(e.time), 10), number)
	} else {
		put(h.Time, e.time.UTC().Format("2006-01-02T15:04:05.000Z"), text)
	}
	g.object = append(out.Buf, record[1:]...) //nolint:gocritic // out.Buf is g.object
	return g.object
}
