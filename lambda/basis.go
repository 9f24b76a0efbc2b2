package lambda

import (
	"encoding/json"
	"slices"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// basis is what the definitions in a cell have in common, and so what its layers can be compared on.
type basis struct {
	groupBy []string
	// regroup is set if some definition groups by more than groupBy.
	regroup bool
	// measures holds those that every definition has alike, and changed the others.
	measures, changed []feed.Measure
	checksum          bool
	// records is set if all count the same records, under the same identities.
	records bool
}

func basisOf(c *Cell) basis {
	batch := c.Batch.Eras[0].Definition
	b := basis{groupBy: slices.Clone(batch.GroupBy), measures: slices.Clone(batch.Measures), checksum: !c.FromFiles, records: true}
	all := slices.Clone(batch.Measures)
	for _, era := range c.Stream.Eras {
		b.checksum = b.checksum && era.Fingerprint == batch.Fingerprint && era.SameIdentity(batch)
		b.records = b.records && era.SameRecords(batch)
		b.regroup = b.regroup || !slices.Equal(era.GroupBy, batch.GroupBy)
		b.groupBy = slices.DeleteFunc(b.groupBy, func(name string) bool { return !slices.Contains(era.GroupBy, name) })
		b.measures = slices.DeleteFunc(b.measures, func(m feed.Measure) bool { return !slices.Contains(era.Measures, m) })
		all = append(all, era.Measures...)
	}
	for _, m := range all {
		if !slices.Contains(b.measures, m) && !slices.Contains(b.changed, m) {
			b.changed = append(b.changed, m)
		}
	}
	return b
}

// project returns a copy of ts, with the groups that differ only in other fields merged.
func (b basis) project(ts totals.Totals) totals.Totals {
	projected := totals.Totals{}
	for group, t := range ts {
		if b.regroup {
			fields := groupFields(group)
			var values []*string
			for _, name := range b.groupBy {
				values = append(values, fields[name])
			}
			key, _ := json.Marshal(values) // strings always marshal
			group = string(key)
		}
		projected.Of(group).Merge(t)
	}
	return projected
}

// groupFields returns the fields of a group, or nil if it is not an object of strings.
func groupFields(group string) (fields map[string]*string) {
	if json.Unmarshal([]byte(group), &fields) != nil {
		return nil
	}
	return fields
}

// agree reports whether two projected totals are equal, group by group, in count, checksum and the given measures.
func (b basis) agree(stream, batch totals.Totals, measures []feed.Measure) bool {
	if len(stream) != len(batch) {
		return false
	}
	for group, s := range stream {
		t := batch[group]
		if t == nil || s.Count != t.Count || b.checksum && s.Checksum != t.Checksum {
			return false
		}
		for _, m := range measures {
			if x, y := s.Measure(m.Name, m.Op), t.Measure(m.Name, m.Op); x.N != y.N || !x.Value.Equal(y.Value) {
				return false
			}
		}
	}
	return true
}
