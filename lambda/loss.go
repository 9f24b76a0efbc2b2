package lambda

import (
	"fmt"
	"math"

	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/watermark"
)

// Loss occurs when the offset that the stream must read next is not in the log.
type Loss struct {
	Topic     string
	Partition int32
	Next      int64
	Bounds
	Replaced bool
}

func (e *Loss) Error() string {
	what := fmt.Sprintf("the log starts at offset %d: retention has taken what lay between", e.Start)
	if e.Replaced {
		what = fmt.Sprintf("the topic was replaced, and now holds offsets %d to %d", e.Start, e.End)
	} else if e.Next > e.End {
		what = fmt.Sprintf("the log ends at offset %d: it was cut short, or the topic was replaced", e.End)
	}
	return fmt.Sprintf("topic %s, partition %d: the stream is at offset %d, but %s; to go on and record the hole, run stream --accept-loss",
		e.Topic, e.Partition, e.Next, what)
}

// horizon returns a time past every event time that can lie in the log before a message.
func horizon(f feed.Feed, m Mark) feed.Time { return min(m.Timestamp, feed.Now()).Add(f.MaxFuture) + 1 }

func (p *Plan) addHole(h Hole) {
	if h.From < h.To {
		p.Holes = append(p.Holes, h)
		if h.IsLoss() {
			p.Notes = append(p.Notes, h.String())
		}
	}
}

// checkLog makes sure that the log still holds the offsets to resume from.
func (p *Plan) checkLog(f feed.Feed, log Log, acceptLoss bool) error {
	replaced := log.ID != p.TopicID || f.Topic != p.Topic || len(log.Partitions) < len(p.Progress.Partitions)
	var before []watermark.Partition
	before, p.Progress.Partitions = p.Progress.Partitions, nil
	for i := range max(len(before), len(log.Partitions)) {
		part, b := watermark.Partition{Watermark: (&watermark.Progress{Partitions: before}).Watermark()}, Bounds{}
		if i < len(before) {
			part = before[i]
		}
		if i < len(log.Partitions) {
			b = log.Partitions[i]
		}
		if replaced || part.Next < b.Start || part.Next > b.End {
			loss := &Loss{f.Topic, int32(i), part.Next, b, replaced}
			if !acceptLoss {
				return loss
			}
			if err := p.accept(f, log, loss); err != nil {
				return err
			}
			part.Next = b.Start
		}
		if part.End = b.End; i < len(log.Partitions) {
			p.Progress.Partitions = append(p.Progress.Partitions, part)
		}
	}
	p.Topic, p.TopicID = f.Topic, log.ID
	return nil
}

// accept records a loss as a hole. It may have held records of any window that was not closed.
func (p *Plan) accept(f feed.Feed, log Log, loss *Loss) error {
	h := Hole{Replaced, p.TopicID, loss.Partition, loss.Next, math.MaxInt64, feed.Window{Start: p.Progress.Closed}}
	if !loss.Replaced && loss.Next < loss.Start {
		h.Kind, h.To = Lost, loss.Start
	} else {
		p.Redo = nil
	}
	oldest, err := log.Seek(0)
	if err != nil {
		return err
	}
	h.Window.End = horizon(f, oldest[min(int(loss.Partition), len(oldest)-1)])
	p.addHole(h)
	return nil
}
