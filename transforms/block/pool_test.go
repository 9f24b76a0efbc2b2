package block

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReleasedListIsHandedOutOnceAndEmpty(t *testing.T) {
	b := &Block{Records: NewRecords(smallList)[:smallList]}
	b.Release()
	b.Release()
	first, second := NewRecords(smallList), NewRecords(smallList)
	assert.Empty(t, first)
	assert.NotSame(t, &first[:1][0], &second[:1][0])
}
