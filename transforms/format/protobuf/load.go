package protobuf

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/plumbline/plumbline/transforms/feed"
)

// Load reads a .proto file and all that it imports. An import is relative to a root that the file does not name, so
// it is looked for in the file's folder and then in each folder above.
func Load(path string, read func(string) ([]byte, error)) (feed.Schema, error) {
	text, err := read(path)
	if err != nil {
		return feed.Schema{}, err
	}
	s := feed.Schema{Format: feed.Protobuf, Name: filepath.Base(path), Text: string(text)}
	l := loader{read: read, folder: filepath.Dir(path), imports: map[string]string{}}
	if err := l.follow(s.Name, s.Text); err != nil {
		return feed.Schema{}, err
	}
	if len(l.imports) > 0 {
		s.Imports = l.imports
	}
	return s, nil
}

type loader struct {
	read    func(string) ([]byte, error)
	folder  string
	imports map[string]string
}

func (l loader) follow(name, text string) error {
	parsed, err := source(name, text)
	if err != nil {
		return err
	}
	if parsed.ParseResult != nil {
		parsed.Proto = parsed.ParseResult.FileDescriptorProto()
	}
	for _, imported := range parsed.Proto.GetDependency() {
		if _, done := l.imports[imported]; done || isBuiltIn(imported) {
			continue
		}
		if l.imports[imported], err = l.find(imported); err != nil {
			return fmt.Errorf("%s: import %q: %w", name, imported, err)
		}
		if err := l.follow(imported, l.imports[imported]); err != nil {
			return err
		}
	}
	return nil
}

func (l loader) find(name string) (string, error) {
	if !filepath.IsLocal(name) || filepath.Ext(name) != ".proto" {
		return "", errors.New("it must be the relative path of a .proto file, with no .. in it")
	}
	folder, err := filepath.Abs(l.folder)
	for relative := l.folder; err == nil; folder, relative = filepath.Dir(folder), filepath.Join(relative, "..") {
		text, err := l.read(filepath.Join(relative, name))
		if !errors.Is(err, fs.ErrNotExist) {
			return string(text), err
		}
		if folder == filepath.Dir(folder) {
			return "", fmt.Errorf("no such file in %s or a folder above it", l.folder)
		}
	}
	return "", err
}
