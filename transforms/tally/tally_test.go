package tally

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMadeUpFieldsTakeBoundedRoom(t *testing.T) {
	f := Formats{}.Of("json")
	f.AddUnknown("a\x00"+strings.Repeat("é", 500), 1)
	for i := range 1000 {
		f.AddUnknown(strconv.Itoa(i), 1)
	}
	f.AddUnknown("0", 1)
	assert.Len(t, f.Unknown, maxUnknown+1)
	assert.EqualValues(t, 2, f.Unknown["0"])
	assert.EqualValues(t, 901, f.Unknown[Others])
	assert.Contains(t, f.Unknown, "a\uFFFD"+strings.Repeat("é", 49))
}
