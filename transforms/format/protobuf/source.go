package protobuf

import (
	"encoding/base64"
	"fmt"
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
		addJSONNames(file.GetMessageType())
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
	result, err := parser.ResultFromAST(tree, false, handler)
	if err == nil && mendEntries(result.FileDescriptorProto().GetMessageType()) {
		return protocompile.SearchResult{Proto: result.FileDescriptorProto()}, nil
	}
	// Only a result that keeps its text gives errors with a line.
	if result, err = parser.ResultFromAST(tree, true, handler); err != nil {
		return protocompile.SearchResult{}, err
	}
	mendEntries(result.FileDescriptorProto().GetMessageType())
	return protocompile.SearchResult{ParseResult: result}, nil
}

// addJSONNames fills in what the descriptors of generated code leave out. The compiler takes two absent names for a clash.
func addJSONNames(messages []*descriptorpb.DescriptorProto) {
	for _, m := range messages {
		for _, f := range m.GetField() {
			if f.JsonName == nil {
				f.JsonName = new(underscore.ReplaceAllStringFunc(f.GetName(), func(s string) string { return strings.ToUpper(strings.Trim(s, "_")) }))
			}
		}
		addJSONNames(m.GetNestedType())
	}
}

var underscore = regexp.MustCompile(`_+.?`)

// mendEntries treats the entries of maps as a registry does. Those that `map<K, V>` implies go last, since message
// indexes do not count them. Those that a registry spells out with `option map_entry = true`, which the compiler
// refuses in text, are marked as a descriptor has them; it reports whether there was one.
func mendEntries(messages []*descriptorpb.DescriptorProto) (spelled bool) {
	var declared, implied []*descriptorpb.DescriptorProto
	for _, m := range messages {
		if m.GetOptions().GetMapEntry() {
			implied = append(implied, m)
			continue
		}
		for _, option := range m.GetOptions().GetUninterpretedOption() {
			if option.GetName()[0].GetNamePart() == "map_entry" {
				m.Options, spelled = &descriptorpb.MessageOptions{MapEntry: new(option.GetIdentifierValue() == "true")}, true
			}
		}
		declared, spelled = append(declared, m), mendEntries(m.GetNestedType()) || spelled
	}
	copy(messages, append(declared, implied...))
	return spelled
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
