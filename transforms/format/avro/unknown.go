package avro

import "slices"

// maxVisits ends the search of a schema whose types each hold the next twice.
const maxVisits = 100_000

// A search collects the dotted names of the writer's fields that the reader lacks.
type search struct {
	names  []string
	above  []*step // a recursive type is searched once
	visits int
}

func (f *search) visit(s *step, path string) {
	if f.visits++; s == nil || f.visits > maxVisits || len(f.above) > maxDepth || slices.Contains(f.above, s) {
		return
	}
	f.above = append(f.above, s)
	f.visit(s.items, path)
	for _, branch := range s.branches {
		f.visit(branch, path)
	}
	for _, m := range s.members {
		if name := dotted(path, m.name); m.key != nil {
			f.visit(m.step, name)
		} else if len(f.names) < maxUnknown && !slices.Contains(f.names, name) {
			f.names = append(f.names, name)
		}
	}
	f.above = f.above[:len(f.above)-1]
}
