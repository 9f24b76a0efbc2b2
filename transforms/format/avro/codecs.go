package avro

import (
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"fmt"
	"io"

	"github.com/twmb/avro/ocf"
)

// codecs unpacks the blocks of containers.
type codecs struct {
	zstd ocf.Codec // kept for its decoder, which starts no goroutine and needs no Close
}

func (c *codecs) unpack(name string, block []byte) (_ []byte, err error) {
	switch name {
	case "", "null":
	case "deflate":
		block, err = bounded(ocf.DeflateCodec(flate.DefaultCompression), block)
	case "snappy":
		block, err = bounded(ocf.SnappyCodec(), block)
	case "zstandard":
		if c.zstd == nil {
			c.zstd = ocf.MustZstdCodec(nil, nil)
		}
		block, err = bounded(c.zstd, block)
	case "bzip2":
		block, err = io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(block)), maxBlock+1))
		if len(block) > maxBlock {
			err = errLargeBlock
		}
	default:
		return nil, fmt.Errorf("the Avro container's codec is %.20q: use deflate, snappy, zstandard or bzip2", name)
	}
	if err != nil {
		return nil, fmt.Errorf("unpack an Avro block of %s, of at most 64 MiB: %w", name, err)
	}
	return block, nil
}

func bounded(codec ocf.Codec, block []byte) ([]byte, error) {
	return codec.(ocf.BoundedDecompressor).DecompressBounded(block, maxBlock)
}
