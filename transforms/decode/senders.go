package decode

import (
	"encoding/binary"
	"strconv"

	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
)

// nobody is the sender of a frame whose identity could not be read.
const nobody = -1

// senders gives each sender of a fetch its index in the block.
type senders struct {
	list     *block.Senders
	numbered map[uint64]int32   // by source and epoch
	recent   [4096]recentSender // in front of that map, which would take a twentieth of the time
	fetches  uint32
	named    map[string]int32 // by source, followed by epoch
	key      []byte
	// groups holds the group of each sender's last record. With an opaque payload, that of its next is the same.
	groups []lastGroup
}

type recentSender struct {
	key   uint64
	fetch uint32
	index int32
}

type lastGroup struct {
	era   *era
	index int32
}

func (s *senders) reset(list *block.Senders) {
	if s.numbered == nil {
		s.numbered, s.named = map[uint64]int32{}, map[string]int32{}
	}
	clear(s.numbered)
	clear(s.named)
	s.list, s.groups, s.fetches = list, s.groups[:0], s.fetches+1
}

// add lists a sender without looking for it, as suits an id, which seldom repeats.
func (s *senders) add(source string, epoch uint32) int32 {
	*s.list, s.groups = append(*s.list, coverage.Sender{Source: source, Epoch: epoch}), append(s.groups, lastGroup{})
	return int32(len(*s.list) - 1)
}

func (s *senders) byNumber(source, epoch uint32) int32 {
	key := uint64(source)<<32 | uint64(epoch)
	recent := &s.recent[source%uint32(len(s.recent))]
	if recent.key == key && recent.fetch == s.fetches {
		return recent.index
	}
	i, known := s.numbered[key]
	if !known {
		i = s.add(strconv.FormatUint(uint64(source), 10), epoch)
		s.numbered[key] = i
	}
	*recent = recentSender{key, s.fetches, i}
	return i
}

func (s *senders) byName(source []byte, epoch uint32) int32 {
	s.key = binary.BigEndian.AppendUint32(append(s.key[:0], source...), epoch)
	i, known := s.named[string(s.key)]
	if !known {
		key := string(s.key)
		i = s.add(key[:len(source)], epoch)
		s.named[key] = i
	}
	return i
}
