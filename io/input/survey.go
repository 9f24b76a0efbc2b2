package input

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/plumbline/plumbline/io/encode"
	"github.com/plumbline/plumbline/transforms/feed"
)

// Survey is files in which every row has been checked.
type Survey struct {
	// Days lists those that have messages, in order.
	Days []feed.Day
	// Messages counts them by date.
	Messages map[string]int64

	set      Set
	reader   *Reader
	calendar *feed.Calendar
}

// NewSurvey starts a survey at a time.
func NewSurvey(f feed.Feed, c Columns, now feed.Time) (*Survey, error) {
	switch {
	case f.Identity() == feed.ByPosition:
		return nil, fmt.Errorf("feed %s tells records apart by their place in Kafka, which files do not have: give it fields.id, or fields.source and fields.seq", f.Name)
	case f.Timeless():
		return nil, fmt.Errorf("feed %s takes its event times from Kafka's timestamps, which files do not have: give it fields.time", f.Name)
	}
	calendar, err := feed.NewCalendar(f)
	if err != nil {
		return nil, err
	}
	reader, err := NewReader(f, c, encode.Rows(f))
	return &Survey{Messages: map[string]int64{}, set: Set{Feed: f, Columns: c, Now: now}, reader: reader, calendar: calendar}, err
}

// Add reads a file to its end.
func (s *Survey) Add(ctx context.Context, path string) error {
	file, day := File{Path: path, First: feed.Earliest}, feed.Day{}
	for m, err := range s.reader.open(ctx, path) {
		if err != nil {
			return err
		}
		if file.Messages++; m.Timestamp < s.set.Feed.MinTime {
			continue
		}
		at := min(m.Timestamp, s.set.Now)
		if file.First == feed.Earliest {
			file.First = at
		}
		if !day.Holds(at) {
			day = s.note(at)
		}
		s.Messages[day.Date]++
	}
	if file.Messages > 0 && file.First == feed.Earliest {
		return fmt.Errorf("%s: it has no whole frame or row from min_time on, which is %s", path, s.set.Feed.MinTime)
	}
	s.set.Files = append(s.set.Files, file)
	return nil
}

func (s *Survey) note(at feed.Time) feed.Day {
	i := sort.Search(len(s.Days), func(i int) bool { return s.Days[i].End > at })
	if i == len(s.Days) || !s.Days[i].Holds(at) {
		s.Days = slices.Insert(s.Days, i, s.calendar.Day(at))
	}
	return s.Days[i]
}

// Set numbers the sources, and returns the files for a pipeline to read.
func (s *Survey) Set(ctx context.Context, store Numberer) (*Set, error) {
	err := s.reader.Number(ctx, store)
	s.set.Numbers = s.reader.numbers
	return &s.set, err
}
