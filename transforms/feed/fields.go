package feed

import (
	"slices"
	"strings"
)

// A field is a name in the payload, or one of these parts of the Kafka message.
const (
	KeyField     = "kafka.key"
	HeaderPrefix = "kafka.headers."
)

// InPayload reports whether a field is looked for in the payload.
func InPayload(field string) bool {
	return field != KeyField && !strings.HasPrefix(field, HeaderPrefix)
}

// Header names the fields of an unframed message that hold what a frame has in its header. Any may be empty.
type Header struct {
	Source, Epoch, Seq string
	// ID is the fields that together identify a record, in place of a source and seq.
	ID   []string
	Time string
}

// Fields lists those that are named.
func (h Header) Fields() []string {
	return slices.DeleteFunc(append([]string{h.Source, h.Epoch, h.Seq, h.Time}, h.ID...), func(name string) bool { return name == "" })
}

// Versions names the fields that say which entity a record is about, and which version of it that is.
type Versions struct{ Key, Version string }

// Identity is what tells a feed's records apart.
type Identity uint8

// The kinds of identity.
const (
	BySeq      Identity = iota // source, epoch and seq
	ByID                       // the id, as the source of a lone seq 0
	ByPosition                 // the partition as the source, the index in the message as the epoch, the offset as the seq
)

// Identity returns the kind of identity that records have under d.
func (d Definition) Identity() Identity {
	switch {
	case !d.Unframed || d.Header.Seq != "":
		return BySeq
	case len(d.Header.ID) > 0:
		return ByID
	default:
		return ByPosition
	}
}

// Timeless reports whether Kafka's timestamp stands in for the event time, which a retry then does not keep.
func (d Definition) Timeless() bool { return d.Unframed && d.Header.Time == "" }

// SameIdentity reports whether a record has the same identity and event time under d and e.
func (d Definition) SameIdentity(e Definition) bool {
	a, b := d.Header, e.Header
	return d.Unframed == e.Unframed && slices.Equal(a.ID, b.ID) && [...]string{a.Source, a.Epoch, a.Seq, a.Time} == [...]string{b.Source, b.Epoch, b.Seq, b.Time}
}

// SameRecords reports whether d and e count the same records.
func (d Definition) SameRecords(e Definition) bool { return d.Where == e.Where && d.SameIdentity(e) }
