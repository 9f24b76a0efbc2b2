package pipelines_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/io/files"
	"github.com/plumbline/plumbline/io/input"
	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/pipelines"
	"github.com/plumbline/plumbline/transforms/block"
)

func (s *scene) sendFile(name string, data []byte) (*pipelines.Sent, error) {
	return s.sendWith(name, data, pipelines.SendOptions{Columns: input.Columns{Source: "shop", Seq: "n", Time: "at"}, Partitions: 1})
}

func (s *scene) sendWith(name string, data []byte, o pipelines.SendOptions) (*pipelines.Sent, error) {
	path := filepath.Join(s.t.TempDir(), name)
	require.NoError(s.t, os.WriteFile(path, data, 0o600))
	file, err := files.Open(path)
	require.NoError(s.t, err)
	defer file.Close()
	return s.Send(s.t.Context(), s.feed, file, o)
}

func TestSendForeseesWhatTheStreamSetsAside(t *testing.T) {
	s := newScene(t, 1, "")
	s.send(sale(1, "11:00:00", "1"))
	s.catchUp()
	sent, err := s.sendFile("rows.csv", []byte("shop,n,at,amount\na,1,2026-03-28 11:00:00,2\nb,1,2026-03-28 10:00:00,4\na,2,1999-01-01 00:00:00,8\n"))
	require.NoError(t, err)
	assert.EqualValues(t, 3, sent.Frames)
	assert.Equal(t, map[block.Reason]int64{block.Late: 1, block.TooOld: 1}, sent.Asides)
	assert.EqualValues(t, 2, sent.First[block.Late].Offset)
	assert.Equal(t, block.Counts{Accepted: 1, Late: 1, DeadLetters: 1}, s.catchUp())
	s.assertRows(lambda.Stream, "28 11:00 1m0s 2 total=3 open")
}

func TestBadRowStopsSendBeforeAnythingIsSent(t *testing.T) {
	s := newScene(t, 1, "")
	_, err := s.sendFile("rows.csv", []byte("shop,n,at,amount\na,1,2026-03-28 11:00:00,2\na,2,never,4\n"))
	require.ErrorContains(t, err, "line 3")
	assert.Empty(t, s.messages())
}

func TestDamageInAFrameFileBecomesADeadLetter(t *testing.T) {
	s := newScene(t, 1, "")
	sent, err := s.sendFile("frames.bin", slices.Concat(sale(1, "10:00:00", "1").bytes(), []byte("junk"), sale(2, "10:00:01", "2").bytes()))
	require.NoError(t, err)
	assert.Equal(t, map[block.Reason]int64{block.Malformed: 1}, sent.Asides)
	assert.Equal(t, block.Counts{Accepted: 2, DeadLetters: 1}, s.catchUp())
}

func TestTopicThatSendMakesTakesARowOf10MB(t *testing.T) {
	s := newScene(t, 1, "framing: none, fields: {id: id, time: at}")
	s.feed.Topic += "-made"
	t.Cleanup(func() { s.feed.Topic = strings.TrimSuffix(s.feed.Topic, "-made") })
	t.Cleanup(s.deleteTopic)
	rows := "id,at,amount,note\na,2026-03-28,1,\nb,2026-03-28,2," + strings.Repeat("x", 10<<20)
	sent, err := s.sendWith("rows.csv", []byte(rows), pipelines.SendOptions{Partitions: 1})
	require.NoError(t, err)
	assert.Empty(t, sent.Asides)
	assert.Equal(t, block.Counts{Accepted: 2}, s.catchUp())
}

func TestRowsOfOneKeyKeepTheirOrderAndOthersAreSpread(t *testing.T) {
	rows := "shop,n\n"
	for n := range 12 {
		rows += fmt.Sprintf("a,%d\n", n)
	}
	for settings, partitions := range map[string]int{"fields: {source: shop, seq: n}": 1, "latest: {key: shop, version: n}": 1, "fields: {id: shop}": 1, "": 3} {
		t.Run(settings, func(t *testing.T) {
			s := newScene(t, 3, "framing: none, "+settings)
			sent, err := s.sendWith("rows.csv", []byte(rows), pipelines.SendOptions{})
			require.NoError(t, err)
			assert.Empty(t, sent.Asides)
			messages := s.messages()
			require.Len(t, messages, 12)
			for _, m := range messages {
				n := m.Offset
				if partitions > 1 {
					n = n*3 + int64(m.Partition)
				}
				assert.JSONEq(t, fmt.Sprintf(`{"shop":"a","n":%d}`, n), string(m.Value))
			}
		})
	}
}
