package pipelines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-faster/jx"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decode"
	"github.com/plumbline/plumbline/transforms/expr"
	"github.com/plumbline/plumbline/transforms/payload"
)

// maxKeys is how many of the payloads' keys a review keeps, to tell which one a misspelled field meant.
const maxKeys = 500

// Review finds what is amiss with a feed's settings, from the frames that Check shows.
type Review struct {
	Feed   Feed
	Counts block.Counts

	names    []string
	reader   *payload.JSON
	found    map[string]bool // of names
	measured []bool          // by measure
	keys     []string
	refusals []refusal
}

// refusal is the first dead letter with a reason, and how many there are.
type refusal struct {
	decode.Seen
	n int
}

// NewReview starts a review of f.
func NewReview(f Feed) *Review {
	names, _ := payload.Names(f.Feed)
	return &Review{Feed: f, names: names, reader: payload.NewJSON(names), found: map[string]bool{}, measured: make([]bool, len(f.Measures))}
}

// See takes in a frame.
func (r *Review) See(s decode.Seen) {
	values, _ := r.reader.Read(s.JSON) // one that is not JSON has no fields
	for i, v := range values {
		r.found[r.names[i]] = r.found[r.names[i]] || v != nil
	}
	for i := range min(len(s.Values), len(r.measured)) {
		r.measured[i] = r.measured[i] || !s.Values[i].IsNull()
	}
	_ = jx.DecodeBytes(s.JSON).Obj(func(d *jx.Decoder, key string) error {
		if len(r.keys) < maxKeys && len(key) < 100 && !slices.Contains(r.keys, key) {
			r.keys = append(r.keys, key)
		}
		return d.Skip()
	})
	if i := slices.IndexFunc(r.refusals, func(known refusal) bool { return known.Reason == s.Reason }); i >= 0 {
		r.refusals[i].n++
	} else if slices.Contains(block.DeadLetterReasons, s.Reason) {
		r.refusals = append(r.refusals, refusal{s, 1})
	}
}

// Findings returns what wants a look, and the faults that would make a day suspect.
func (r *Review) Findings() (warnings, faults []string) {
	c := r.Counts
	for _, first := range r.refusals {
		warnings = append(warnings, fmt.Sprintf("%d refused as %s, the first at %d:%d: %s", first.n, first.Reason, first.Partition, first.Offset, first.Detail))
	}
	for _, name := range r.absent() {
		warnings = append(warnings, fmt.Sprintf("no sampled record has the field %s%s", name, r.nearest(name)))
	}
	if c.Filtered > 0 && c.Filtered == c.Frames() {
		warnings = append(warnings, "`where` filters every sampled record")
	}
	if 10*c.Late > c.Frames() {
		warnings = append(warnings, "over a tenth of the sample is late; see allowed_lateness, and whether the time is the right field")
	}
	if share, most := float64(c.DeadLetters)/float64(max(1, c.Frames())), r.Feed.Limits.MaxDeadLetters; share > most {
		faults = append(faults, fmt.Sprintf("%s of the sample are dead letters, and max_dead_letters is %s", lambda.Percent(share), lambda.Percent(most)))
	}
	for i, m := range r.Feed.Measures {
		if c.Accepted > 0 && !r.measured[i] {
			faults = append(faults, fmt.Sprintf("the measure %s never has a value, since %s is always missing or null", m.Name, m.Field))
		}
	}
	return warnings, faults
}

// absent lists the named fields that never appeared. A measure is a field or an expression, and only one need be there.
func (r *Review) absent() []string {
	absent := slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return r.found[name] })
	for _, m := range r.Feed.Measures {
		if n, _ := expr.NewNumber(m.Field); n != nil {
			absent = slices.DeleteFunc(absent, func(name string) bool {
				return name == m.Field || r.found[m.Field] && slices.Contains(n.Fields(), name)
			})
		}
	}
	return absent
}

func (r *Review) nearest(name string) string {
	hint, least := "", 1+min(2, len(name)/3)
	for _, key := range r.keys {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(key)); d < least && key != name {
			hint, least = "; the nearest is "+key, d
		}
	}
	return hint
}
