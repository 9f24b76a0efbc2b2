package store

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/tally"
	"github.com/plumbline/plumbline/transforms/topic"
)

// entities returns the site of an unframed feed that has a filter, and keeps versions.
func (s *site) entities() *site {
	e := s.other("entities")
	e.feed.Unframed, e.feed.Header = true, feed.Header{Source: feed.HeaderPrefix + "till", Seq: "n", Time: "ts"}
	e.feed.Where, e.feed.Latest = "v != 0", feed.Versions{Key: feed.KeyField, Version: "v"}
	return e
}

func update(seq uint64, at feed.Time, key string, version int) topic.Message {
	return topic.Message{
		Timestamp: at, Key: []byte(key), Headers: topic.Headers(nil).With("till", []byte("north")),
		Value: fmt.Appendf(nil, `{"n":%d,"ts":%d,"v":%d}`, seq, at, version),
	}
}

// update streams a day of two entities, with a record that is filtered and one that is late.
func (st *stream) update(n int) {
	at, seq := day(n).Start+12*hour, uint64(10*n)
	st.read(update(seq+1, at, "b", 10), update(seq+2, at, "a", 1), update(seq+3, at, "a", 0))
	st.read(update(seq+4, at+hour, "b", 9), update(seq+5, at, "a", 2))
}

// versions writes each stored version as its key, its number, whether it is altered, and its payload.
func (s *site) versions() []string {
	return gather(s, func(tx *Tx, yield func(string) error) error {
		return tx.Versions(lambda.VersionFilter{In: feed.Always}, func(v lambda.Version) error {
			return yield(fmt.Sprintf("%s %s %t %s", v.Key, v.Number, v.Altered, v.Payload))
		})
	})
}

func (s *site) formats() tally.Formats {
	return look(s, func(tx *Tx) (tally.Formats, error) { return tx.Formats(lambda.StreamRun, feed.Always) })
}

func (s *site) filtered() []coverage.Packed {
	return gather(s, func(tx *Tx, yield func(coverage.Packed) error) error {
		return tx.Filtered(lambda.StreamRun, feed.Always, func(_ feed.Time, p coverage.Packed) error { return yield(p) })
	})
}

func TestRetriedCommitKeepsTheHighestVersionsAndCountsOnce(t *testing.T) {
	conform(t, func(t *testing.T, s *site) {
		s = s.entities()
		st := s.begin()
		st.update(0)
		require.NoError(t, st.Commit(t.Context(), st.commit(update(6, noon+hour, "a", -3))))
		assert.Equal(t, []string{
			fmt.Sprintf(`a 2 false {"n":5,"ts":%d,"v":2}`, noon), fmt.Sprintf(`b 10 false {"n":1,"ts":%d,"v":10}`, noon),
		}, s.versions())
		assert.Equal(t, tally.Formats{feed.JSON: {Frames: 6, Unknown: map[string]int64{}}}, s.formats())
		assert.Len(t, s.filtered(), 1)
		late := s.asides(lambda.AsideFilter{})
		require.Len(t, late, 1)
		assert.Equal(t, []string{"a", "north"}, []string{string(late[0].Key), string(late[0].Headers.Get("till"))})
	})
}
