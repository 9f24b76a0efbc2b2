package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/plumbline/plumbline/lambda"
	"github.com/plumbline/plumbline/transforms/block"
	"github.com/plumbline/plumbline/transforms/coverage"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/ledger"
)

type dlqCmd struct {
	List dlqListCmd `cmd:"" default:"withargs" help:"List the frames that were refused, and why."`
}

type dlqListCmd struct {
	filter
	Reason []block.Reason `placeholder:"REASON" help:"Only these reasons."`
	Layer  lambda.Layer   `enum:"stream,batch" default:"stream" help:"Whose dead letters: ${enum}."`
}

// deadLetterRow has no time if the frame is too damaged to say.
type deadLetterRow struct {
	Feed   string       `json:"feed"`
	Reason block.Reason `json:"reason"`
	Detail string       `json:"detail"`
	who
	Time *timestamp `json:"time"`
	kept
}

func (r deadLetterRow) cells() []cell {
	return slices.Concat([]cell{{"feed", r.Feed}, {"reason", string(r.Reason)}}, r.kept.cells(), r.who.cells(), []cell{{"detail", r.Detail}})
}

func (c *dlqListCmd) Run(ctx context.Context, a *app) error {
	for _, reason := range c.Reason {
		if !slices.Contains(block.DeadLetterReasons, reason) {
			return fmt.Errorf("--reason: %q is not one of %s", reason, joined(block.DeadLetterReasons))
		}
	}
	if len(c.Reason) == 0 {
		c.Reason = block.DeadLetterReasons
	}
	var hint restartHint
	err := list(a, c.Limit, "no dead letters", func(l *listing[deadLetterRow]) error {
		return a.read(ctx, func(v view) error {
			return c.each(v, a.Format == formatText, func(a block.Aside) error {
				r := deadLetterRow{Feed: v.feed.Name, Reason: a.Reason, Detail: a.Detail, who: v.identities().of(a.Identity), kept: keptOf(&a)}
				if a.Source != "" || a.Time != 0 {
					r.Time = new(timestamp(a.Time))
				}
				hint.see(v, &a)
				return l.add(r)
			})
		})
	})
	if err == nil && hint.text != "" {
		err = a.out.Flush()
		fmt.Fprintln(os.Stderr, printable(hint.text))
	}
	return err
}

func (c *dlqListCmd) each(v view, bare bool, yield func(block.Aside) error) error {
	span, err := c.streamSpan(v)
	runs := []lambda.Run{{ID: lambda.StreamRun}}
	if err == nil && c.Layer == lambda.Batch {
		runs, err = v.Published(span)
	}
	for i := 0; i < len(runs) && err == nil; i++ {
		err = v.Asides(lambda.AsideFilter{Run: runs[i].ID, In: span, Reasons: c.Reason, Source: v.names.Source(c.Source), Bare: bare}, yield)
	}
	return err
}

// restartHint looks for a sender that counts from the start again: consecutive seqs, each known with another time.
type restartHint struct {
	last map[coverage.Sender]uint64
	text string
}

func (h *restartHint) see(v view, a *block.Aside) {
	if h.text != "" || v.feed.Restarts || v.feed.Identity() != feed.BySeq || a.Detail != ledger.OtherTime {
		return
	}
	if last, seen := h.last[a.Sender]; seen && a.Seq == last+1 {
		h.text = fmt.Sprintf("hint: source %s of %s seems to have restarted, and to use its seqs again. To count such records, "+
			"set `restarts: allow` on the feed and run `stream --redefine`; a backfill then counts the earlier ones.", v.names.Of(a.Source), v.feed.Name)
	} else if h.last == nil {
		h.last = map[coverage.Sender]uint64{}
	}
	h.last[a.Sender] = a.Seq
}
