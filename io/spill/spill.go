// Package spill is a GroupByKey through files. Prism's own shuffle is in memory, and a day may not fit there.
package spill

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/fxamacker/cbor/v2"

	"github.com/plumbline/plumbline/transforms/codec"
	"github.com/plumbline/plumbline/transforms/worker"
)

// bufferBytes is how much a writer holds, over all keys, before it appends to their files.
const bufferBytes = 8 << 20

func init() {
	register.DoFn3x1[string, beam.T, func(string), error](&writeFn{})
	register.Function3x0(distinct)
	register.Emitter1[string]()
	register.Iter1[string]()
}

// Dir is a folder with a file for each key. A key is a relative path.
type Dir string

func (d Dir) path(key string) string { return filepath.Join(string(d), filepath.FromSlash(key)) }

// Write appends the values of a PCollection<KV<string, T>> to the files of their keys. It returns a
// PCollection<string> that has each key once, when its file is complete.
func Write(s beam.Scope, d Dir, keyed beam.PCollection) beam.PCollection {
	s = s.Scope("spill.Write")
	written := beam.ParDo(s, &writeFn{Dir: d}, keyed)
	// The keys wait as a side input. After a GroupByKey they would be dated at the end of time, the watermark would
	// follow them there, and every window further on would drop its records as late.
	keys := beam.ParDo(s, distinct, beam.Impulse(s), beam.SideInput{Input: written})
	// Prism spins a core for as long as a stage with a side input runs, so the work that follows gets its own.
	return beam.Reshuffle(s, keys)
}

func distinct(_ []byte, next func(*string) bool, emit func(string)) {
	seen := map[string]bool{}
	for key := ""; next(&key); seen[key] = true {
		if !seen[key] {
			emit(key)
		}
	}
}

type writeFn struct {
	Dir     Dir
	buffers map[string][]byte
	held    int
	keys    map[string]bool // those that have been emitted
}

func (fn *writeFn) Setup() { fn.buffers, fn.keys = map[string][]byte{}, map[string]bool{} }

func (fn *writeFn) ProcessElement(key string, value beam.T, emit func(string)) error {
	data, err := cbor.Marshal(value)
	if !fn.keys[key] {
		fn.keys[key] = true
		emit(key)
	}
	fn.buffers[key], fn.held = append(fn.buffers[key], data...), fn.held+len(data)
	if err != nil || fn.held < bufferBytes {
		return worker.Fail(err)
	}
	return fn.FinishBundle(nil)
}

func (fn *writeFn) FinishBundle(func(string)) error {
	for key, data := range fn.buffers {
		if err := appendTo(fn.Dir.path(key), data); err != nil {
			return worker.Fail(fmt.Errorf("spill (TMPDIR picks the folder): %w", err))
		}
	}
	clear(fn.buffers)
	fn.held = 0
	return nil
}

// appendTo makes one write, so that bundles which run side by side do not mix their bytes.
func appendTo(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Each yields the values that were written under a key, of which there may be none.
func Each[T any](d Dir, key string, yield func(*T)) error {
	file, err := os.Open(d.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	for values := codec.Decoding.NewDecoder(bufio.NewReaderSize(file, 256<<10)); ; {
		value := new(T)
		if err := values.Decode(value); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read %s: %w", file.Name(), err)
		}
		yield(value)
	}
}

// Size returns the bytes that are under a key.
func (d Dir) Size(key string) (int64, error) {
	info, err := os.Stat(d.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Remove deletes a key, and every key under it.
func (d Dir) Remove(key string) error { return os.RemoveAll(d.path(key)) }
