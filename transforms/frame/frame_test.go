package frame

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These frames are written out from the format, and not by Append. Each lacks its CRC.
const (
	//         magic    ver header total    source   seq              time             payload length
	wireV1     = "CAFEBEEF 01 0023 0000002A 01020304 F1F2F3F4F5F6F7F8 0000019CA9463A00 00000003 616263"
	wireLegacy = "CAFEBEEF 01 001B 0000002A 01020304 F1F2F3F4F5F6F7F8 0000019CA9463A00 00000003 616263"
	// After the payload's length: epoch, algorithm, fingerprint length, fingerprint.
	wireV2     = "CAFEBEEF 02 002D 00000034 01020304 F1F2F3F4F5F6F7F8 0000019CA9463A00 00000003 00000009 02 04 364B3FB7 616263"
	wireV2More = "CAFEBEEF 02 002F 00000036 01020304 F1F2F3F4F5F6F7F8 0000019CA9463A00 00000003 00000009 02 04 364B3FB7 EEEE 616263"
)

var (
	frameV1 = Frame{Source: 0x01020304, Seq: 0xF1F2F3F4F5F6F7F8, Time: 0x19CA9463A00, Payload: []byte("abc")}
	frameV2 = Frame{
		Source: 0x01020304, Epoch: 9, Seq: 0xF1F2F3F4F5F6F7F8, Time: 0x19CA9463A00, Payload: []byte("abc"),
		Algorithm: CRC32C, Claim: unhex("364B3FB7"),
	}
)

func unhex(text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

// sealed ends a frame with its CRC, after replacing each old text with its new one.
func sealed(wire string, oldNew ...string) []byte {
	b := unhex(strings.NewReplacer(oldNew...).Replace(wire))
	return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

// sealedShort ends a frame with a CRC that leaves out bytes 23 to 26.
func sealedShort(wire string) []byte {
	b := unhex(wire)
	return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(slices.Concat(b[:23], b[27:])))
}

func TestAppendWritesTheFormat(t *testing.T) {
	assert.Equal(t, slices.Concat([]byte("x"), sealed(wireV1), sealed(wireV2)), frameV2.Append(frameV1.Append([]byte("x"))))
}
