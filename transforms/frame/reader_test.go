package frame

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outline gives the length of each frame, and that of each stretch of damage as a negative number.
type outline []int

func (o outline) add(length int, damage Damage) outline {
	switch n := len(o) - 1; {
	case damage == 0:
		return append(o, length)
	case n >= 0 && o[n] < 0:
		o[n] -= length
		return o
	default:
		return append(o, -length)
	}
}

// walk requires that frames yields every byte of data, with damage in pieces of at most piece.
func walk(t *testing.T, data []byte, frames func(func(*Scanner, error) bool), piece int) (o outline) {
	for s, err := range frames {
		require.NoError(t, err)
		require.True(t, bytes.HasPrefix(data, s.Bytes))
		require.False(t, s.Damage != 0 && len(s.Bytes) > piece)
		o, data = o.add(len(s.Bytes), s.Damage), data[len(s.Bytes):]
	}
	require.Empty(t, data)
	return o
}

func outlineOf(message []byte) (o outline) {
	for _, p := range scan(message) {
		o = o.add(len(p.bytes), p.damage)
	}
	return o
}

func TestNoFrameIsLostAtTheBuffersEdge(t *testing.T) {
	const longest, piece = 100, 16
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var data []byte
		for range 20 {
			f := Frame{Seq: random.Uint64(), Payload: make([]byte, random.IntN(longest-headerV1-crcLength+1))}
			switch data = f.Append(data); random.IntN(4) {
			case 0:
				data = data[:len(data)-random.IntN(30)]
			case 1:
				data = append(data, make([]byte, random.IntN(5*longest))...)
			}
		}
		r := iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(data)))
		require.Equal(t, outlineOf(data), walk(t, data, all(r, longest, piece), piece))
	}
}

func TestLargestFramesAfterDamage(t *testing.T) {
	largest := (&Frame{Payload: make([]byte, MaxSize-headerV1-crcLength)}).Append(nil)
	data := slices.Concat(make([]byte, MaxSize+1), largest, largest)
	assert.Equal(t, outline{-MaxSize - 1, MaxSize, MaxSize}, walk(t, data, All(bytes.NewReader(data)), damageLimit))
}

func TestCompressedFileCutShortIsAnError(t *testing.T) {
	var last error
	for _, err := range All(io.MultiReader(bytes.NewReader(sealed(wireV1)), iotest.ErrReader(io.ErrUnexpectedEOF))) {
		last = err
	}
	require.ErrorIs(t, last, io.ErrUnexpectedEOF)
}

func FuzzAll(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		const longest, piece = 64, 8
		got, want := walk(t, data, all(bytes.NewReader(data), longest, piece), piece), outlineOf(data)
		// Beyond resyncEffort headers a scanner may give up, and where it does depends on its buffer.
		if slices.Max(append(want, 0)) <= longest && bytes.Count(data, []byte(magic)) < resyncEffort {
			require.Equal(t, want, got)
		}
	})
}
