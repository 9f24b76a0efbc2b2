package cli

import (
	"cmp"
	"fmt"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

// identities says how to show those of a feed.
type identities struct {
	kind  feed.Identity
	names store.Names
}

// who is an identity in a row. It has a source, an epoch and a seq, or else an id. It has none of them where a frame is
// too damaged to say, or has no identity but its position.
type who struct {
	Source *string `json:"source"`
	Epoch  *uint32 `json:"epoch"`
	Seq    *uint64 `json:"seq,string"`
	ID     *string `json:"id"`

	kind feed.Identity
}

func (is identities) of(id coverage.Identity) who {
	switch {
	case id.Source == "" || is.kind == feed.ByPosition:
		return who{kind: is.kind}
	case is.kind == feed.ByID:
		return who{ID: &id.Source, kind: is.kind}
	default:
		return who{Source: new(is.names.Of(id.Source)), Epoch: &id.Epoch, Seq: &id.Seq}
	}
}

func (w who) cells() []cell {
	switch {
	case w.kind == feed.ByPosition:
		return nil
	case w.kind == feed.ByID:
		return []cell{{"id", *cmp.Or(w.ID, new(absent))}}
	case w.Source == nil:
		return []cell{{"source", absent}, {"epoch", absent}, {"seq", absent}}
	default:
		return []cell{{"source", *w.Source}, {"epoch", id(uint64(*w.Epoch))}, {"seq", id(*w.Seq)}}
	}
}

// describe names a record in a sentence.
func (is identities) describe(id coverage.Identity) string {
	switch source := is.names.Of(id.Source); {
	case is.kind == feed.ByID:
		return "id " + id.Source
	case is.kind == feed.ByPosition:
		return fmt.Sprintf("message %s:%d", id.Source, id.Seq)
	case id.Epoch != 0:
		return fmt.Sprintf("source %s epoch %d seq %d", source, id.Epoch, id.Seq)
	default:
		return fmt.Sprintf("source %s seq %d", source, id.Seq)
	}
}
