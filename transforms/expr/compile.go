package expr

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/parser"

	"github.com/plumbline/plumbline/transforms/decimal"
)

// maxText is the most characters of an expression.
const maxText = 20_000

// environment leaves macros as the calls that they were written as.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(ext.Strings(), cel.ClearMacros(), cel.ParserExpressionSizeLimit(maxText))
})

type compiler struct {
	*program
	env    *cel.Env
	text   []rune
	source *ast.SourceInfo
	scope  []*variable
	nodes  int64 // how many were made so far
}

func compile(text string) (*program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		// The list of all tokens that could have come next helps nobody.
		message, _, _ := strings.Cut(strings.TrimPrefix(first.Message, "Syntax error: "), " expecting {")
		return nil, errorAt(first.Location, strings.ReplaceAll(message, "mismatched input '<EOF>'", "the expression ends too soon"))
	}
	c := compiler{program: &program{}, env: env, text: []rune(text), source: parsed.NativeRep().SourceInfo()}
	c.root, err = c.compile(parsed.NativeRep().Expr())
	return c.program, err
}

func errorAt(at common.Location, message string) error {
	message = strings.Join(strings.Fields(message), " ")
	switch {
	case at.Line() > 1:
		return fmt.Errorf("line %d, column %d: %s", at.Line(), at.Column()+1, message)
	case at.Line() == 1 && at.Column() >= 0:
		return fmt.Errorf("column %d: %s", at.Column()+1, message)
	default:
		return fmt.Errorf("%s", message)
	}
}

func (c *compiler) errorf(e ast.Expr, format string, args ...any) error {
	return errorAt(c.source.GetStartLocation(e.ID()), fmt.Sprintf(format, args...))
}

func (c *compiler) compile(e ast.Expr) (*node, error) {
	n, err := c.build(e)
	if err != nil {
		return nil, err
	}
	if c.nodes++; n.label == "" {
		text, _ := parser.Unparse(e, c.source, parser.WrapOnColumn(math.MaxInt))
		n.label = fmt.Sprintf("%.80s", text)
	}
	n.missing = fmt.Errorf("%s is %w", n.label, ErrMissing)
	if n.number == nil {
		n.number = func() (decimal.Decimal, error) { return n.asNumber(n.value()) }
	}
	return n, nil
}

func (c *compiler) compileAll(all []ast.Expr) ([]*node, error) {
	nodes := make([]*node, len(all))
	for i, e := range all {
		var err error
		if nodes[i], err = c.compile(e); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) build(e ast.Expr) (*node, error) {
	if at, ok := c.placeOf(e); ok {
		return c.field(at), nil
	}
	switch e.Kind() {
	case ast.LiteralKind:
		return c.literal(e)
	case ast.IdentKind:
		v := c.variable(e.AsIdent())
		return &node{kinds: anything, value: func() (ref.Val, error) { return v.value, nil }}, nil
	case ast.SelectKind:
		from, err := c.compile(e.AsSelect().Operand())
		return c.index(from, constant(types.String(e.AsSelect().FieldName()))), err
	case ast.ListKind:
		return c.list(e.AsList())
	case ast.MapKind:
		return c.object(e.AsMap())
	case ast.CallKind:
		return c.call(e)
	default:
		return nil, c.errorf(e, "an expression cannot build a message")
	}
}

var numeral = regexp.MustCompile(`\d*\.?\d+([eE][+-]?\d+)?`)

func (c *compiler) literal(e ast.Expr) (*node, error) {
	var text string
	switch v := e.AsLiteral().(type) {
	case types.Int, types.Uint:
		text = fmt.Sprint(v.Value())
	case types.Double: // the parser has rounded it
		at, _ := c.source.GetOffsetRange(e.ID())
		if text = numeral.FindString(string(c.text[at.Start:])); math.Signbit(float64(v)) {
			text = "-" + text
		}
	default:
		return constant(v), nil
	}
	d, err := decimal.Parse([]byte(text))
	if err != nil {
		return nil, c.errorf(e, "%v", err)
	}
	n := constant(number{d})
	n.label = text
	return n, nil
}

func (c *compiler) list(e ast.ListExpr) (*node, error) {
	nodes, err := c.compileAll(e.Elements())
	return &node{kinds: aList, value: func() (ref.Val, error) {
		items := make([]ref.Val, len(nodes))
		err := evaluate(nodes, items)
		return newList(items), err
	}}, err
}

func (c *compiler) object(e ast.MapExpr) (*node, error) {
	var parts []ast.Expr
	for _, entry := range e.Entries() {
		parts = append(parts, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
	}
	nodes, err := c.compileAll(parts)
	return &node{kinds: anObject, value: func() (ref.Val, error) {
		o, values := newObject(), make([]ref.Val, len(nodes))
		err := evaluate(nodes, values)
		for i := 0; err == nil && i < len(values); i += 2 {
			o.set(values[i], values[i+1])
			err = c.spend(weight(values[i]))
		}
		return o, err
	}}, err
}
