package ledger

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/bits"

	"github.com/twmb/franz-go/pkg/kbin"

	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Entry is what one commit added to a shard's memory of an open window. Its bytes are part of the store's format.
type Entry struct {
	Window feed.Window
	// Pages holds, for each page: sender, life, first seq / 64, and a bit for each seq added.
	Pages []byte
	// Marks holds 8 bytes for each of those bits.
	Marks []byte
}

// takeEntry returns the marks that w has gained since it was last called.
func (w *window) takeEntry() Entry {
	if e := w.entry; w.byID {
		e.Window, w.entry = w.Window, Entry{}
		return e
	}
	n := 0
	for _, p := range w.dirty {
		n += bits.OnesCount64(p.dirty)
	}
	e := Entry{Window: w.Window, Marks: make([]byte, 0, 8*n)}
	for _, p := range w.dirty {
		e.Pages = appendPage(e.Pages, p.pageKey, p.dirty)
		for ; p.dirty != 0; p.dirty &= p.dirty - 1 {
			e.Marks = binary.BigEndian.AppendUint64(e.Marks, p.marks[p.rank(p.dirty&-p.dirty)])
		}
	}
	w.dirty = nil
	return e
}

func appendPage(buf []byte, key pageKey, added uint64) []byte {
	buf = kbin.AppendUvarint(key.Append(buf), key.life)
	return binary.BigEndian.AppendUint64(kbin.AppendVarlong(buf, int64(key.first/pageSize)), added)
}

// pagesIn walks the Pages of an entry. The caller asks in whether they were whole.
func pagesIn(in *kbin.Reader) iter.Seq2[pageKey, uint64] {
	return func(yield func(pageKey, uint64) bool) {
		for len(in.Src) > 0 {
			key := pageKey{Sender: coverage.ReadSender(in), life: in.Uvarint(), first: uint64(in.Varlong()) * pageSize}
			if !yield(key, uint64(in.Int64())) {
				return
			}
		}
	}
}

// Coverage returns the identities in e. It needs no Marks.
func (e Entry) Coverage() (coverage.Coverage, error) {
	var ranges []coverage.Range
	in := kbin.Reader{Src: e.Pages}
	for key, held := range pagesIn(&in) {
		ranges = appendRanges(ranges, key, held)
	}
	return coverage.Sum(ranges), in.Complete()
}

// replay takes back the pages of e that mine picks. To replay an entry twice is harmless.
func (l *ledger) replay(e Entry, mine func(coverage.Identity) bool) error {
	w := l.window(e.Window.Start)
	pages, marks := kbin.Reader{Src: e.Pages}, kbin.Reader{Src: e.Marks}
	for key, held := range pagesIn(&pages) {
		if !mine(coverage.Identity{Sender: key.Sender, Seq: key.first}) {
			marks.Span(8 * bits.OnesCount64(held))
			continue
		}
		if w.byID {
			l.replayID(w, key.Source, uint64(marks.Int64()))
			continue
		}
		p := l.pages[key]
		for p != nil && p.window != w {
			p = p.next
		}
		if p == nil {
			p = l.newPage(w, key)
		}
		for ; held != 0; held &= held - 1 {
			if bit, mark := held&-held, uint64(marks.Int64()); p.held&bit == 0 {
				p.put(bit, mark)
			}
		}
	}
	err := cmp.Or(pages.Complete(), marks.Complete())
	if err == nil && len(marks.Src) > 0 {
		err = errors.New("it has marks that are on no page")
	}
	if err != nil {
		return fmt.Errorf("the journal of window %s is damaged: %w", w.Start, err)
	}
	return nil
}
