package protobuf

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBreaksFollowConfluentsRules(t *testing.T) {
	for _, c := range []struct{ syntax, writer, reader, want string }{
		{proto3, "int32 a = 1; string b = 2;", "uint64 renamed = 1; bytes c = 3;", ""},
		{proto3, "string a = 1; M b = 2; bool c = 3;", "repeated bytes a = 1; repeated M b = 2; enum E { Z = 0; } optional E c = 3;", ""},
		{proto3, "int32 a = 1;", "sint32 a = 1;", "M.a: field 1 is written as int32 and read as sint32"},
		{proto3, "float a = 1;", "double a = 1;", "M.a: field 1 is written as float and read as double"},
		{proto3, "bytes a = 1;", "M a = 1;", "M.a: field 1 is written as bytes and read as shop.M"},
		{proto3, "google.protobuf.Duration a = 1;", "google.protobuf.Timestamp a = 1;", "M.a: field 1 is written as google.protobuf.Duration and read as google.protobuf.Timestamp"},
		{proto3, "map<string, int32> a = 1;", "map<string, int64> b = 1;", ""},
		{proto3, "map<string, int32> a = 1;", "map<int32, int32> a = 1;", "M.a: field 1 is written as map<string, int32> and read as map<int32, int32>"},
		{proto3, "repeated int32 a = 1;", "int32 a = 1;", "M.a: field 1 is repeated in only one of them, and a list of numbers may be packed"},
		{proto3, "", "message N {}", ""},
		{proto3, "message N {}", "", "M.N: the reader has no such message"},
		{proto3, "int32 a = 1;", "oneof o { int32 a = 1; int32 b = 2; }", ""},
		{proto3, "oneof o { int32 a = 1; int32 b = 2; }", "oneof renamed { int32 a = 1; int32 b = 2; }", ""},
		{proto3, "int32 a = 1; optional int32 b = 2;", "oneof o { int32 a = 1; int32 b = 2; }", "M.o: the oneof keeps one of a, b, and the writer may set several"},
		{proto3, "int32 a = 1; oneof o { int32 b = 2; }", "oneof o { int32 a = 1; int32 b = 2; }", "M.o: the oneof keeps one of a, b, and the writer may set several"},
		{proto3, "oneof o { int32 a = 1; int32 b = 2; }", "oneof o { int32 a = 1; }", "M.b: the reader's oneof o lacks it, and would seem unset"},
		{proto2, "", "required int32 a = 1;", "M.a: the reader requires it, and the writer has no field 1"},
		{proto2, "required int32 a = 1;", "", "M.a: the writer requires it, and the reader has no field 1"},
		{proto2, "optional int32 a = 1;", "required int32 a = 1;", "M.a: the reader requires it, and the writer may leave it out"},
		{proto2, "required int32 a = 1;", "optional int32 a = 1;", ""},
	} {
		reader, writer := parse(t, c.syntax+"message M {"+c.reader+"}"), parse(t, c.syntax+"message M {"+c.writer+"}")
		assert.Equal(t, c.want, strings.Join(Breaks(reader, writer), "\n"), "%s then %s", c.writer, c.reader)
	}
	assert.Equal(t, []string{`package: it is written as "a" and read as "b"`}, Breaks(parse(t, "package b; message M {}"), parse(t, "package a; message M {}")))
}
