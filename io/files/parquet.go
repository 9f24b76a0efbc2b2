package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// Writers aim for pages of 1 MiB, but some check the size only every 1,024 values.
const (
	maxPage       = 256 << 20
	maxPageValues = 32 << 20
)

var errColumnLength = errors.New("its columns differ in length")

// isParquet looks past the magic, which could start a CSV header, to the
// control byte that starts a page or the footer.
func isParquet(head []byte) bool {
	return len(head) > 4 && bytes.HasPrefix(head, []byte("PAR1")) && head[4] < ' ' && !strings.ContainsRune("\t\r\n", rune(head[4]))
}

func damaged(cause any) error {
	return fmt.Errorf("the Parquet file is damaged or cut short: %.200s", strings.Join(strings.Fields(fmt.Sprint(cause)), " "))
}

// parquetRows yields the rows of a Parquet file. It holds one page of each column.
func (f *File) parquetRows(yield func([]byte, error) bool) {
	if err := f.readParquet(func(row []byte) bool { return yield(row, nil) }); err != nil {
		yield(nil, err)
	}
}

func (f *File) readParquet(yield func([]byte) bool) (err error) {
	defer func() {
		// The library trusts the indexes and lengths inside a page.
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
	}()
	content, err := f.seekable()
	if err != nil {
		return err
	}
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damaged(err)
	}
	var a assembler
	root, err := a.plan(file.Root(), levels{})
	if err != nil {
		return err
	}
	for i, group := range file.RowGroups() {
		if err := checkPages(content, &file.Metadata().RowGroups[i]); err != nil {
			return err
		}
		if more, err := a.readGroup(root, group, yield); !more {
			return err
		}
	}
	return nil
}

func (a *assembler) readGroup(root *parquetField, group parquet.RowGroup, yield func([]byte) bool) (more bool, err error) {
	for i, chunk := range group.ColumnChunks() {
		a.cursors[i].open(chunk)
		defer a.cursors[i].close()
	}
	for range group.NumRows() {
		a.row = a.row[:0]
		if err := a.value(root); err != nil || !yield(a.row) {
			return false, err
		}
	}
	for _, c := range a.cursors {
		if _, ok, err := c.peek(); err != nil {
			return false, err
		} else if ok {
			return false, damaged(errColumnLength)
		}
	}
	return true, nil
}

// checkPages reads the headers of a row group's pages before the library
// allocates what they claim.
func checkPages(content io.ReaderAt, group *format.RowGroup) error {
	var r bufio.Reader
	for _, column := range group.Columns {
		m := &column.MetaData
		start := cmp.Or(m.DictionaryPageOffset, m.DataPageOffset)
		for end := start + m.TotalCompressedSize; start < end && m.NumValues > 0; {
			rest := io.NewSectionReader(content, start, end-start)
			r.Reset(rest)
			var h format.PageHeader
			if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(&r)).Decode(&h); err != nil {
				return damaged(err)
			}
			values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues)
			if h.CompressedPageSize < 0 || max(h.CompressedPageSize, h.UncompressedPageSize) > maxPage || values > maxPageValues {
				return errors.New("the Parquet file is damaged, or has a page of over 256 MiB or 32 million values")
			}
			read, _ := rest.Seek(0, io.SeekCurrent) // which cannot fail
			start += read - int64(r.Buffered()) + int64(h.CompressedPageSize)
		}
	}
	return nil
}

// A cursor reads the values of one column in one row group.
type cursor struct {
	pages  parquet.Pages
	page   parquet.Page
	reader parquet.ValueReader
	values []parquet.Value // unread, in buffer. Their bytes lie in page
	buffer [64]parquet.Value
}

func (c *cursor) open(chunk parquet.ColumnChunk) { *c = cursor{pages: chunk.Pages()} }

func (c *cursor) close() {
	parquet.Release(c.page)
	_ = c.pages.Close() // it only returns buffers
}

// peek returns the next value, if there is one. Its bytes are valid until the value after it is peeked.
func (c *cursor) peek() (v parquet.Value, ok bool, err error) {
	for len(c.values) == 0 {
		if c.page == nil {
			if c.page, err = c.pages.ReadPage(); err == io.EOF { //nolint:errorlint // a wrapped EOF is input that was cut short
				return v, false, nil
			} else if err != nil {
				return v, false, damaged(err)
			}
			c.reader = c.page.Values()
		}
		n, err := c.reader.ReadValues(c.buffer[:])
		if err != nil && !errors.Is(err, io.EOF) {
			return v, false, damaged(err)
		}
		if c.values = c.buffer[:n]; n == 0 {
			parquet.Release(c.page)
			c.page = nil
		}
	}
	return c.values[0], true, nil
}

// take returns the next value, which must be there.
func (c *cursor) take() (parquet.Value, error) {
	v, ok, err := c.peek()
	if ok {
		c.values = c.values[1:]
	} else if err == nil {
		err = damaged(errColumnLength)
	}
	return v, err
}
