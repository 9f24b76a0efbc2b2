package ledger

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/zeebo/xxh3"

	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Ids share no pages, and a page for each would take 250 bytes that the garbage collector must scan. So they are
// looked up by a hash, and their text lies packed in their window.
type (
	idKey  = xxh3.Uint128
	idMark struct {
		window feed.Time
		mark   uint64
	}
)

func (w *window) keyOf(id string) idKey {
	if w.outdated {
		return xxh3.HashString128Seed(id, uint64(w.Start))
	}
	return xxh3.HashString128(id)
}

func (l *ledger) admitID(w *window, id string, mark uint64) verdict {
	key := w.keyOf(id)
	switch known, held := l.ids[key]; {
	case !held:
		l.ids[key], w.ids = idMark{w.Start, mark}, kbin.AppendVarintString(w.ids, id)
		w.entry.Pages = appendPage(w.entry.Pages, pageKey{Sender: coverage.Sender{Source: id}}, 1)
		w.entry.Marks = binary.BigEndian.AppendUint64(w.entry.Marks, mark)
		return fresh
	case known.window == w.Start:
		return w.repeatWithin(known.mark, mark)
	default:
		return w.repeatAcross(known.mark, mark)
	}
}

// replayID takes back an id from the journal. That may hold it for a closed window too, whose final rows were not
// yet written, and then the later window is the one to remember it.
func (l *ledger) replayID(w *window, id string, mark uint64) {
	key := w.keyOf(id)
	if known, held := l.ids[key]; !held || known.window != w.Start {
		w.ids = kbin.AppendVarintString(w.ids, id)
		l.ids[key] = idMark{w.Start, mark}
	}
}

func (l *ledger) closeIDs(w *window) coverage.Coverage {
	var ranges []coverage.Range
	for in := (kbin.Reader{Src: w.ids}); len(in.Src) > 0; {
		id := in.UnsafeVarintString() // w.ids never changes again
		if key := w.keyOf(id); l.ids[key].window == w.Start {
			delete(l.ids, key)
		}
		ranges = append(ranges, coverage.Range{Sender: coverage.Sender{Source: id}, Times: 1})
	}
	return coverage.Union(ranges)
}
