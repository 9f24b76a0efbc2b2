package guess

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plumbline/plumbline/transforms/feed"
)

var (
	groupName  = regexp.MustCompile(`(^|_)(region|country|type|kind|category|status|currency|channel)$`)
	amountName = regexp.MustCompile(`(^|_)(amount|total|revenue|cost|fee|qty|quantity|units|bytes|cents)(_|$)`)
)

const (
	maxGroups      = 30
	maxGroupValue  = 100
	maxSuggestions = 4
)

// groupBy chooses a field with few values, each of which comes again.
func (t *table) groupBy() (all Settings) {
	columns := t.free(func(c *Column) bool {
		return feed.InPayload(c.Name) && c.Name != feed.BySource && c.numbers < c.present &&
			len(c.distinct) > 1 && len(c.distinct) <= min(maxGroups, c.present/2) &&
			!slices.ContainsFunc(c.distinct, func(v string) bool { return len(v) > maxGroupValue || !utf8.ValidString(v) })
	})
	slices.SortStableFunc(columns, func(a, b *Column) int {
		return trueFirst(groupName.MatchString(a.words), groupName.MatchString(b.words))
	})
	for i, c := range columns[:min(len(columns), maxSuggestions)] {
		s := set("group_by", List(c.Name), "it has only %d values", len(c.distinct))
		s.Off = i > 0 || anyID.MatchString(c.words)
		all = append(all, s)
	}
	if all == nil {
		return Settings{suggest("group_by", "[region]", "default none; `source`, or payload fields")}
	}
	return all
}

// measures sums the fields that are named as amounts, and suggests the mean of other numbers.
func (t *table) measures() (all Settings) {
	columns := t.free(func(c *Column) bool {
		return feed.InPayload(c.Name) && c.numbers == c.present &&
			!anyID.MatchString(c.words) && !seqName.MatchString(c.words) && !updates.MatchString(c.words)
	})
	slices.SortStableFunc(columns, func(a, b *Column) int {
		return trueFirst(amountName.MatchString(a.words), amountName.MatchString(b.words))
	})
	for _, c := range columns[:min(len(columns), maxSuggestions)] {
		field := c.Name
		if !plain.MatchString(field) || strings.HasPrefix(field, "record.") { // it would be read as an expression
			field = "record[" + strconv.Quote(field) + "]"
		}
		if amountName.MatchString(c.words) {
			all = append(all, set(Scalar(c.Name), "{sum: "+Scalar(field)+"}", "it is always a number, and is named as an amount"))
		} else {
			all = append(all, suggest(Scalar(c.Name), "{mean: "+Scalar(field)+"}", "it is always a number"))
		}
	}
	if all == nil {
		return Settings{suggest("revenue", "{sum: price * qty}", "default none; sum, min, max or mean of a field or an expression")}
	}
	return all
}
