package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// objects cuts JSON text into its rows: the objects at the top level, or in
// arrays at the top level. It only matches brackets, so that it can count lines
// and stop at the limits before a parser sees the row.
type objects struct {
	r       *bufio.Reader
	line    int
	inArray bool
	raw     []byte
}

// read returns the next object, valid until the next call, or io.EOF.
func (o *objects) read() (raw []byte, line int, err error) {
	if err := o.seek(); err == io.EOF { //nolint:errorlint // a wrapped EOF is input that was cut short
		return nil, 0, err
	} else if err != nil {
		return nil, 0, atLine(o.line, err)
	}
	line = o.line
	if err := o.cut(); err != nil {
		return nil, 0, atLine(line, err)
	}
	o.line += bytes.Count(o.raw, []byte("\n"))
	return o.raw, line, nil
}

// seek moves to the brace that opens the next object.
func (o *objects) seek() error {
	for {
		c, err := o.r.ReadByte()
		switch {
		case err == io.EOF && o.inArray:
			return errors.New("the file ends before its array is closed")
		case err != nil:
			return err
		case c == '{':
			return o.r.UnreadByte()
		case c == '\n':
			o.line++
		case c == '[' && !o.inArray, c == ']' && o.inArray:
			o.inArray = !o.inArray
		case c != ' ' && c != '\t' && c != '\r' && c != ',':
			rest, _ := o.r.Peek(40) // as much as there is
			rest, _, _ = bytes.Cut(rest, []byte("\n"))
			return fmt.Errorf("a row must be a JSON object, not %q", append([]byte{c}, rest...))
		}
	}
}

// cut reads through the bracket that closes the object.
func (o *objects) cut() error {
	o.raw = o.raw[:0]
	var n nesting
	for {
		if _, err := o.r.Peek(1); err == io.EOF {
			return errors.New("the object that starts here is never closed")
		} else if err != nil {
			return err
		}
		chunk, _ := o.r.Peek(o.r.Buffered()) // buffered bytes cannot fail
		used, err := n.scan(chunk)
		if err != nil {
			return err
		}
		if len(o.raw)+used > maxRow {
			return errTooLong
		}
		o.raw = append(o.raw, chunk[:used]...)
		if _, err := o.r.Discard(used); err != nil || n.depth == 0 {
			return err
		}
	}
}

// nesting follows brackets and strings from one chunk to the next.
type nesting struct {
	depth             int
	inString, escaped bool
}

// scan returns how much of chunk belongs to the object.
func (n *nesting) scan(chunk []byte) (int, error) {
	for i, c := range chunk {
		switch {
		case n.escaped:
			n.escaped = false
		case n.inString:
			if c == '\n' {
				return 0, errors.New("a string is not closed before its line ends")
			}
			n.escaped, n.inString = c == '\\', c != '"'
		case c == '"':
			n.inString = true
		case c == '{' || c == '[':
			if n.depth++; n.depth > maxDepth {
				return 0, errTooDeep
			}
		case c == '}' || c == ']':
			if n.depth--; n.depth == 0 {
				return i + 1, nil
			}
		}
	}
	return len(chunk), nil
}
