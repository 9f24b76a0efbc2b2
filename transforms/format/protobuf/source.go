package protobuf

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/protoutil"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/plumbline/plumbline/transforms/feed"
)

// maxSource bounds the text of one file. The compiler needs about a hundred times as much memory.
const maxSource = 4 << 20

// source parses one file, and does not look at its imports.
func source(name, text string) (protocompile.SearchResult, error) {
	if len(text) > maxSource {
		return protocompile.SearchResult{}, fmt.Errorf("%s is over %d MiB", name, maxSource>>20)
	}
	// No .proto text is base64, which has no brace and no semicolon.
	if raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text)); err == nil {
		var file descriptorpb.FileDescriptorProto
		if (proto.UnmarshalOptions{RecursionLimit: maxDepth}).Unmarshal(raw, &file) != nil {
			return protocompile.SearchResult{}, fmt.Errorf("%s is neither .proto text nor a descriptor in base64", name)
		}
		file.Name = &name
		return protocompile.SearchResult{Proto: &file}, nil
	}
	if nesting(text) > maxDepth {
		return protocompile.SearchResult{}, fmt.Errorf("%s nests over %d deep", name, maxDepth)
	}
	handler := reporter.NewHandler(nil)
	tree, err := parser.Parse(name, strings.NewReader(text), handler)
	if err != nil {
		return protocompile.SearchResult{}, err
	}
	result, err := parser.ResultFromAST(tree, true, handler)
	return protocompile.SearchResult{ParseResult: result}, err
}

// inert matches the comments and the strings of a .proto file.
var inert = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'`)

// nesting returns how deep the brackets go. The compiler bounds that for messages, but not for the values of options.
func nesting(text string) (deepest int) {
	depth := 0
	for _, c := range inert.ReplaceAllString(text, " ") {
		switch c {
		case '{', '[', '<':
			depth++
		case '}', ']', '>':
			depth = max(depth-1, 0)
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// validated builds a file again with Google's own runtime, since the compiler trusts a descriptor that comes ready made.
func validated(root protoreflect.FileDescriptor) (protoreflect.FileDescriptor, error) {
	var files protoregistry.Files
	var build func(protoreflect.FileDescriptor) (protoreflect.FileDescriptor, error)
	build = func(file protoreflect.FileDescriptor) (protoreflect.FileDescriptor, error) {
		if built, err := files.FindFileByPath(file.Path()); err == nil {
			return built, nil
		}
		for imported := range each(file.Imports()) {
			if _, err := build(imported.FileDescriptor); err != nil {
				return nil, err
			}
		}
		built, err := protodesc.NewFile(protoutil.ProtoFromFileDescriptor(file), &files)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path(), err)
		}
		return built, files.RegisterFile(built)
	}
	return build(root)
}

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
