package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/decimal"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/totals"
)

// maxPages is how many days of a range are shown in full.
const maxPages = 3

// page is one day's report, for a person to read.
type page struct {
	*app
	feed       string
	identities identities
	*lambda.Report
}

var gravity = []lambda.Status{lambda.Mismatch, lambda.Incomplete, lambda.Suspect, lambda.Explained, lambda.Match}

// printPages follows the table of verdicts with the gravest days in full.
func printPages(pages []page) {
	pages = slices.Clone(pages)
	if len(pages) > 1 {
		pages = slices.DeleteFunc(pages, func(p page) bool { return p.Status == lambda.Match && len(p.DeadLetters()) == 0 })
	}
	slices.SortStableFunc(pages, func(a, b page) int { return slices.Index(gravity, a.Status) - slices.Index(gravity, b.Status) })
	for i, p := range pages {
		if i == maxPages {
			p.printf("\n%s more to see, as in: %s\n", plural(int64(len(pages)-i), "day"), p.onDay("report"))
			return
		}
		p.print()
	}
}

func (p page) print() {
	verdict := map[lambda.Status]string{lambda.Match: "the layers agree", lambda.Explained: "every difference has a cause"}[p.Status]
	p.printf("\n%s %s: %s, %s\n", p.feed, p.Day.Date, strings.ToUpper(string(p.Status)), printable(verdict+strings.Join(p.Notes, "; ")))
	if p.Unchecked == "" {
		p.printAmounts()
	}
	p.printf("\n")
	table := newTable(p.app)
	section := func(title string, lines ...string) {
		for _, line := range lines {
			_, _ = fmt.Fprintf(table, "  %s\t%s\n", title, printable(line))
			title = ""
		}
	}
	section("dead letters", p.deadLetters()...)
	section("filtered", p.filtered()...)
	section("formats", p.formats()...)
	section("no value for", p.nulls()...)
	section("worst windows", p.worst()...)
	section("samples", p.samples()...)
	section("latest", p.entities()...)
	section("next", p.next()...)
	_ = table.Flush() // a failure shows when standard output is flushed
}

// printAmounts leads from the stream's totals, through the causes, to the batch's.
func (p page) printAmounts() {
	table := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', tabwriter.AlignRight)
	line := func(title, records string, value func(feed.Measure) string) {
		_, _ = fmt.Fprintf(table, "%-13s\t%s\t", title, records)
		for _, m := range measuresOf(p.Report) {
			_, _ = fmt.Fprintf(table, "%s\t", padded(value(m), p.places(m)))
		}
		_, _ = fmt.Fprintln(table)
	}
	layer := func(title string, t *totals.Total) {
		line(title, count(t.Count), func(m feed.Measure) string { return amount(t.Measure(m.Name, m.Op).Result()) })
	}
	p.printf("\n")
	_, _ = fmt.Fprintf(table, "%13s\trecords\t", "")
	for _, m := range measuresOf(p.Report) {
		_, _ = fmt.Fprintf(table, "%s\t", printable(m.Name))
	}
	_, _ = fmt.Fprintln(table)
	layer("stream", &p.Stream)
	for _, cause := range lambda.Causes {
		if worth := p.Causes[cause]; worth != nil {
			line("  "+string(cause), count(worth.Records), func(m feed.Measure) string {
				value := worth.In(m)
				if m.Op == feed.Sum && value.Float() > 0 {
					return "+" + amount(value)
				}
				return amount(value)
			})
		}
	}
	layer("batch", &p.Batch)
	_ = table.Flush()
}

// places returns the most decimal places that a measure has on the page, so that its points line up.
func (p page) places(m feed.Measure) int {
	values := []decimal.Decimal{p.Stream.Measure(m.Name, m.Op).Result(), p.Batch.Measure(m.Name, m.Op).Result()}
	for _, worth := range p.Causes {
		values = append(values, worth.In(m))
	}
	most := 0
	for _, value := range values {
		_, fraction, _ := strings.Cut(amount(value), ".")
		most = max(most, len(fraction))
	}
	return most
}

// padded adds zeros to an amount until it has that many decimal places.
func padded(amount string, places int) string {
	whole, fraction, _ := strings.Cut(amount, ".")
	if amount == absent || places <= len(fraction) {
		return amount
	}
	return whole + "." + fraction + strings.Repeat("0", places-len(fraction))
}

