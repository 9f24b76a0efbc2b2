package avro

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro/ocf"
)

func containerOf(t testing.TB, records int, options ...ocf.WriterOpt) []byte {
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, holding(t, `"long"`).parsed, append(options, ocf.WithBlockCount(2), ocf.WithSyncMarker(syncMarker))...)
	require.NoError(t, err)
	for i := range records {
		require.NoError(t, w.Encode(map[string]any{"x": i}))
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func readAll(c *Containers, file []byte) (text string, err error) {
	for record, err := range c.Records(bytes.NewReader(file)) {
		if err != nil {
			return text, err
		}
		text += string(record.JSON)
	}
	return text, nil
}

func TestEachCodecIsReadWithOneCompiledSchema(t *testing.T) {
	c := &Containers{Reader: schemaOf(t, recordOf(`{"name":"y","aliases":["x"],"type":"long"}`))}
	for _, codec := range []ocf.Codec{nil, ocf.DeflateCodec(1), ocf.SnappyCodec(), ocf.MustZstdCodec(nil, nil)} {
		text, err := readAll(c, containerOf(t, 3, ocf.WithCodec(codec)))
		require.NoError(t, err)
		assert.Equal(t, `{"y":0}{"y":1}{"y":2}`, text)
	}
	assert.Len(t, c.readers, 1)
}

func TestCutContainerIsAnError(t *testing.T) {
	file, empty := containerOf(t, 2), len(containerOf(t, 0))
	for size := range file {
		if _, err := readAll(new(Containers), file[:size]); size != empty {
			require.ErrorIs(t, err, errCutContainer, size)
		}
	}
}

func TestDamagedBlockIsRefused(t *testing.T) {
	sync := string(syncMarker[:])
	bomb, err := ocf.DeflateCodec(1).Compress(make([]byte, maxBlock+1))
	require.NoError(t, err)
	for _, c := range []struct{ codec, block, want string }{
		{"null", "\x02" + long(1<<40), "over 64 MiB"},
		{"null", long(1<<40) + "\x00" + sync, "claims 1099511627776 records"},
		{"null", "\x02\x04ab" + sync, "1 bytes follow"},
		{"null", "\x02\x02a" + strings.ToUpper(sync), "sync marker"},
		{"xz", "\x02\x02a" + sync, `codec is "xz"`},
		{"bzip2", "\x02\x08abcd" + sync, "bzip2 data invalid"},
		{"deflate", "\x02" + string(appendSized(nil, bomb)) + sync, "at most 64 MiB"},
	} {
		file := []byte(containerMagic + "\x04")
		for _, text := range []string{"avro.schema", `"long"`, "avro.codec", c.codec} {
			file = appendSized(file, text)
		}
		_, err := readAll(new(Containers), append(file, "\x00"+sync+c.block...))
		require.ErrorContains(t, err, c.want)
	}
}

func TestRecordsOfABlockShareOneLimit(t *testing.T) {
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, holding(t, `{"type":"array","items":"null"}`).parsed)
	require.NoError(t, err)
	for range 100 {
		_, err = w.Write([]byte(long(100_000) + "\x00"))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	_, err = readAll(new(Containers), file.Bytes())
	require.ErrorContains(t, err, "expands")
}

var objects = []string{
	`{}`,
	`{"n":9223372036854775807,"big":9223372036854775808,"price":0.1,"tiny":-0.00000000000000000001,"s":"007","at":"2026-03-28","no":null}`,
	`{"a":[],"b":[1,2.5,"",null,true,[1],["x"],{"k":{"k":1}}],"c":{"a":{}}}`,
	`{"unit price":1.5,"":"x","a":1,"A":false}`,
	`{"a":1,"A":2}`,
}

func TestPackedObjectReadsBackExactlyAndAlwaysPacksTheSame(t *testing.T) {
	var p Packer
	for _, object := range objects {
		file, err := p.Append(nil, []byte(object))
		require.NoError(t, err)
		text, err := readAll(new(Containers), file)
		require.NoError(t, err)
		assert.Equal(t, object, text)

		strict, err := ocf.NewReader(bytes.NewReader(file))
		require.NoError(t, err)
		require.NoError(t, strict.Decode(new(any)))
		for range 20 {
			again, err := new(Packer).Append(nil, []byte(object))
			require.NoError(t, err)
			require.Equal(t, file, again)
		}
	}
}

func FuzzPackedObjectCanBeRead(f *testing.F) {
	for _, object := range objects {
		f.Add([]byte(object))
	}
	f.Fuzz(func(t *testing.T, object []byte) {
		if file, err := new(Packer).Append(nil, object); err == nil {
			_, err = readAll(new(Containers), file)
			require.NoError(t, err)
		}
	})
}

func FuzzContainerErrorIsOneLine(f *testing.F) {
	f.Add(containerOf(f, 3))
	f.Add(containerOf(f, 3, ocf.WithCodec(ocf.SnappyCodec())))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, err := readAll(new(Containers), file)
		require.NotContains(t, fmt.Sprint(err), "\n")
	})
}
