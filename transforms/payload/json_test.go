package payload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const absent = "(absent)"

var named = []string{"a", "a.b", "a.b.c", "ab", "é"}

// read returns the text of each of fields.
func read(j *JSON, payload string) (texts []string, err error) {
	values, err := j.Read([]byte(payload))
	for _, value := range values {
		if value == nil {
			value = []byte(absent)
		}
		texts = append(texts, string(value))
	}
	return texts, err
}

var payloads = []struct{ payload, field, want string }{
	{`{}`, "a", absent},
	{`{"a":null}`, "a", absent},
	{`{"a":""}`, "a", ""},
	{" {\n\"a\" :\t12.30 , \"b\":1} \r\n", "a", "12.30"},
	{`{"a": "x\"\n\u00e9\ud83d\ude00"}`, "a", "x\"\né😀"},
	{`{"a":true}`, "a", "true"},
	{`{"a": [1, {"b":2}]}`, "a", `[1, {"b":2}]`},
	{`{"a":[{"b":2}]}`, "a.b", absent},
	{`{"a":"{\"b\":2}"}`, "a.b", absent},
	{`{"a":{"b":{"c":1}}}`, "a.b.c", "1"},
	{`{"a.b.c":1}`, "a.b.c", "1"},
	{`{"a.b":{"c":1}}`, "a.b.c", "1"},
	{`{"a":{"b.c":1}}`, "a.b.c", "1"},
	{`{"x":{"a":1},"b":{"c":1},"A":1,"":1}`, "a", absent},
	{`{"a":{"b":1}}`, "ab", absent},
	{`{"\u00e9":1}`, "é", "1"},
	{`{"a":1,"a":2}`, "a", "2"},
	{`{"a":1,"a":null}`, "a", absent},
}

var refused = []string{
	``, ` `, `[]`, `1`, `null`, `"a"`, `{`, `{"a"`, `{"a":`, `{"a":1`, `{"a":1,}`, `{"x":01}`, `{"a":1.}`, `{"x":[1,]}`, `{a:1}`, `{"x":NaN}`,
	`{"x":"\q"}`, "{\"a\":\"\n\"}", `{}{}`, `{} x`, `{},`, `{}"`, `{}"abc`, `{}tru`, `{}-`, `{}[`, `{}{`, `{}1`, "{}\x00",
	`{"x":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + `}`,
}

func TestFieldsAreFound(t *testing.T) {
	j := NewJSON(named)
	for _, c := range payloads {
		texts, err := read(j, c.payload)
		require.NoError(t, err, c.payload)
		assert.Equal(t, c.want, texts[slices.Index(named, c.field)], c.payload)
	}
}

func TestOnlyOneWholeObjectIsRead(t *testing.T) {
	j := NewJSON(named)
	for _, payload := range refused {
		_, err := read(j, payload)
		require.Error(t, err, "%.40q", payload)
	}
}

// A decoder that kept its depth from a payload cut short would refuse good ones in the end.
func TestRefusedPayloadsLeaveNoTrace(t *testing.T) {
	j := NewJSON(named)
	for range 20000 {
		_, err := read(j, `{"a":1,"x":[[`)
		require.Error(t, err)
	}
	texts, err := read(j, `{"ab":[1]}`)
	require.NoError(t, err)
	assert.Equal(t, []string{absent, absent, absent, "[1]", absent}, texts)
}

// flatten notes every value of a valid object under its dotted path. The last of several wins.
func flatten(t *testing.T, object []byte, prefix string, texts map[string]string) {
	d := json.NewDecoder(bytes.NewReader(object))
	_, err := d.Token()
	for err == nil && d.More() {
		var key json.Token
		var raw json.RawMessage
		key, err = d.Token()
		require.NoError(t, d.Decode(&raw))
		path, text := fmt.Sprint(prefix, key), string(raw)
		switch raw[0] {
		case '{':
			flatten(t, raw, path+".", texts)
		case '"':
			require.NoError(t, json.Unmarshal(raw, &text))
		case 'n':
			text = absent
		}
		texts[path] = text
	}
	require.NoError(t, err)
}

func requireAgreesWithEncodingJSON(t *testing.T, payload string) {
	got, err := read(NewJSON(named), payload)
	valid := json.Valid([]byte(payload)) && strings.TrimSpace(payload)[0] == '{'
	require.Equal(t, valid, err == nil, "%q: %v", payload, err)
	if !valid || !utf8.ValidString(payload) { // encoding/json mends what is not UTF-8
		return
	}
	want := map[string]string{}
	for _, field := range named {
		want[field] = absent
	}
	flatten(t, []byte(payload), "", want)
	for i, field := range named {
		if !strings.ContainsRune(want[field], utf8.RuneError) { // parsers mend half a surrogate pair in different ways
			require.Equal(t, want[field], got[i], "%s in %q", field, payload)
		}
	}
}

func TestRandomPayloadsAgreeWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var object func(depth int) string
	object = func(depth int) string {
		var members []string
		for range random.IntN(4) {
			value := pick(`1`, `-0.5e3`, `null`, `false`, `""`, `"x"`, `[{"b":1}]`, `"`+pick(`\ud83d`, `\ude00`, `\t`)+pick(`\ud83d`, `\ude00`, `\u0041`, `\n`, `é`, ``)+`"`)
			if depth > 0 && random.IntN(2) == 0 {
				value = object(depth - 1)
			}
			members = append(members, `"`+pick("a", "b", "c", "a.b", "b.c", "ab", "a.", "", `\u0061`, "é")+`":`+pick("", " ")+value+pick("", "\n"))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	for range 5000 {
		payload := object(2)
		requireAgreesWithEncodingJSON(t, payload)
		at := random.IntN(len(payload))
		requireAgreesWithEncodingJSON(t, payload[:at]+pick("", `"`, "}", ",", "\\", "0")+payload[at+1:])
	}
}

func FuzzJSON(f *testing.F) {
	for _, c := range payloads {
		f.Add(c.payload)
	}
	for _, payload := range refused[:len(refused)-1] {
		f.Add(payload)
	}
	f.Fuzz(requireAgreesWithEncodingJSON)
}
