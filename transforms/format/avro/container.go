package avro

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/plumbline/plumbline/transforms/feed"
)

// These are part of the format of a container.
const (
	containerMagic = "Obj\x01"
	syncSize       = 16
)

// maxEmpty is how many more records than bytes a block may hold.
const maxEmpty = 4096

var errCutContainer = errors.New("the Avro container is cut short")

// IsContainer reports whether head starts an object container.
func IsContainer(head []byte) bool { return bytes.HasPrefix(head, []byte(containerMagic)) }

// A Record is one record of a container. It is valid until the next is read.
type Record struct {
	JSON []byte
	// Binary is the record as it was written, without its container.
	Binary  []byte
	Unknown []string
}

// Containers reads object containers, one at a time, and keeps their schemas
// compiled. The zero value is ready to use.
type Containers struct {
	// Reader is the schema that records are read into. Nil means each container's own.
	Reader *Schema

	readers map[string]*Reader
	cached  int // bytes of their schemas
	codecs  codecs
	in      bufio.Reader
	buffer  bytes.Buffer
	json    []byte
}

type header struct {
	reader *Reader
	codec  string
	sync   [syncSize]byte
}

// Records yields the records of the container in r, and ends at the first
// error. It holds one block at a time.
func (c *Containers) Records(r io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		c.in.Reset(r)
		h, err := c.header()
		for more := true; more && err == nil; {
			if _, err = c.in.Peek(1); err == io.EOF { //nolint:errorlint // a wrapped EOF is input that was cut short
				return
			} else if err == nil {
				more, err = c.block(h, yield)
			}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errCutContainer
		}
		if err != nil {
			yield(Record{}, err)
		}
	}
}

func (c *Containers) header() (h header, err error) {
	if magic, err := c.take(int64(len(containerMagic))); err != nil {
		return h, err
	} else if !IsContainer(magic) {
		return h, errors.New("not an Avro container")
	}
	for {
		count, err := binary.ReadVarint(&c.in)
		if count < 0 && err == nil {
			count = -count
			_, err = binary.ReadVarint(&c.in) // the size in bytes
		}
		if count == 0 && err == nil {
			break
		}
		for ; count > 0 && err == nil; count-- {
			err = c.entry(&h)
		}
		if err != nil {
			return h, err
		}
	}
	if _, err = io.ReadFull(&c.in, h.sync[:]); err == nil && h.reader == nil {
		err = errors.New("the Avro container has no schema")
	}
	return h, err
}

// entry reads one key of the header, and its value.
func (c *Containers) entry(h *header) error {
	key, err := c.bytes()
	if err != nil {
		return err
	}
	isSchema, isCodec := string(key) == "avro.schema", string(key) == "avro.codec"
	value, err := c.bytes()
	switch {
	case err != nil:
	case isCodec:
		h.codec = string(value)
	case isSchema && h.reader == nil:
		h.reader, err = c.compile(value)
	}
	return err
}

func (c *Containers) compile(text []byte) (*Reader, error) {
	if r := c.readers[string(text)]; r != nil {
		return r, nil
	}
	writer, err := Parse(feed.Schema{Text: string(text)})
	if err != nil {
		return nil, fmt.Errorf("the container's header: %w", err)
	}
	if c.cached += len(text); c.readers == nil || c.cached > maxSchema {
		c.readers, c.cached = map[string]*Reader{}, len(text)
	}
	r := NewReader(writer, c.Reader)
	c.readers[string(text)] = r
	return r, nil
}

// block yields the records of one block, and reports whether more are wanted.
func (c *Containers) block(h header, yield func(Record, error) bool) (more bool, err error) {
	count, err := binary.ReadVarint(&c.in)
	if err != nil {
		return false, err
	}
	block, err := c.bytes()
	if err != nil {
		return false, err
	}
	if sync, err := c.in.Peek(syncSize); err != nil {
		return false, err
	} else if [syncSize]byte(sync) != h.sync {
		return false, errors.New("the Avro container is damaged: a block lacks its sync marker")
	}
	_, _ = c.in.Discard(syncSize) // they are buffered
	if block, err = c.codecs.unpack(h.codec, block); err != nil {
		return false, err
	}
	if count < 0 || count > int64(len(block))+maxEmpty {
		return false, fmt.Errorf("the Avro container is damaged: a block of %d bytes claims %d records", len(block), count)
	}
	left := allowance(len(block))
	for range count {
		var rest []byte
		if c.json, rest, err = h.reader.next(c.json[:0], block); err != nil {
			return false, err
		}
		if left -= int64(len(c.json)); left < 0 {
			return false, errors.New("a block of the Avro container expands to over 256 times its size")
		}
		if !yield(Record{c.json, block[:len(block)-len(rest)], h.reader.unknown}, nil) {
			return false, nil
		}
		block = rest
	}
	if len(block) > 0 {
		return false, fmt.Errorf("the Avro container is damaged: %d bytes follow a block's last record", len(block))
	}
	return true, nil
}

// bytes reads a length, and that many bytes. They are valid until the next call.
func (c *Containers) bytes() ([]byte, error) {
	size, err := binary.ReadVarint(&c.in)
	if err != nil {
		return nil, err
	}
	if size < 0 || size > maxBlock {
		return nil, fmt.Errorf("the Avro container is damaged, or %w", errLargeBlock)
	}
	return c.take(size)
}

// take grows its buffer as bytes arrive, so a false length costs nothing.
func (c *Containers) take(size int64) ([]byte, error) {
	c.buffer.Reset()
	_, err := io.CopyN(&c.buffer, &c.in, size)
	return c.buffer.Bytes(), err
}
