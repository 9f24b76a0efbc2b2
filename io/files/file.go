// Package files reads rows of CSV, JSON, Avro and Parquet as people and
// programs save them, and tells those from files of binary frames. The format
// is told from the content, never from the name.
package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/plumbline/plumbline/transforms/format/avro"
	"github.com/plumbline/plumbline/transforms/instant"
)

// These bytes are part of their formats.
var (
	frameMagic = []byte{0xCA, 0xFE, 0xBE, 0xEF}
	gzipMagic  = []byte{0x1F, 0x8B}
	zstdMagic  = []byte{0x28, 0xB5, 0x2F, 0xFD}
)

// A File is an input that can be read any number of times. It is not safe for
// concurrent use.
type File struct {
	content *io.SectionReader // sized at Open, so every pass over a growing file reads the same rows
	close   func() error
	frames  bool

	binaryRows iter.Seq2[[]byte, error] // of Avro or Parquet, else nil
	stops      []func()                 // end the passes over binaryRows
	unpacked   *File                    // a copy of packed content, for a reader that must seek

	// What surveys found, by column, so that none runs twice.
	orders map[string]instant.Order
	marks  map[string]mark
}

// Open opens the file at path, or standard input for "-". A pipe is first
// copied to a temporary file. Gzip and zstd are unpacked as they are read.
func Open(path string) (*File, error) {
	if path == "-" {
		return spool(os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return newFile(file, info.Size(), file.Close)
	}
	defer func() { _ = file.Close() }()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%q is a directory", path)
	}
	return spool(file)
}

func spool(r io.Reader) (*File, error) {
	temp, err := os.CreateTemp("", "plumbline-")
	if err != nil {
		return nil, fmt.Errorf("spool input: %w", err)
	}
	// Removed at once, so that a killed process leaves nothing. Windows refuses that.
	closeTemp := temp.Close
	if os.Remove(temp.Name()) != nil {
		closeTemp = func() error { return errors.Join(temp.Close(), os.Remove(temp.Name())) }
	}
	size, err := io.Copy(temp, r)
	if err != nil {
		_ = closeTemp()
		return nil, fmt.Errorf("spool input: %w", err)
	}
	return newFile(temp, size, closeTemp)
}

func newFile(r io.ReaderAt, size int64, closeFile func() error) (*File, error) {
	f := &File{
		content: io.NewSectionReader(r, 0, size),
		close:   closeFile,
		orders:  map[string]instant.Order{},
		marks:   map[string]mark{},
	}
	var head []byte
	raw, err := f.Raw()
	if err == nil {
		head, err = io.ReadAll(io.LimitReader(raw, frameSearch))
	}
	if err != nil {
		_ = closeFile()
		return nil, err
	}
	switch {
	case avro.IsContainer(head):
		f.binaryRows = f.avroRows
	case isParquet(head):
		f.binaryRows = f.parquetRows
	default:
		// The magic holds 0xFE, which no UTF-8 text does.
		f.frames = bytes.Contains(head, frameMagic)
	}
	return f, nil
}

// Close releases the file, and its temporary copies if it has any.
func (f *File) Close() error {
	for _, stop := range f.stops {
		stop()
	}
	if f.unpacked != nil {
		return errors.Join(f.unpacked.Close(), f.close())
	}
	return f.close()
}

// IsFrames reports whether the unpacked content is binary frames: it is not Avro
// or Parquet, and its first 64 KiB hold a frame's magic bytes, so it is not UTF-8 text.
func (f *File) IsFrames() bool { return f.frames }

// Raw returns the unpacked bytes from the start. Each reader has its own
// position, and is valid until Close.
func (f *File) Raw() (io.Reader, error) {
	r := bufio.NewReaderSize(io.NewSectionReader(f.content, 0, f.content.Size()), bufferSize)
	magic, err := peek(r, len(zstdMagic))
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(magic, gzipMagic):
		unpacked, err := gzip.NewReader(r)
		if err != nil {
			return nil, fmt.Errorf("unpack gzip: %w", err)
		}
		return unpacker{unpacked, "gzip"}, nil
	case bytes.HasPrefix(magic, zstdMagic):
		// With one worker the decoder starts no goroutine, and needs no Close.
		unpacked, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, fmt.Errorf("unpack zstd: %w", err)
		}
		return unpacker{unpacked, "zstd"}, nil
	}
	return r, nil
}

// seekable returns the unpacked bytes, from a temporary file if they are packed.
func (f *File) seekable() (*io.SectionReader, error) {
	if f.unpacked == nil {
		raw, err := f.Raw()
		if _, packed := raw.(unpacker); !packed {
			return f.content, err
		}
		if f.unpacked, err = spool(raw); err != nil {
			return nil, err
		}
	}
	return f.unpacked.content, nil
}

// An unpacker names its format in errors, so that a cut archive is not taken
// for a cut row or frame.
type unpacker struct {
	r      io.Reader
	format string
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is input that was cut short
		err = fmt.Errorf("unpack %s: %w", u.format, err)
	}
	return n, err
}

// peek returns the next n bytes, or all that are left.
func peek(r *bufio.Reader, n int) ([]byte, error) {
	head, err := r.Peek(n)
	if err == io.EOF {
		err = nil
	}
	return head, err
}
