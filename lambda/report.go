package lambda

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Status is the verdict on a day.
type Status string

// The statuses. A day has the first that fits.
const (
	Mismatch   Status = "mismatch"
	Incomplete Status = "incomplete"
	Suspect    Status = "suspect"
	Explained  Status = "explained"
	Match      Status = "match"
)

// OK reports whether nobody needs to look at the day.
func (s Status) OK() bool { return s == Explained || s == Match }

// Limits say when a day whose every difference is explained wants a look all the same. Both are fractions of 1.
type Limits struct {
	MaxDeadLetters float64
	// Tolerance is the most drift allowed. Nil allows any.
	Tolerance *float64
}

// Report is the reconciliation of one day. Its JSON form is part of the store's format.
type Report struct {
	Facts
	Findings
	Status Status
	// Notes say what is behind a status that is not OK.
	Notes   []string
	Checked feed.Time
	// Outdated is set if the day has not been reconciled since its run was published, or at all.
	Outdated bool `json:"-"`
}

// Conclude gives the verdict on a day.
func Conclude(facts *Facts, found *Findings, limits Limits) *Report {
	r := &Report{Facts: *facts, Findings: *found, Checked: feed.Now()}
	if facts.Unchecked != "" {
		r.Stream.Count = facts.StreamCount
		if facts.Run != nil {
			r.Batch.Count = facts.Run.Counts.Accepted
		}
	}
	r.judgeLoss()
	r.judgeCompleteness()
	r.judgeQuality(limits)
	if r.Status == "" {
		r.Status = Match
		if r.differs() {
			r.Status = Explained
		}
	}
	return r
}

// Has reports whether the layers differ for a cause, in records or in an entity's version.
func (r *Report) Has(cause Cause) bool {
	return r.Causes[cause] != nil || r.Latest != nil && r.Latest.Causes[cause] > 0
}

func (r *Report) differs() bool { return slices.ContainsFunc(Causes, r.Has) }

// flag adds a note, and sets the status unless a graver one is set.
func (r *Report) flag(status Status, note string) {
	if r.Notes = append(r.Notes, note); r.Status == "" {
		r.Status = status
	}
}

func (r *Report) judgeLoss() {
	if r.Has(Unexplained) {
		r.flag(Mismatch, "the layers differ with no cause: a stored row was lost or changed, or a layer miscounted")
	} else if r.Run != nil && r.Batch.Count != r.Run.Counts.Accepted {
		r.cause(Unexplained).Records = max(r.Batch.Count-r.Run.Counts.Accepted, r.Run.Counts.Accepted-r.Batch.Count)
		r.flag(Mismatch, fmt.Sprintf("the run counted %d records, and its rows now hold %d", r.Run.Counts.Accepted, r.Batch.Count))
	}
}

func (r *Report) judgeCompleteness() {
	if r.Unchecked != "" {
		r.flag(Incomplete, r.Unchecked)
	}
	for _, h := range r.Losses {
		r.flag(Incomplete, h.String())
	}
	if r.Has(Unread) && r.Run.FromFiles() {
		r.flag(Incomplete, "the batch was read from files, and they do not hold the same records as the stream has read")
	} else if r.Has(Unread) {
		r.flag(Incomplete, "one layer has not read all that the other has")
	}
}

func (r *Report) judgeQuality(limits Limits) {
	if r.Run == nil || r.Unchecked != "" {
		return
	}
	if share := r.DeadLetterShare(); share > limits.MaxDeadLetters {
		r.flag(Suspect, fmt.Sprintf("%s of frames are dead letters, and max_dead_letters is %s", Percent(share), Percent(limits.MaxDeadLetters)))
	}
	for _, m := range r.Run.Definition.Measures {
		if r.Batch.Count > 0 && r.Batch.Measure(m.Name, m.Op).N == 0 {
			r.flag(Suspect, fmt.Sprintf("no record has the field %s, which %s measures", m.Field, m.Name))
		}
	}
	if t := limits.Tolerance; t != nil && (r.Drift() > *t || *t == 0 && r.differs()) {
		r.flag(Suspect, fmt.Sprintf("the drift is %s, and the tolerance is %s", Percent(r.Drift()), Percent(*t)))
	}
}

// DeadLetterShare returns the share of the day's frames that the harsher layer refused.
func (r *Report) DeadLetterShare() float64 {
	var stream int64
	for _, reason := range block.DeadLetterReasons {
		stream += r.StreamAsides[reason]
	}
	return ratio(float64(max(stream, r.Run.Counts.DeadLetters)), float64(r.Run.Counts.Frames()))
}

// Drift returns how far the stream is from the batch: the share of records that they differ by, or of a sum if that
// is more.
func (r *Report) Drift() float64 {
	var records int64
	for cause, w := range r.Causes {
		if cause != Logic {
			records += w.Records
		}
	}
	drift := ratio(float64(records), float64(r.Batch.Count))
	if r.Run == nil {
		return drift
	}
	for _, m := range r.Run.Definition.Measures {
		if stream, batch := r.Stream.Measure(m.Name, m.Op).Value, r.Batch.Measure(m.Name, m.Op).Value; m.Op == feed.Sum && !stream.IsNull() {
			drift = max(drift, ratio(batch.Sub(stream).Float(), batch.Float()))
		}
	}
	return drift
}

// ratio returns |part / whole|, and 1 for a part of nothing.
func ratio(part, whole float64) float64 {
	switch q := math.Abs(part / whole); {
	case part == 0:
		return 0
	case math.IsInf(q, 0) || math.IsNaN(q):
		return 1
	default:
		return q
	}
}

// Percent writes a fraction of 1 to three digits.
func Percent(fraction float64) string {
	if fraction >= 1 {
		return fmt.Sprintf("%.0f%%", 100*fraction)
	}
	return fmt.Sprintf("%.3g%%", 100*fraction)
}

// Current returns a day's stored report, which may be nil, as it stands now. A day that has not been reconciled
// since its run was published is never a match.
func Current(view View, day feed.Day, stored *Report) (*Report, error) {
	run, err := publishedRun(view, day)
	switch {
	case err != nil:
		return nil, err
	case stored == nil:
		j := joiner{view: view, facts: &Facts{Day: day, Run: run}}
		err = j.giveUp("the day has not been reconciled")
		stored = Conclude(j.facts, new(Findings), Limits{})
		stored.Outdated = true
		return stored, err
	case run != nil && (stored.Run == nil || stored.Run.ID != run.ID):
		if stored.Outdated = true; stored.Status != Mismatch {
			stored.Status = Incomplete
		}
		stored.Notes = append(stored.Notes, "a run has been published since this report was made")
	}
	return stored, nil
}

// DeadLetters counts the day's dead letters by reason: the batch's, or the stream's where it has more.
func (r *Report) DeadLetters() map[block.Reason]int64 {
	counts := map[block.Reason]int64{}
	for _, reason := range block.DeadLetterReasons {
		if n := max(r.StreamAsides[reason], r.BatchAsides[reason]); n > 0 {
			counts[reason] = n
		}
	}
	return counts
}

// Nulls counts, by field, the batch's records in which a field that the feed names is missing or null.
func (r *Report) Nulls() map[string]int64 {
	nulls := map[string]int64{}
	if maps.Copy(nulls, r.NullGroups); r.Run == nil || r.Unchecked != "" {
		return nulls
	}
	for _, m := range r.Run.Definition.Measures {
		if n := r.Batch.Count - r.Batch.Measure(m.Name, m.Op).N; n > 0 {
			nulls[m.Field] = n
		}
	}
	return nulls
}
