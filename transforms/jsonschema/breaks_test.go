package jsonschema

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plumbline/plumbline/transforms/feed"
)

func version(t *testing.T, text string) *Checker {
	t.Helper()
	c, err := New(feed.Schema{Name: "s.json", Text: strings.ReplaceAll(text, "'", `"`)})
	require.NoError(t, err, text)
	return c
}

func TestBreaksNameTheFieldAndTheCause(t *testing.T) {
	const (
		closed = `'type':'object','additionalProperties':false`
		tree   = `{'type':'object','properties':{'n':{'type':'%s'},'kids':{'type':'array','items':{'$ref':'#'}}}}`
		shape  = `{'type':'object','required':['kind'],'properties':{'kind':{'const':'%s'},'n':{'type':'%s'}}}`
		draft7 = `'$schema':'http://json-schema.org/draft-07/schema#'`
	)
	for _, c := range []struct{ writer, reader, want string }{
		{`{'type':'integer'}`, `{'type':['number','null']}`, ""},
		{`{'type':'number'}`, `{'type':'integer'}`, "the top level: the writer allows a number, and the reader only an integer"},
		{`{'required':['a']}`, `{}`, ""},
		{`{}`, `{'required':['a']}`, "a: the reader requires it, and the writer does not"},
		{`{` + closed + `}`, `{` + closed + `,'properties':{'a':{'type':'string'}}}`, ""},
		{`{` + closed + `,'properties':{'a':{'type':'string'}}}`, `{` + closed + `}`, "a: the writer allows it, and the reader does not"},
		{`{}`, `{'properties':{'a':{'type':'string'}}}`, `a: only the reader lists it, so the writer may give it any value: it lacks "additionalProperties": false`},
		{`{'type':'object'}`, `{` + closed + `}`, "the top level: the writer allows properties that it does not list, and the reader does not"},
		{`{'patternProperties':{'^x':{'type':'integer'}},` + closed + `}`, `{'patternProperties':{'^x':{'type':'number'}},` + closed + `}`, ""},
		{`{'enum':['a','b']}`, `{'type':'string','maxLength':1}`, ""},
		{`{'enum':['a','b']}`, `{'const':'a'}`, `the top level: the writer allows "b", and the reader does not`},
		{`{'type':'string'}`, `{'enum':['a']}`, "the top level: the reader allows only the values that it lists, and the writer lists none"},
		{`{'type':'integer','exclusiveMinimum':0}`, `{'minimum':1,'multipleOf':0.5}`, ""},
		{`{'exclusiveMinimum':0}`, `{'minimum':0.5}`, "the top level: the reader's minimum is 0.5, and the writer allows numbers beyond it"},
		{`{'maxLength':9}`, `{'maxLength':8}`, "the top level: the reader's maxLength is 8, and the writer allows more"},
		{`{'pattern':'^a$'}`, `{'pattern':'^a'}`, "the top level: cannot prove that what the writer allows meets the reader's pattern"},
		{`{'format':'date','minLength':2}`, `{'format':'date'}`, ""},
		{`{'properties':{'a':{'items':{'properties':{'b':{'type':'string'}}}}}}`, `{'properties':{'a':{'items':{'properties':{'b':{'type':'null'}}}}}}`, "a[].b: the writer allows a string, and the reader only null"},
		{`{` + draft7 + `,'items':[{'type':'integer'}],'additionalItems':false}`, `{'items':{'type':'number'}}`, ""},
		{`{` + draft7 + `,'$ref':'#/definitions/a','contains':false,'definitions':{'a':{}}}`, `{'contains':false}`, "the top level: cannot prove that what the writer allows meets the reader's contains"},
		{fmt.Sprintf(tree, "integer"), fmt.Sprintf(tree, "number"), ""},
		{fmt.Sprintf(tree, "number"), fmt.Sprintf(tree, "integer"), "kids[].n: the writer allows a number, and the reader only an integer\nn: the writer allows a number, and the reader only an integer"},
		{`{'type':['string','null']}`, `{'oneOf':[{'type':'null'},{'type':'string'}]}`, ""},
		{`{'type':'string'}`, `{'oneOf':[{'type':'string'},{'maxLength':3}]}`, "the top level: cannot prove that what the writer allows meets the reader's oneOf"},
		{fmt.Sprintf(`{'oneOf':[`+shape+`,`+shape+`]}`, "a", "integer", "b", "null"), fmt.Sprintf(`{'oneOf':[`+shape+`,`+shape+`,`+shape+`]}`, "c", "null", "b", "null", "a", "number"), ""},
		{`{'if':{'required':['a']},'then':{'required':['b','c']}}`, `{'if':{'required':['a']},'then':{'required':['b']}}`, ""},
		{`{'title':'old','unevaluatedProperties':false}`, `{'title':'new','unevaluatedProperties':false}`, ""},
		{`{'type':'string'}`, `{'anyOf':[{'$ref':'#'}]}`, "the top level: cannot prove that what the writer allows meets the reader's $ref"},
	} {
		assert.Equal(t, c.want, strings.Join(Breaks(version(t, c.reader), version(t, c.writer)), "\n"), "%s then %s", c.writer, c.reader)
	}
}

