package guess

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

var (
	seqName    = regexp.MustCompile(`(^|_)(seq|sequence)(_?(no|nr|num|number|id))?$`)
	countName  = regexp.MustCompile(`^(n|counter|serial)$`)
	sourceName = regexp.MustCompile(`(^|_)(source|src|device|dev|sensor|producer|sender|host|node|session|station|meter|instance)(_?(id|name))?$`)
)

// dense is the least share, in percent, of a source's seqs that follow the one before.
const dense = 75

// sourceAndSeq chooses a field that counts up by one within each value of another, if there is one.
func (t *table) sourceAndSeq() Settings {
	seqs := t.free(func(c *Column) bool {
		return (seqName.MatchString(c.words) || countName.MatchString(c.words)) && c.unsigned(64)
	})
	sources := t.free(func(c *Column) bool {
		return c.everywhere() && (sourceName.MatchString(c.words) || len(c.distinct) > 1 && !timeName.MatchString(c.words))
	})
	// Of two that fit, the finer is safer: a user's seqs may start again in each session.
	slices.SortStableFunc(sources, func(a, b *Column) int {
		return cmp.Or(trueFirst(sourceName.MatchString(a.words), sourceName.MatchString(b.words)), len(b.distinct)-len(a.distinct))
	})
	epochs := t.free(func(c *Column) bool { return c.words == "epoch" && c.unsigned(32) })
	for _, seq := range seqs {
		for _, source := range sources {
			steps, ones := steps(source, seq)
			named := seqName.MatchString(seq.words) && sourceName.MatchString(source.words)
			if source == seq || steps == 0 || 100*ones < dense*steps || !named && steps < enough ||
				!seqName.MatchString(seq.words) && !sourceName.MatchString(source.words) ||
				t.clashes(append([]*Column{source, seq}, epochs[:min(1, len(epochs))]...)...) > 0 {
				continue
			}
			source.taken, seq.taken = true, true
			chosen := Settings{
				set("source", Scalar(source.Name), "each of its %d values numbers its own records", len(source.distinct)),
				set("seq", Scalar(seq.Name), "it counts up within a source, and never repeats with another payload; see `restarts` if it can start again"),
			}
			if len(epochs) > 0 {
				epochs[0].taken = true
				chosen = append(chosen, set("epoch", Scalar(epochs[0].Name), "its name says so"))
			}
			return chosen
		}
	}
	return nil
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// unsigned reports whether every record has a whole number of at most so many bits here.
func (c *Column) unsigned(bits int) bool {
	return !slices.ContainsFunc(c.values, func(v string) bool {
		_, err := strconv.ParseUint(v, 10, bits)
		return err != nil
	})
}

// steps counts the steps between each source's seqs, and those of them that are 1. It passes over each source's
// widest step if the source has more, since that is the part of the topic that was not sampled.
func steps(source, seq *Column) (steps, ones int) {
	bySource := map[string][]uint64{}
	for i, name := range source.values {
		n, _ := strconv.ParseUint(seq.values[i], 10, 64)
		bySource[name] = append(bySource[name], n)
	}
	for _, seqs := range bySource {
		slices.Sort(seqs)
		seqs = slices.Compact(seqs)
		wide := 0
		for i := 1; i < len(seqs); i++ {
			if seqs[i] == seqs[i-1]+1 {
				ones++
				steps++
			} else {
				wide++
			}
		}
		if wide > 0 && wide < len(seqs)-1 {
			wide--
		}
		steps += wide
	}
	return steps, ones
}
