package frame

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type part struct {
	bytes  []byte
	damage Damage
}

func scan(message []byte) (parts []part) {
	var s Scanner
	for s.Reset(message); s.Scan(); {
		parts = append(parts, part{s.Bytes, s.Damage})
	}
	return parts
}

func TestEveryHeaderIsRead(t *testing.T) {
	for name, c := range map[string]struct {
		wire []byte
		want Frame
	}{
		"version 1":            {sealed(wireV1), frameV1},
		"legacy":               {sealed(wireLegacy), frameV1},
		"legacy, short CRC":    {sealedShort(wireLegacy), frameV1},
		"version 2":            {sealed(wireV2), frameV2},
		"further header bytes": {sealed(wireV2More), frameV2},
		"no payload, and before 1970": {
			sealed("CAFEBEEF 01 0023 00000027 00000000 0000000000000000 FFFFFFFFFFFFFFFF 00000000"), Frame{Time: -1, Payload: []byte{}},
		},
	} {
		var s Scanner
		s.Reset(slices.Concat(sealed(wireV2), c.wire))
		s.Scan() // it must leave nothing behind in s.Frame
		require.True(t, s.Scan(), name)
		assert.Equal(t, part{bytes: c.wire}, part{s.Bytes, s.Damage}, name)
		assert.Equal(t, c.want, s.Frame, name)
		assert.False(t, s.Scan(), name)
	}
}

var damaged = map[string]part{
	"text":                     {[]byte("hello"), BadMagic},
	"half a magic number":      {unhex("CAFE"), BadMagic},
	"little-endian":            {sealed(wireV1, "CAFEBEEF", "EFBEFECA"), Swapped},
	"JSON object":              {[]byte(` {"a":1}`), PlainJSON},
	"JSON array":               {[]byte("\n[1]"), PlainJSON},
	"version 0":                {sealed(wireV1, " 01 ", " 00 "), BadVersion},
	"version 3":                {sealed(wireV2, "EF 02", "EF 03"), BadVersion},
	"version 1, longer header": {sealed(wireV1, "0023", "0024", "00000003", "00000002"), BadLengths},
	"version 2, short header":  {sealed(wireV1, " 01 ", " 02 "), BadLengths},
	"version 2, legacy header": {sealed(wireLegacy, " 01 ", " 02 "), BadLengths},
	"total length 0":           {sealed(wireV1, "0000002A", "00000000"), BadLengths},
	"payload length wraps":     {sealed(wireV1, "0000002A", "00000026", "00000003", "FFFFFFFF"), BadLengths},
	"claim past the header":    {sealed(wireV2, "02 04", "02 05"), BadLengths},
	"unknown algorithm":        {sealed(wireV2, "02 04", "03 04"), BadAlgorithm},
	"16MiB, and not there":     {sealed(wireV1, "0000002A", "01000000", "00000003", "00FFFFD9"), Truncated},
	"a byte over 16MiB":        {sealed(wireV1, "0000002A", "01000001", "00000003", "00FFFFDA"), TooLong},
	"4GB":                      {sealed(wireV1, "0000002A", "FFFFFFFF", "00000003", "FFFFFFD8"), TooLong},
	"wrong CRC":                {unhex(wireV1 + "00000000"), BadCRC},
	"short CRC, modern header": {sealedShort(wireV1), BadCRC},
}

func TestDamageIsNamedAndPassed(t *testing.T) {
	good := part{bytes: sealed(wireV2)}
	for name, bad := range damaged {
		assert.Equal(t, []part{bad}, scan(bad.bytes), name)
		assert.Equal(t, []part{good, bad, good}, scan(slices.Concat(good.bytes, bad.bytes, good.bytes)), name)
		assert.NotEmpty(t, bad.damage.String())
	}
}

func TestNoCutOrFlippedBitPasses(t *testing.T) {
	for _, wire := range []string{wireV1, wireV2} {
		whole := sealed(wire)
		for i := 1; i < len(whole); i++ {
			assert.NotZero(t, scan(whole[:i:i])[0].damage)
			assert.Equal(t, []part{{bytes: whole}}, scan(slices.Concat(whole[:i], whole))[1:], "cut at %d", i)
		}
		for bit := range 8 * len(whole) {
			flipped := slices.Clone(whole)
			flipped[bit/8] ^= 1 << (bit % 8)
			assert.Equal(t, []part{{bytes: whole}}, scan(slices.Concat(flipped, whole))[1:], "bit %d", bit)
			assert.NotZero(t, scan(flipped)[0].damage)
		}
	}
}

func TestFrameInsideAPayloadIsNotCounted(t *testing.T) {
	outer := (&Frame{Payload: sealed(wireV1)}).Append(nil)
	assert.Equal(t, []part{{bytes: outer}}, scan(outer))
}

func TestManyBadCRCsHideNoGoodFrame(t *testing.T) {
	assert.Len(t, scan(bytes.Repeat(slices.Concat(damaged["wrong CRC"].bytes, sealed(wireV1)), 1000)), 2000)
}

func TestLengthOf4GBAllocatesNothing(t *testing.T) {
	var s Scanner
	message := damaged["4GB"].bytes
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		s.Reset(message)
		s.Scan()
	}))
	assert.Equal(t, TooLong, s.Damage)
}

// Each header claims the rest of the message, so to check every one would take 14GB of checksums.
func TestPlausibleHeadersTakeLinearTime(t *testing.T) {
	const size = 1 << 20
	for name, between := range map[string][]byte{"in a row": nil, "between good frames": sealed(wireV1)} {
		var message []byte
		for size-len(message) > 100 {
			header, total := unhex(wireLegacy)[:headerV1], uint32(size-len(message))
			binary.BigEndian.PutUint32(header[atTotalLength:], total)
			binary.BigEndian.PutUint32(header[atPayloadLength:], total-headerV1-crcLength)
			message = append(append(message, header...), between...)
		}
		message = append(message, make([]byte, size-len(message))...)
		var s Scanner
		passed := 0
		for s.Reset(message); s.Scan(); {
			passed += len(s.Bytes)
		}
		assert.Equal(t, size, passed, name)
		checksummed := resyncEffort*size - s.effort
		assert.Greater(t, checksummed, size, name)
		assert.LessOrEqual(t, checksummed, (resyncEffort+2)*size, name)
	}
}

func addSeeds(f *testing.F) {
	f.Add(slices.Concat(sealed(wireV1), sealedShort(wireLegacy), sealed(wireV2More)))
	for _, bad := range damaged {
		f.Add(slices.Concat(bad.bytes, sealed(wireV2), bad.bytes))
	}
}

func FuzzScanner(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		// A fuzzer seldom finds a CRC, so its bytes are tried with a right one too.
		for _, message := range [][]byte{data, sealed(hex.EncodeToString(data))} {
			var s Scanner
			passed, before := []byte{}, Damage(0)
			for s.Reset(slices.Clip(message)); s.Scan(); before = s.Damage {
				require.NotEmpty(t, s.Bytes)
				require.False(t, before != 0 && s.Damage != 0, "one stretch of damage is one dead letter")
				if passed = append(passed, s.Bytes...); s.Damage == 0 {
					s.Frame.Fingerprint(SHA256)
					again := s.Frame.Append(nil)
					require.Equal(t, []part{{bytes: again}}, scan(again))
					require.Equal(t, again[atSource:headerV1], s.Bytes[atSource:headerV1])
					require.True(t, bytes.HasSuffix(s.Bytes[:len(s.Bytes)-crcLength], s.Frame.Payload))
				}
			}
			require.Equal(t, string(message), string(passed))
		}
	})
}
