package input

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/plumbline/plumbline/io/encode"
	"github.com/plumbline/plumbline/io/files"
	"github.com/plumbline/plumbline/transforms/feed"
	"github.com/plumbline/plumbline/transforms/topic"
)

// Set is files that stand in for a feed's topic. A file is a partition, and a row or frame an offset.
type Set struct {
	Feed    feed.Feed
	Columns Columns
	Files   []File
	Numbers map[string]uint32
	// Now caps the messages' timestamps.
	Now feed.Time
}

// File is what a survey found in a file.
type File struct {
	Path string
	// Messages is how many are read, so that every pass over a growing file reads the same.
	Messages int64
	// First is the first event time that the feed could accept.
	First feed.Time
}

// Size returns the number of messages.
func (in *Set) Size() (n int64) {
	for _, f := range in.Files {
		n += f.Messages
	}
	return n
}

// open is Messages for the file at a path, which its errors name.
func (r *Reader) open(ctx context.Context, path string) iter.Seq2[topic.Message, error] {
	return func(yield func(topic.Message, error) bool) {
		file, err := files.Open(path)
		if err == nil {
			defer file.Close()
			for m, fault := range r.Messages(file) {
				if err = cmp.Or(fault, ctx.Err()); err != nil {
					break
				} else if !yield(m, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(topic.Message{}, fmt.Errorf("%s: %w", path, err))
		}
	}
}

// messages yields a partition. A message that has no event time to trust gets the timestamp of the one before it, so
// that its dead letter belongs to a day that the file is about.
func (in *Set) messages(ctx context.Context, partition int32) iter.Seq2[topic.Message, error] {
	return func(yield func(topic.Message, error) bool) {
		file := in.Files[partition]
		if file.Messages == 0 {
			return
		}
		r, err := NewReader(in.Feed, in.Columns, encode.Rows(in.Feed))
		if err != nil {
			yield(topic.Message{}, err)
			return
		}
		r.numbers = in.Numbers
		near := file.First
		for m, err := range r.open(ctx, file.Path) {
			if m.Timestamp >= in.Feed.MinTime {
				near = min(m.Timestamp, in.Now)
			}
			if m.Timestamp = near; !yield(m, err) || err != nil || m.Offset == file.Messages {
				return
			}
		}
		yield(topic.Message{}, fmt.Errorf("%s: %w", file.Path, errChanged))
	}
}
