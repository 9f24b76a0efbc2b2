package input

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/frame"
	"github.com/plumbline/plumbline/transforms/topic"
)

var (
	noon = feed.At(time.Date(2026, 3, 28, 12, 0, 0, 0, time.UTC))
	now  = noon.Add(72 * time.Hour)
)

func write(t *testing.T, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

type numberAll uint32

func (n numberAll) Number(_ context.Context, _ string, sources []string) (map[string]uint32, error) {
	numbers := map[string]uint32{}
	for _, source := range sources {
		numbers[source] = uint32(n)
	}
	return numbers, nil
}

func survey(t *testing.T, content string) (*Survey, *Set) {
	s, err := NewSurvey(feed.New("orders"), Columns{}, now)
	require.NoError(t, err)
	require.NoError(t, s.Add(t.Context(), write(t, filepath.Join(t.TempDir(), "input"), content)))
	in, err := s.Set(t.Context(), numberAll(1<<31))
	require.NoError(t, err)
	return s, in
}

func readAll(t *testing.T, in *Set) (messages []topic.Message, err error) {
	for m, err := range in.messages(t.Context(), 0) {
		if err != nil {
			return messages, err
		}
		messages = append(messages, m)
	}
	return messages, nil
}

func TestDamageAndBadTimesStayOnTheDaysOfTheFile(t *testing.T) {
	at := func(t feed.Time) []byte { return (&frame.Frame{Time: int64(t)}).Append(nil) }
	later := noon.Add(24 * time.Hour)
	s, in := survey(t, string(slices.Concat([]byte("junk"), at(noon), at(later), at(5), []byte("junk"), at(now+1))))
	messages, err := readAll(t, in)
	require.NoError(t, err)
	var times []feed.Time
	for _, m := range messages {
		times = append(times, m.Timestamp)
	}
	assert.Equal(t, []feed.Time{noon, noon, later, later, later, now}, times)
	var dates []string
	for _, day := range s.Days {
		dates = append(dates, day.Date)
	}
	assert.Equal(t, []string{"2026-03-28", "2026-03-29", "2026-03-31"}, dates)
}

func TestFileMayGrowButNotChange(t *testing.T) {
	const header, a, b = "source,seq,time\n", "a,1,2026-03-28\n", "b,1,2026-03-28\n"
	_, in := survey(t, header+a+a)
	write(t, in.Files[0].Path, header+a+a+b+"half a ro")
	messages, err := readAll(t, in)
	require.NoError(t, err)
	assert.Len(t, messages, 2)
	for _, content := range []string{header + a, header + a + b} {
		write(t, in.Files[0].Path, content)
		_, err = readAll(t, in)
		assert.ErrorIs(t, err, errChanged)
	}
}

func TestGlobTakesEachFileOnce(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"a.csv", "[x].csv", "deep/er/b.csv", "deep/.b.csv", "c.txt"} {
		write(t, path(name), "")
	}
	paths, err := Glob([]string{path("deep/**/*"), path("[x].csv"), path("{a,b}.csv"), path("deep/../a.csv")})
	require.NoError(t, err)
	assert.Equal(t, []string{path("[x].csv"), path("a.csv"), path("deep/er/b.csv")}, paths)
	for pattern, want := range map[string]string{"*.json": "matches no file", "no/such/*": "matches no file", "deep": "is a folder", "[": "syntax error"} {
		_, err := Glob([]string{path("a.csv"), path(pattern)})
		assert.ErrorContains(t, err, want)
	}
}
