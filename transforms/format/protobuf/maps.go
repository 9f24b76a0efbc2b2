package protobuf

import (
	"bytes"
	"slices"
)

// entry is where one `"key":value` of a map lies in the output.
type entry struct{ start, colon, end int }

// dictionary writes a map with its keys in order, so that equal maps read the same. Of equal keys the last wins.
func (r *Reader) dictionary(p *plan, first uint32) error {
	r.out = append(r.out, '{')
	start, base := len(r.out), len(r.entries)
	for i := first; i != 0; {
		next := r.spans[i].next
		r.spans[i].next = 0
		if err := r.message(p, i); err != nil {
			return err
		}
		i = next
	}
	entries := r.entries[base:]
	key := func(e entry) []byte { return r.out[e.start:e.colon] }
	slices.SortStableFunc(entries, func(a, b entry) int { return bytes.Compare(key(a), key(b)) })
	r.scratch = r.scratch[:0]
	for i, e := range entries {
		if i+1 < len(entries) && bytes.Equal(key(e), key(entries[i+1])) {
			r.limit -= e.end - e.start // or the work would have no bound
			continue
		}
		r.scratch = append(append(r.scratch, r.out[e.start:e.end]...), ',')
	}
	r.out, r.entries = append(r.out[:start], r.scratch...), r.entries[:base]
	r.out[len(r.out)-1] = '}'
	return nil
}

func (r *Reader) entry(p *plan, slots []slot) error {
	key, value := &p.fields[0], &p.fields[1]
	start := len(r.out)
	if err := r.field(key, slots); err != nil {
		return err
	}
	if r.out[start] != '"' {
		r.out = append(slices.Insert(r.out, start, '"'), '"')
	}
	colon := len(r.out)
	r.out = append(r.out, ':')
	var err error
	if value.message != nil && slots[value.slot].field == nil {
		err = r.message(value.message, 0) // a map's value is never unset, only empty
	} else {
		err = r.field(value, slots)
	}
	r.entries = append(r.entries, entry{start, colon, len(r.out)})
	return err
}
