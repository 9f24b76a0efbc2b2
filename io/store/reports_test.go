package store

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
)

func TestReportNamesTheLateRecord(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		assert.Nil(t, s.report(day(0)))
		s.begin().live(0)
		r := s.report(day(0))
		assert.Equal(t, lambda.Explained, r.Status)
		assert.Equal(t, "3", r.Causes[lambda.Late].In(s.feed.Measures[0]).String())
		assert.Equal(t, []lambda.Differences{difference(noon, 3)}, s.differences(day(0)))
		assert.Nil(t, s.other("clicks").report(day(0)))
	})
}

func difference(window feed.Time, seq uint64) lambda.Differences {
	return lambda.Differences{Date: day(0).Date, Window: window, Cause: lambda.Late, Records: coverage.Coverage{seqs(seq, seq)}.Pack()}
}

func TestLatestCheckWinsWithItsOwnDifferences(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		report := func(note string) *lambda.Report {
			return &lambda.Report{Facts: lambda.Facts{Day: day(0)}, Status: lambda.Explained, Notes: []string{note}}
		}
		first, slow, last := s.startCheck(), s.startCheck(), s.startCheck()
		s.putDifferences(first, difference(noon, 1))
		s.putReport(first, report("first"))
		s.putDifferences(last, difference(noon+minute, 3), difference(noon, 2), difference(noon, 2))
		assert.Equal(t, []lambda.Differences{difference(noon, 1)}, s.differences(day(0)), "only a report makes them visible")

		s.putReport(last, report("a NUL \x00 and 'quotes'"))
		s.putDifferences(slow, difference(noon, 9))
		s.putReport(slow, report("slow"))
		assert.Equal(t, report("a NUL \x00 and 'quotes'"), s.report(day(0)))
		assert.Equal(t, []lambda.Differences{difference(noon, 2), difference(noon+minute, 3)}, s.differences(day(0)))
		assert.EqualValues(t, 2, s.rows()["differences"])
	})
}