// oneLineOf returns the counts as a line, or no line if there are none.
func oneLineOf[K ~string](counts map[K]int64) []string {
	if len(counts) == 0 {
		return nil
	}
	return []string{joined(counted(counts))}
}

func (p page) deadLetters() []string {
	lines := oneLineOf(p.DeadLetters())
	if len(lines) > 0 && p.Run != nil {
		lines[0] += " (" + lambda.Percent(p.DeadLetterShare()) + " of frames)"
	}
	return lines
}

func (p page) nulls() []string { return oneLineOf(p.Nulls()) }

func (p page) filtered() []string {
	if p.Run == nil || p.Run.Counts.Filtered == 0 {
		return nil
	}
	return []string{plural(p.Run.Counts.Filtered, "record")}
}

// formats has nothing to say of a day that is all in one, and as its schema has it.
func (p page) formats() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Formats)) {
		f := p.Formats[name]
		line := name + " " + count(f.Frames)
		if f.Failures > 0 {
			line += ", " + count(f.Failures) + " unreadable"
		}
		if len(f.Unknown) > 0 {
			line += ", unknown fields: " + joined(counted(f.Unknown))
		} else if len(p.Formats) == 1 {
			return nil
		}
		lines = append(lines, line)
	}
	return lines
}

func (p page) entities() []string {
	if p.Latest == nil {
		return nil
	}
	lines := []string{"entities " + count(p.Latest.Count) + ", the same in both layers"}
	if len(p.Latest.Causes) > 0 {
		lines[0] += " but for " + joined(counted(p.Latest.Causes))
	}
	for _, e := range p.Latest.Samples {
		lines = append(lines, fmt.Sprintf("%s: %s is at version %s in the stream, and %s in the batch", e.Cause, e.Key, cmp.Or(e.Stream, absent), cmp.Or(e.Batch, absent)))
	}
	return lines
}

func (p page) worst() (lines []string) {
	for _, w := range p.Worst {
		lines = append(lines, fmt.Sprintf("%s  stream %s, batch %s: %s", w.Start, count(w.StreamCount), count(w.BatchCount), joined(w.Causes)))
	}
	return lines
}

func (p page) samples() (lines []string) {
	for _, s := range p.Samples {
		what := fmt.Sprintf("in window %s", s.Time)
		switch where := position(s.Position.Partition, s.Position.Offset); s.Reason {
		case "":
		case block.Late:
			what = fmt.Sprintf("of %s came %s later, at %s", s.Time, delay(s.Arrived.Sub(s.Time)), where)
		default:
			what = fmt.Sprintf("of %s was refused as %s, at %s", s.Time, s.Reason, where)
		}
		lines = append(lines, fmt.Sprintf("%s: %s %s", s.Cause, p.identities.describe(s.Identity), what))
	}
	return lines
}

func (p page) onDay(command string) string {
	return p.command("%s --feed %s --from %s", command, p.feed, p.Day.Date)
}

// next returns the commands that mend the day or, if it needs none, that show more.
func (p page) next() []string {
	reconcile := p.onDay("reconcile")
	switch {
	case p.Run == nil && p.Day.End > feed.Now():
		return []string{p.onDay("windows --by hour") + "  # the day has not ended"}
	case p.Run == nil && len(p.Losses) == 0:
		return []string{p.onDay("backfill"), reconcile}
	case p.Outdated:
		return []string{reconcile}
	case p.Status == lambda.Mismatch:
		return []string{
			p.onDay("backfill --force"), reconcile,
			p.command("stream --feed %s --rewind %s", p.feed, p.Day.Start) + "  # if it is the stream that is wrong",
		}
	case p.Has(lambda.Unread) && !p.Run.FromFiles():
		return []string{p.command("stream --feed %s --until-caught-up", p.feed) + "  # unless it is running", p.onDay("backfill"), reconcile}
	case len(p.Losses) > 0:
		return []string{p.onDay("gaps")}
	}
	var lines []string
	if p.Causes[lambda.Late] != nil {
		lines = append(lines, p.onDay("late"))
	}
	if len(p.DeadLetters()) > 0 {
		lines = append(lines, p.onDay("dlq list"))
	}
	if len(lines) == 0 {
		return []string{p.onDay("windows --by hour")}
	}
	return lines
}
