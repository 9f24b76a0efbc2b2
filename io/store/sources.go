package store

import (
	"context"
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/plumbline/plumbline/transforms/worker"
)

// MaxName is the most bytes that a source's name can have.
const MaxName = 1000

// namedSources is the first number given to a name, far above those that people count with.
const namedSources = 1 << 31

// Names maps the number of a source that was sent under a name, in decimal, to that name.
type Names map[string]string

// Of returns the name of a source, or its number if it has none.
func (n Names) Of(source string) string {
	if name, ok := n[source]; ok {
		return name
	}
	return source
}

// Source returns the number of the source with a name. Any other text it returns as it is.
func (n Names) Source(name string) string {
	for source, known := range n {
		if known == name {
			return source
		}
	}
	return name
}

func (n Names) has(number uint32) bool {
	_, ok := n[decimal(number)]
	return ok
}

// Names returns the names of the feed's sources.
func (t *Tx) Names() (Names, error) {
	names := Names{}
	var source, name string
	return names, t.each(`SELECT source, name FROM sources WHERE feed = $1`, nil, list(&source, &name), func() error {
		names[source] = name
		return nil
	})
}

// Number returns a number for each source, of which no two are alike and none ever changes. A source that is
// written as a 32-bit number keeps it. A name starts from its hash, so that it mostly gets the same in any store.
func (s *Store) Number(ctx context.Context, feed string, sources []string) (numbers map[string]uint32, err error) {
	err = s.write(ctx, worker.Brief, feed, func(t *Tx) error {
		if _, err := t.lock(); err != nil {
			return err
		}
		taken, err := t.Names()
		if err != nil {
			return err
		}
		var rows [][]any
		if numbers, rows, err = assign(taken, sources); err != nil {
			return pass(err)
		}
		return t.insert("sources", rows, "")
	})
	return numbers, err
}

func assign(taken Names, sources []string) (numbers map[string]uint32, rows [][]any, err error) {
	numbers = map[string]uint32{}
	for source, name := range taken {
		numbers[name], _ = asNumber(source)
	}
	give := func(name string, number uint32) {
		if numbers[name] = number; number >= namedSources { // no name can collide with a lower one
			taken[decimal(number)], rows = name, append(rows, list(number, name))
		}
	}
	for _, source := range sources {
		_, known := numbers[source]
		if number, ok := asNumber(source); ok && !known {
			if name, clash := taken[source]; clash {
				return nil, nil, fmt.Errorf("the source %s has the number that %q was given earlier; write it as a name, such as s%s", source, name, source)
			}
			give(source, number)
		}
	}
	for _, name := range sources {
		if _, known := numbers[name]; known {
			continue
		}
		if len(name) > MaxName || name != clean(name) {
			return nil, nil, fmt.Errorf("the source %.40q is not text of at most %d bytes", name, MaxName)
		}
		number := uint32(xxh3.HashString(name)) | namedSources
		for taken.has(number) {
			number = (number + 1) | namedSources
		}
		give(name, number)
	}
	return numbers, rows, nil
}

// asNumber reads a source that is a number as Go writes one. So 007 is a name, and not the source 7.
func asNumber(source string) (uint32, bool) {
	n, err := strconv.ParseUint(source, 10, 32)
	return uint32(n), err == nil && decimal(uint32(n)) == source
}

func decimal(n uint32) string { return strconv.FormatUint(uint64(n), 10) }
