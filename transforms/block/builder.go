package block

import (
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/totals"
)

// Builder makes a block, and lists each sender and group in it once.
type Builder struct {
	Block
	senders map[coverage.Sender]int32
	groups  map[string]int32
}

// NewBuilder returns an empty builder of records that have width measured values.
func NewBuilder(width int) *Builder {
	return &Builder{Block{Width: width}, map[coverage.Sender]int32{}, map[string]int32{}}
}

// Restart empties b for a block of about n records, and about as many senders and groups as its last had.
func (b *Builder) Restart(n int) {
	clear(b.senders)
	clear(b.groups)
	b.Block = Block{
		Senders: make(Senders, 0, min(n, len(b.Senders))), Groups: make([]string, 0, min(n, len(b.Groups))),
		Records: NewRecords(n), Values: NewValues(n * b.Width), Width: b.Width,
	}
}

// Sender returns the index of s in the block.
func (b *Builder) Sender(s coverage.Sender) int32 {
	i, known := b.senders[s]
	if !known {
		i = int32(len(b.Senders))
		b.senders[s], b.Senders = i, append(b.Senders, s)
	}
	return i
}

// Group returns the index of a group in the block.
func (b *Builder) Group(group []byte) int32 {
	i, known := b.groups[string(group)]
	if !known {
		i = int32(len(b.Groups))
		b.Groups = append(b.Groups, string(group))
		b.groups[b.Groups[i]] = i
	}
	return i
}

// Done returns the block, free of the builder.
func (b *Builder) Done() *Block {
	done := b.Block
	return &done
}

// Copy adds the record at index i of another block.
func (b *Builder) Copy(from *Block, i int) {
	r := from.Records[i]
	r.Sender, r.Group = b.Sender(from.Senders[r.Sender]), b.Group([]byte(from.Groups[r.Group]))
	b.Records = append(b.Records, r)
	b.Values = append(b.Values, from.ValuesOf(i)...)
	if v := from.VersionOf(i); v != nil {
		b.Versions = append(b.Versions, *v)
	}
}

// Append adds all of another block, and takes on its width.
func (b *Builder) Append(from *Block) {
	senders, groups := make([]int32, len(from.Senders)), make([]int32, len(from.Groups))
	for i, s := range from.Senders {
		senders[i] = b.Sender(s)
	}
	for i, group := range from.Groups {
		groups[i] = b.Group([]byte(group))
	}
	for _, r := range from.Records {
		r.Sender, r.Group = senders[r.Sender], groups[r.Group]
		b.Records = append(b.Records, r)
	}
	b.Values, b.Width, b.Asides = append(b.Values, from.Values...), from.Width, append(b.Asides, from.Asides...)
	b.Versions = append(b.Versions, from.Versions...)
}

// Split deals the records and asides of b out by key, and keeps their order.
func Split[K comparable](b *Block, record func(*Record) K, aside func(*Aside) K) map[K]*Block {
	builders := map[K]*Builder{}
	builder := func(key K) *Builder {
		if builders[key] == nil {
			builders[key] = NewBuilder(b.Width)
		}
		return builders[key]
	}
	for i := range b.Records {
		builder(record(&b.Records[i])).Copy(b, i)
	}
	for i := range b.Asides {
		part := builder(aside(&b.Asides[i]))
		part.Asides = append(part.Asides, b.Asides[i])
	}
	parts := make(map[K]*Block, len(builders))
	for key, part := range builders {
		parts[key] = part.Done()
	}
	return parts
}

// stripe is the number of consecutive seqs that stay on one shard. Splitting by seq as well as by sender spreads
// a source that has all the traffic.
const stripe = 1 << 10

// ShardOf returns which of n shards owns an identity.
func ShardOf(id coverage.Identity, n int) int {
	return int(totals.SeedOf(id.Sender).Term(id.Seq/stripe, 0) % uint64(n))
}

// MayOwn reports false if no identity in r belongs to the given one of n shards.
func MayOwn(r coverage.Range, shard, n int) bool {
	return r.From/stripe != r.To/stripe || ShardOf(coverage.Identity{Sender: r.Sender, Seq: r.From}, n) == shard
}

// Shard splits b so that all copies of an identity land on the same one of n shards. Asides go by position, since
// no ledger looks at them. A shard that gets nothing is left out.
func (b *Block) Shard(n int) map[int]*Block {
	if n == 1 {
		return map[int]*Block{0: b}
	}
	return Split(b,
		func(r *Record) int { return ShardOf(b.Identity(r), n) },
		func(a *Aside) int { return int(a.Offset % int64(n)) })
}