func TestManyAlternativesEndWithoutAPass(t *testing.T) {
	writer := `{'allOf':[` + strings.Repeat(`{'anyOf':[{'minimum':1},{'minimum':2}]},`, 40) + `{}]}`
	assert.Equal(t, []string{"the top level: cannot prove compatibility: the schemas have too many alternatives"},
		Breaks(version(t, `{'minimum':0}`), version(t, writer)))
}

// The validator is the oracle: where no break is found, the reader takes every value that the writer takes.
func TestNoBreakMeansNoRefusal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	samples := []string{`null`, `true`, `false`, `-1`, `0`, `1`, `2`, `3`, `0.5`, `1.5`, `""`, `"a"`, `"ab"`, `"bbb"`, `[]`, `{}`}
	for i := range 200 {
		a, b := samples[random.IntN(16+i/4)], samples[random.IntN(16)]
		forms := []string{`[%s]%.0s`, `[%s,%s]`, `{"a":%s}%.0s`, `{"b":%s}%.0s`, `{"ax":%s}%.0s`, `{"a":%s,"b":%s}`, `{"a":%s,"c":%s}`}
		samples = append(samples, fmt.Sprintf(forms[random.IntN(len(forms))], a, b))
	}
	passes := 0
	for seed := range uint64(700) {
		// The two are drawn alike but for a few choices, as versions are.
		writerText := schemaDraw{rand.New(rand.NewPCG(seed, 0)), random, 0}.schema(2)
		readerText := schemaDraw{rand.New(rand.NewPCG(seed, 0)), random, 0.2}.schema(2)
		writer, reader := version(t, writerText), version(t, readerText)
		if Breaks(reader, writer) != nil {
			require.NotEqual(t, writerText, readerText)
			continue
		}
		if writerText == readerText {
			continue
		}
		passes++
		for _, sample := range samples {
			if _, err := writer.Check([]byte(sample)); err == nil {
				_, err = reader.Check([]byte(sample))
				require.NoError(t, err, "%s\nwriter %s\nreader %s", sample, writerText, readerText)
			}
		}
	}
	assert.Greater(t, passes, 100)
}

type schemaDraw struct {
	common, own *rand.Rand
	change      float64
}

var drawnKeywords = [][]string{
	{`'type':'integer'`, `'type':'number'`, `'type':['string','null']`, `'type':'object'`, `'type':['array','boolean']`},
	{`'enum':[1,'a',null]`, `'enum':[1,0.5,{'a':1},[]]`, `'const':1`},
	{`'minimum':0`, `'minimum':0.5`, `'exclusiveMinimum':0`, `'exclusiveMinimum':1`, `'minimum':1`},
	{`'maximum':1`, `'maximum':1.5`, `'exclusiveMaximum':2`, `'exclusiveMaximum':1`, `'multipleOf':2`, `'multipleOf':0.5`},
	{`'minLength':1`, `'maxLength':1`, `'maxLength':2`, `'pattern':'a'`, `'pattern':'b'`},
	{`'required':['a']`, `'required':['a','b']`, `'minProperties':1`, `'maxProperties':1`, `'dependentRequired':{'a':['b']}`},
	{`'properties':{'a':@}`, `'properties':{'a':@,'b':#}`, `'properties':{'b':@}`, `'properties':{'a':{'$ref':'%'},'b':@}`},
	{`'additionalProperties':false`, `'additionalProperties':@`, `'unevaluatedProperties':false`},
	{`'patternProperties':{'^a':@}`, `'patternProperties':{'x':@}`, `'patternProperties':{'^a':@,'x':#}`},
	{`'items':@`, `'prefixItems':[@]`, `'prefixItems':[@],'items':#`, `'items':{'$ref':'%'}`},
	{`'minItems':1`, `'maxItems':1`, `'uniqueItems':true`, `'contains':@`},
	{`'anyOf':[@,#]`, `'oneOf':[@,#]`, `'allOf':[@,#]`, `'anyOf':[@]`},
	{`'not':@`, `'not':#`, `'if':@,'then':#`, `'if':@,'else':#`},
}

func (d schemaDraw) schema(depth int) string {
	var keywords []string
	for _, i := range d.common.Perm(len(drawnKeywords))[:1+depth] {
		group, first, second := drawnKeywords[i], "true", "false"
		if depth > 0 {
			first, second = d.schema(depth-1), d.schema(depth-1)
		}
		keyword := group[d.common.IntN(len(group))]
		if d.own.Float64() < d.change {
			keyword = append(group[:len(group):len(group)], fmt.Sprintf(`'x%d':0`, i))[d.own.IntN(len(group)+1)]
		}
		keywords = append(keywords, strings.NewReplacer("@", first, "#", second, "%", "#").Replace(keyword))
	}
	return "{" + strings.Join(keywords, ",") + "}"
}
