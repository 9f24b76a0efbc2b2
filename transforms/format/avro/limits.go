package avro

import (
	"errors"
	"fmt"
)

const (
	maxSchema  = 4 << 20
	maxImports = 100
	maxDepth   = 128
	maxBlock   = 64 << 20  // of a container, packed or unpacked
	maxJSON    = 128 << 20 // of a record
	maxUnknown = 100       // names
)

var (
	errLargeSchema = errors.New("the schema is over 4 MiB")
	errLargeBlock  = errors.New("a block is over 64 MiB")
	errTooDeep     = errors.New("the record nests deeper than 128 levels")
	errTooLarge    = errors.New("the record expands to over 256 times its size, or to over 128 MiB")
)

// allowance bounds what an input of some size may become. Nulls take no bytes,
// so five bytes could otherwise hold billions of them.
func allowance(size int) int64 { return 1<<20 + 256*int64(size) }

func recordAllowance(size int) int { return int(min(allowance(size), maxJSON)) }

// A fieldError is a fault in the field with that dotted name.
type fieldError struct {
	name string
	err  error
}

func (e *fieldError) Error() string { return fmt.Sprintf("field %.100q: %v", e.name, e.err) }
func (e *fieldError) Unwrap() error { return e.err }

func inField(name string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{dotted(name, inner.name), inner.err}
	}
	return &fieldError{name, err}
}

// dotted stops growing at a length that no message shows.
func dotted(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return fmt.Sprintf("%.500s.%.500s", outer, inner)
}
