package interop

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/transforms/format"
)

// notes is a session whose one feed takes every format.
func notes(t *testing.T) *session {
	s := newSession(t, `feeds:
  notes:
    topic: $TOPIC
    framing: none
    format: auto
    schema: [note.avsc, note.proto]
    fields: {id: n, time: ts}
    measures: {total: {sum: n}}
`)
	s.write("note.avsc", `{"type":"record","name":"Note","fields":[{"name":"text","type":"string"},{"name":"n","type":"long"},{"name":"ts","type":"string"}]}`)
	s.write("note.proto", `syntax = "proto3"; message Note { string text = 1; int64 n = 2; string ts = 3; }`)
	return s
}

func (s *session) send(as string, n int, text string) {
	s.write("note.jsonl", fmt.Sprintf(`{"text":%q,"n":%d,"ts":"%sT12:00:00Z"}`+"\n", text, n, day))
	s.run("send", "note.jsonl", "--as", as)
}

// create makes the topic, which takes messages of 16 MiB, and returns a client that writes to it.
func (s *session) create() *kgo.Client {
	client, err := kgo.NewClient(kgo.SeedBrokers(s.broker), kgo.DefaultProduceTopic(s.topic))
	require.NoError(s, err)
	s.Cleanup(client.Close)
	_, err = kadm.NewClient(client).CreateTopic(s.Context(), 1, 1, map[string]*string{"max.message.bytes": new("16777216")}, s.topic)
	require.NoError(s, err)
	return client
}

func TestAnOutageOfTheRegistryPausesTheStream(t *testing.T) {
	t.Parallel()
	s := notes(t)
	client := s.create()
	s.send("avro", 1, "before")
	log, err := os.Create(filepath.Join(s.dir, "log"))
	require.NoError(t, err)
	defer log.Close()
	cmd := s.command("stream")
	cmd.Stderr = log
	job, err := rig.Start(cmd)
	require.NoError(t, err)
	defer job.End(os.Kill)
	await := func(what string, happened func() bool) {
		for started := time.Now(); !happened(); time.Sleep(100 * time.Millisecond) {
			said, _ := os.ReadFile(log.Name())
			require.Less(t, time.Since(started), 2*time.Minute, "%s\n%s", what, said)
		}
	}
	counted := func(n int) func() bool {
		return func() bool {
			windows := s.run("windows")
			return len(windows) == 1 && windows[0].Count == n
		}
	}
	await("the first record", counted(1))

	// The stream has yet to meet this schema.
	s.registry.SeedSchema("other-value", 1, 9, sr.Schema{Type: sr.TypeJSON, Schema: "{}"})
	s.registry.Down()
	require.NoError(t, client.ProduceSync(t.Context(), kgo.StringRecord("\x00\x00\x00\x00\x09"+`{"n":2,"ts":"`+day+`T12:00:00Z"}`)).FirstErr())
	s.send("json", 3, "behind it")
	await("a word of the outage", func() bool {
		said, _ := os.ReadFile(log.Name())
		return strings.Contains(string(said), "waiting: schema registry at 127.0.0.1")
	})
	assert.True(t, counted(1)(), "the stream went past a message that it could not read")

	s.registry.Up()
	await("the other records", counted(3))
	assert.Empty(t, s.run("dlq", "list"))
}

func TestMessagesOf10MBWorkInEachFormat(t *testing.T) {
	t.Parallel()
	s := notes(t)
	s.create()
	var text strings.Builder
	for text.Len() < 10_000_000 {
		text.WriteString(rand.Text())
	}
	total := 0
	for n, as := range format.Writable {
		s.send(as, n, text.String())
		total += n
	}
	for _, job := range [][]string{{"stream", "--until-caught-up"}, {"backfill", "--from", day}} {
		assert.Equal(t, len(format.Writable), s.run(job...)[0].Accepted, job[0])
	}
	assert.EqualValues(t, total, s.run("windows")[0].Measures["total"].IntPart())
	assert.Equal(t, "match", s.run("reconcile", "--from", day)[0].Status)
}

// decodePairs reads `a=1 b=2`. It panics on a word with no equals sign.
func decodePairs(dst, payload []byte) ([]byte, error) {
	fields := map[string]string{}
	for word := range strings.FieldsSeq(string(payload)) {
		pair := strings.Split(word, "=")
		fields[pair[0]] = pair[1]
	}
	object, err := json.Marshal(fields)
	return append(dst, object...), err
}

func TestAUsersMainKeepsTheWholeCommand(t *testing.T) {
	t.Parallel()
	s := newSession(t, "feeds: {meters: {topic: $TOPIC, framing: none, format: pairs, fields: {id: n, time: ts}, measures: {kwh: {sum: kwh}}}}")
	client := s.create()
	for _, fields := range []string{"n=1 kwh=0.1", "n=2 kwh=0.2", "n=2 kwh=0.2", "n=3 kwh"} {
		require.NoError(t, client.ProduceSync(t.Context(), kgo.StringRecord(fields+" ts="+day+"T12:00:00Z")).FirstErr())
	}
	for _, job := range [][]string{{"stream", "--until-caught-up"}, {"backfill", "--from", day}} {
		got := s.run(job...)[0]
		assert.Equal(t, []int{2, 1}, []int{got.Accepted, got.Duplicates}, job[0])
	}
	assert.Equal(t, "0.3", s.run("windows")[0].Measures["kwh"].String())
	letters := s.run("dlq", "list")
	require.Len(t, letters, 1)
	assert.Equal(t, "payload", letters[0].Reason)
	assert.Contains(t, letters[0].Detail, "the decoder panicked")
}
