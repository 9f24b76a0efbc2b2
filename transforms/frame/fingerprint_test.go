package frame

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFingerprintChecksTheSendersClaim(t *testing.T) {
	const sha = "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD" // of "abc", from FIPS 180
	for name, c := range map[string]struct {
		algorithm Algorithm
		claim     string
		intact    bool
	}{
		"none":            {None, "", true},
		"sha256":          {SHA256, sha, true},
		"its first bytes": {SHA256, sha[:8], true},
		"too few":         {SHA256, sha[:6], false},
		"no bytes":        {SHA256, "", false},
		"too many":        {SHA256, sha + "00", false},
		"last byte wrong": {SHA256, sha[:62] + "00", false},
		"crc32c":          {CRC32C, "364B3FB7", true},
		"the IEEE CRC":    {CRC32C, "352441C2", false},
	} {
		f := Frame{Algorithm: c.algorithm, Claim: unhex(c.claim), Payload: []byte("abc")}
		for ours, want := range map[Algorithm]uint64{SHA256: 0xBA7816BF8F01CFEA, CRC32C: 0x364B3FB7_00000000} {
			short, intact := f.Fingerprint(ours)
			assert.Equal(t, want, short, name)
			assert.Equal(t, c.intact, intact, name)
		}
	}
}

func TestFeedCannotGoWithoutAFingerprint(t *testing.T) {
	var a Algorithm
	require.NoError(t, a.UnmarshalText([]byte("crc32c")))
	assert.Equal(t, CRC32C, a)
	require.EqualError(t, a.UnmarshalText([]byte("none")), `"none" is not sha256 or crc32c`)
}
