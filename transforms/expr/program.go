package expr

import (
	"errors"
	"fmt"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// The limits of one evaluation. Work is counted, not timed, so that both layers reach the same verdict.
const (
	// maxWork is in bytes of text handled. A step of a loop, and an item of a list, counts as stepWork of them.
	maxWork  = 200_000_000
	stepWork = 10
	// errorWork is that of wording an error that a loop goes on from.
	errorWork = 20 * stepWork
	// maxWidth is the most digits of a computed number.
	maxWidth = 1000
)

var errWork = errors.New("the expression takes too many steps")

// program is a compiled expression, and the state of its evaluation.
type program struct {
	root   *node
	fields []*field
	record *Record
	work   int64
}

// Fields lists the fields of the payload that the expression names.
func (p *program) Fields() (names []string) {
	for _, f := range p.fields {
		if !f.kafka && f.name != "" {
			names = append(names, f.name)
		}
	}
	return names
}

// ReadsPayload reports whether the expression looks at the payload, which it may do whole.
func (p *program) ReadsPayload() bool {
	return slices.ContainsFunc(p.fields, func(f *field) bool { return !f.kafka })
}

func (p *program) start(r *Record) {
	p.record, p.work = r, 0
	for _, f := range p.fields {
		f.known, f.err = nil, nil
	}
}

func (p *program) spend(work int64) error {
	if p.work += work; p.work > maxWork {
		return errWork
	}
	return nil
}

// weight is the work of one pass over v, but not over what it holds.
func weight(v ref.Val) int64 {
	switch v := v.(type) {
	case types.String:
		return int64(len(v))
	case types.Bytes:
		return int64(len(v))
	case number:
		return int64(v.Width()) * stepWork
	case *list:
		return int64(len(v.items)) * stepWork
	}
	return 0
}

// bound accounts for the number that n computed from a and b.
func (p *program) bound(n *node, result, a, b decimal.Decimal) (decimal.Decimal, error) {
	width := result.Width()
	if width > maxWidth {
		return result, fmt.Errorf("%s has over %d digits", n.label, maxWidth)
	}
	return result, p.spend(int64(width+a.Width()+b.Width()) * stepWork)
}
