package lambda

import (
	"bytes"
	"slices"
	"sort"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/latest"
	"github.com/plumbline/plumbline/transforms/tally"
)

// Version is a stored version.
type Version struct {
	Run RunID
	latest.Version
	// Altered is set if its row is not as plumbline wrote it.
	Altered bool
}

// VersionFilter selects versions of the stream layer and of some runs.
type VersionFilter struct {
	Runs []RunID
	// In holds their Since.
	In feed.Window
	// Key, unless empty, is their entity.
	Key string
}

// Latest yields the highest version that a layer has of each entity, or of the one with a key, in the days of a span
// of time. It passes over days whose definition has other fields for those than f has.
func Latest(view View, f feed.Feed, layer Layer, in feed.Window, key string, yield func(Layer, *latest.Version) error) error {
	parts, err := segments(view, layer, in)
	if err != nil {
		return err
	}
	parts = slices.DeleteFunc(parts, func(part segment) bool { return part.definition.Latest != f.Latest })
	filter := VersionFilter{In: in, Key: key}
	for _, part := range parts {
		filter.Runs = append(filter.Runs, part.run)
	}
	var last []byte
	return view.Versions(filter, func(v Version) error {
		i := sort.Search(len(parts), func(i int) bool { return parts[i].End > v.Since })
		if i == len(parts) || !parts[i].Holds(v.Since) || parts[i].run != v.Run || bytes.Equal(v.Key, last) {
			return nil
		}
		last = v.Key
		return yield(parts[i].layer, &v.Version)
	})
}

// Formats counts by format the frames that a layer has in a span of time.
func Formats(view View, layer Layer, in feed.Window) (tally.Formats, error) {
	parts, err := segments(view, layer, in)
	all := tally.Formats{}
	for i := 0; i < len(parts) && err == nil; i++ {
		var formats tally.Formats
		formats, err = view.Formats(parts[i].run, parts[i].Window)
		all.Merge(formats)
	}
	return all, err
}
