package totals

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/plumbline/plumbline/transforms/coverage"
)

// The terms were worked out in Python's unbounded integers, from the formula and not by this package.
func TestChecksumTermsAreFixed(t *testing.T) {
	for _, c := range []struct {
		source                 string
		epoch                  uint32
		seq, fingerprint, term uint64
	}{
		{"7", 0, 1, 0xBA7816BF8F01CFEA, 6499879150205921004},
		{"0", 0, 0, 0x0, 14319336506163914940},
		{"4294967295", 4294967295, 18446744073709551615, 0x364B3FB700000000, 16108758364605401166},
	} {
		assert.Equal(t, c.term, SeedOf(coverage.Sender{Source: c.source, Epoch: c.epoch}).Term(c.seq, c.fingerprint))
	}
}

func TestMixIsSplitMix64(t *testing.T) {
	assert.Equal(t, uint64(0xE220A8397B1DCDAF), mix(0x9E3779B97F4A7C15), "the generator's first number from seed 0")
}

func TestSwappedPayloadsChangeTheChecksum(t *testing.T) {
	s := SeedOf(coverage.Sender{Source: "7"})
	assert.NotEqual(t, s.Term(1, 10)+s.Term(2, 20), s.Term(1, 20)+s.Term(2, 10))
}
