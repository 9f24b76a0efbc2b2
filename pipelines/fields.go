package pipelines

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline/transforms/frame"
)

// fieldsFile is the keys of a feed that say what a record is, and what it is about.
type fieldsFile struct {
	Framing scalar `yaml:"framing"`
	Fields  struct {
		Source scalar  `yaml:"source"`
		Epoch  scalar  `yaml:"epoch"`
		Seq    scalar  `yaml:"seq"`
		ID     scalars `yaml:"id"`
		Time   scalar  `yaml:"time"`
	} `yaml:"fields"`
	Latest struct {
		Key     scalar `yaml:"key"`
		Version scalar `yaml:"version"`
	} `yaml:"latest"`
}

func (w *fieldsFile) parse(p *parser, f *Feed) {
	if set(p, &f.Unframed, "framing", w.Framing, parseFraming); f.Unframed {
		f.MaxFrame = frame.MaxSize // the topic has its own limit, and nobody chose ours
	}
	written, h := &w.Fields, &f.Header
	set(p, &h.Source, "fields.source", written.Source, parseField)
	set(p, &h.Epoch, "fields.epoch", written.Epoch, parseField)
	set(p, &h.Seq, "fields.seq", written.Seq, parseField)
	set(p, &h.Time, "fields.time", written.Time, parseField)
	for _, id := range written.ID {
		set(p, &h.ID, "fields.id", id, adding(h.ID))
	}
	for _, s := range append(scalars{written.Source, written.Epoch, written.Seq, written.Time}, written.ID...) {
		p.check(f.Unframed || s.line == 0, s, "fields: a frame has its own identity and time; for messages that are not frames, add `framing: none`")
	}
	for _, s := range []scalar{written.Source, written.Epoch, written.Seq} {
		p.check(len(h.ID) == 0 || s.line == 0, s, "fields: name a source and a seq, or an id; an id of several fields is written as [a, b]")
		p.check(h.Seq != "" || s.line == 0, s, "fields: a source needs a seq that numbers its records; with none, name an id, or neither")
	}
	key, version := w.Latest.Key, w.Latest.Version
	set(p, &f.Latest.Key, "latest.key", key, parseField)
	set(p, &f.Latest.Version, "latest.version", version, parseField)
	p.check((key.line == 0) == (version.line == 0), scalar{line: key.line + version.line}, "latest: it needs both a key and a version")
}

func parseFraming(text string) (unframed bool, err error) {
	if text != "none" && text != "frames" {
		return false, fmt.Errorf("%q is not frames or none", text)
	}
	return text == "none", nil
}

func parseField(name string) (string, error) {
	if name == "" {
		return "", errors.New("the name is empty")
	}
	return name, nil
}

// adding returns a parser that adds a field to a list.
func adding(fields []string) func(string) ([]string, error) {
	return func(field string) ([]string, error) {
		if field == "" || slices.Contains(fields, field) {
			return nil, fmt.Errorf("the field %q is empty, or is named twice", field)
		}
		return append(fields, field), nil
	}
}
