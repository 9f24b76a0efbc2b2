package block

import "github.com/plumbline/plumbline/transforms/decimal"

// The lists of a block are most of what a job allocates. A commit's blocks come back in a burst, which a sync.Pool
// would drop before the next.
var (
	recordPool = make(pool[Records, Record], 32)
	valuePool  = make(pool[Values, decimal.Decimal], 32)
)

type pool[L ~[]E, E any] chan L

func (p pool[L, E]) get(n int) L {
	if n < smallList {
		return make(L, 0, n)
	}
	select {
	case list := <-p:
		if cap(list) >= n {
			return list[:0]
		}
	default:
	}
	return make(L, 0, n+n/8)
}

func (p pool[L, E]) put(list L) {
	if cap(list) >= smallList && cap(list) <= largeList {
		select {
		case p <- list:
		default:
		}
	}
}

// A list is worth keeping between these lengths.
const smallList, largeList = 1 << 10, 1 << 15

// NewRecords returns an empty list with room for n records.
func NewRecords(n int) Records { return recordPool.get(n) }

// NewValues returns an empty list with room for n values.
func NewValues(n int) Values { return valuePool.get(n) }

// Release hands the records and values of b on to a later block.
func (b *Block) Release() {
	if b != nil {
		recordPool.put(b.Records)
		valuePool.put(b.Values)
		b.Records, b.Values = nil, nil
	}
}

// Release releases every block of p.
func (p *Poll) Release() {
	for _, f := range p.Fetches {
		f.Block.Release()
	}
}
