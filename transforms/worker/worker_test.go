package worker

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type closer struct{ closed int }

func (c *closer) Close() error {
	c.closed++
	return nil
}

func TestValueIsSharedWithinAJobUntilReleased(t *testing.T) {
	job, other := NewJob(), NewJob()
	get := func(job Job) *closer {
		c, err := Shared(job, "key", func() (*closer, error) { return new(closer), nil })
		require.NoError(t, err)
		return c
	}
	_, err := Shared(job, "key", func() (*closer, error) { return nil, io.EOF })
	require.ErrorIs(t, err, io.EOF, "and a failure is not kept")
	first, others := get(job), get(other)
	assert.Same(t, first, get(job))
	require.NoError(t, errors.Join(job.Release(), job.Release()))
	assert.Equal(t, []int{1, 0}, []int{first.closed, others.closed})
	require.NoError(t, other.Release())
}

func TestCauseIsFoundInARunnersText(t *testing.T) {
	marked := Fail(Fail(errors.New("two\nlines")))
	require.EqualError(t, Cause(fmt.Errorf("plan: %s, and again %s", marked.Error(), marked.Error())), "two\nlines")
	require.ErrorIs(t, Cause(io.EOF), io.EOF)
	require.NoError(t, Cause(Fail(nil)))
}
