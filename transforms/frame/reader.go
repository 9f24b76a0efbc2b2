package frame

import (
	"io"
	"iter"
)

// damageLimit cuts a long stretch of damage into pieces that a broker takes as messages.
const damageLimit = 512 << 10

// All walks the frames of a stream of any length. It yields the same Scanner each time, valid until the next.
func All(r io.Reader) iter.Seq2[*Scanner, error] { return all(r, MaxSize, damageLimit) }

// all is All for frames of up to longest bytes, and damage in pieces of up to piece.
func all(r io.Reader, longest, piece int) iter.Seq2[*Scanner, error] {
	return func(yield func(*Scanner, error) bool) {
		// A frame that starts in the first half of the buffer ends inside it.
		buf, held := make([]byte, 2*longest+piece), 0
		for {
			n, err := fill(r, buf[held:])
			ended := err == io.EOF //nolint:errorlint // a wrapped EOF is input that was cut short
			if err != nil && !ended {
				yield(nil, err)
				return
			}
			var s Scanner
			data, at := buf[:held+n], 0
			s.Reset(data)
			for (ended || at < longest) && s.Scan() {
				whole := s.Bytes
				for len(whole) > 0 && (ended || at < longest) {
					if s.Damage != 0 {
						s.Bytes = whole[:min(len(whole), piece)]
					}
					whole, at = whole[len(s.Bytes):], at+len(s.Bytes)
					if !yield(&s, nil) {
						return
					}
				}
			}
			if ended {
				return
			}
			held = copy(buf, data[at:])
		}
	}
}

// fill reads until buf is full or r fails. After io.ReadFull, the io.ErrUnexpectedEOF of a compressed file that was
// cut short would pass for the end of a whole one.
func fill(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	return n, err
}
