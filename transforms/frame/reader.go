package frame

import (
	"errors"
	"io"
	"iter"
)

// damageLimit cuts a long stretch of damage into pieces that a broker takes as messages.
const damageLimit = 512 << 10

// All walks the frames of a stream of any length. It yields the same Scanner each time, valid until the next.
func All(r io.Reader) iter.Seq2[*Scanner, error] {
	return func(yield func(*Scanner, error) bool) {
		// A frame that starts in the first half of the buffer ends inside it.
		buf, held := make([]byte, 2*MaxSize+damageLimit), 0
		for {
			n, err := io.ReadFull(r, buf[held:])
			ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
			if err != nil && !ended {
				yield(nil, err)
				return
			}
			var s Scanner
			data, at := buf[:held+n], 0
			s.Reset(data)
			for (ended || at < MaxSize) && s.Scan() {
				whole := s.Bytes
				for len(whole) > 0 && (ended || at < MaxSize) {
					if s.Damage != 0 {
						s.Bytes = whole[:min(len(whole), damageLimit)]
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
