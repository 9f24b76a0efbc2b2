package decode

import (
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Seen is a frame as the decoder read it. Its bytes are valid only during the call that shows it.
type Seen struct {
	topic.Position
	// Reason is empty for a record, whose ledger may yet find it a repeat. It may be block.Filtered.
	Reason block.Reason
	Detail string
	// Identity has no source, and Time is 0, where they could not be read.
	coverage.Identity
	Time feed.Time
	// Format and JSON are empty if the payload was not opened.
	Format  string
	JSON    []byte
	Unknown []string
	// Group and Values are set for a record, on time or late.
	Group  string
	Values []decimal.Decimal
}

func (d *Decoder) show(v verdict) {
	s := Seen{Position: d.record.Position(), Reason: v.reason, Detail: v.detail, Identity: d.identity(), Time: d.record.Time}
	if d.content != nil {
		s.Format, s.JSON, s.Unknown = d.content.Format, d.content.JSON, slices.Concat(d.content.Unknown, d.unknown)
	}
	if v.reason == "" || v.reason == block.Late {
		s.Group, s.Values = d.out.Groups[d.record.Group], d.values
	}
	d.Watch(s)
}
