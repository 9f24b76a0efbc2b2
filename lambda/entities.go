package lambda

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
)

// Entities is what the diff found of a day's versions. Its JSON form is part of the store's format.
type Entities struct {
	// Count is how many entities either layer has.
	Count int64 `json:"entities"`
	// Causes counts those whose highest version is not the same in both.
	Causes  map[Cause]int64 `json:"causes"`
	Samples []Entity        `json:"samples"`
}

// Entity is one on which the layers differ. A version is empty if that layer has none.
type Entity struct {
	Cause  Cause  `json:"cause"`
	Key    string `json:"key"`
	Stream string `json:"stream_version"`
	Batch  string `json:"batch_version"`
}

func (e *Entities) add(one Entity) {
	e.Causes[one.Cause]++
	if e.Causes[one.Cause] <= samplesPerCause {
		e.Samples = append(e.Samples, one)
	}
}

// rivals is the highest version that each layer has of an entity.
type rivals struct {
	stream, batch latest.Version
	altered       bool
}

// dispute is an entity whose higher version comes from a frame that the other layer has read, and so must have set aside.
type dispute struct {
	Entity
	higher latest.Version
	other  RunID
}

// compareVersions checks that both layers have the same highest version of each entity, and says why not.
func (j *joiner) compareVersions() error {
	if j.run.Definition.Latest == (feed.Versions{}) {
		return nil
	}
	j.facts.Latest = &Entities{Causes: map[Cause]int64{}, Samples: []Entity{}}
	var disputes []dispute
	var key []byte
	var pair rivals
	flush := func() {
		if key != nil {
			disputes = append(disputes, j.judge(string(key), &pair)...)
		}
	}
	err := j.view.Versions(VersionFilter{Runs: []RunID{j.run.ID}, In: j.facts.Day.Window}, func(v Version) error {
		if !bytes.Equal(v.Key, key) {
			flush()
			key, pair = v.Key, rivals{}
		}
		side := &pair.batch
		if v.Run == StreamRun {
			side = &pair.stream
		}
		if v.Payload, pair.altered = nil, pair.altered || v.Altered; side.Rank == nil {
			*side = v.Version
		}
		return nil
	})
	flush()
	for i := 0; i < len(disputes) && err == nil; i++ {
		err = j.settle(disputes[i])
	}
	return err
}

// judge gives a cause to a difference, unless that takes a look at the asides.
func (j *joiner) judge(key string, pair *rivals) []dispute {
	j.facts.Latest.Count++
	eras, d := erasIn(j.stream, j.facts.Day.Window), j.run.Definition
	changed := func(differs func(feed.Definition) bool) bool {
		return slices.ContainsFunc(eras, func(era feed.Era) bool { return differs(era.Definition) })
	}
	order := bytes.Compare(pair.stream.Rank, pair.batch.Rank)
	if j.run.FromFiles() || changed(func(e feed.Definition) bool { return e.Fingerprint != d.Fingerprint }) {
		order = bytes.Compare(pair.stream.Rank.Unprinted(), pair.batch.Rank.Unprinted())
	}
	one := dispute{Entity{Key: key, Stream: string(pair.stream.Number), Batch: string(pair.batch.Number)}, pair.stream, j.run.ID}
	if order < 0 {
		one.higher, one.other = pair.batch, StreamRun
	}
	switch {
	case pair.altered:
		one.Cause = Unexplained
	case order == 0:
		return nil
	case !j.hasRead(one.other, one.higher.Position, one.higher.Time):
		one.Cause = Unread
	case changed(func(e feed.Definition) bool {
		return e.Latest != d.Latest || e.Timezone != d.Timezone || !e.SameRecords(d)
	}):
		one.Cause = Logic
	default:
		return []dispute{one}
	}
	j.facts.Latest.add(one.Entity)
	return nil
}

func (j *joiner) settle(d dispute) (err error) {
	filters := j.asideFilters(d.other, feed.Window{Start: d.higher.Time, End: d.higher.Time + 1})
	for i := 0; i < len(filters) && err == nil; i++ {
		filters[i].Bare = true
		err = j.view.Asides(filters[i], func(a block.Aside) error {
			switch {
			case a.Position != d.higher.Position || a.Reason == block.Late: // a late record keeps its version
			case a.Reason == block.Conflict || a.Reason == block.Duplicate:
				d.Cause = Duplicate
			default:
				d.Cause = DeadLetter
			}
			return nil
		})
	}
	d.Cause = cmp.Or(d.Cause, Unexplained)
	j.facts.Latest.add(d.Entity)
	return err
}
