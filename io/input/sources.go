package input

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
)

var errChanged = errors.New("the file was changed while it was being read")

// Numberer gives each source of a feed the number that its frames have.
type Numberer interface {
	Number(ctx context.Context, feed string, sources []string) (map[string]uint32, error)
}

// sources numbers the sources of rows that become frames. A first pass, which only checks the rows, collects them.
type sources struct {
	seen map[string]bool
	// numbers is nil in that pass. It leaves out the sources that are written as their number.
	numbers map[string]uint32
}

func (s *sources) number(source string) (uint32, error) {
	if s.numbers == nil {
		s.seen[source] = true
		return 0, nil
	}
	if number, named := s.numbers[source]; named {
		return number, nil
	}
	number, err := strconv.ParseUint(source, 10, 32)
	if err != nil {
		return 0, errChanged
	}
	return uint32(number), nil
}

// Number ends the pass that checks the rows. Only the messages that are read after it have their sources.
func (r *Reader) Number(ctx context.Context, store Numberer) (err error) {
	if len(r.seen) == 0 {
		return nil
	}
	r.numbers, err = store.Number(ctx, r.feed.Name, slices.Sorted(maps.Keys(r.seen)))
	maps.DeleteFunc(r.numbers, func(source string, number uint32) bool { return source == string(sourceKey(number)) })
	return err
}
