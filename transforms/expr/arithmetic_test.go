package expr

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// sums makes random expressions, with their fields and their values by math/big.
type sums struct {
	*rand.Rand
	fields []string
}

func rat(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func truncated(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(r.Num(), r.Denom())) }

func (s *sums) leaf() (string, *big.Rat) {
	text := fmt.Sprintf("%s%d.%d", []string{"", "-"}[s.IntN(2)], s.Uint64()>>s.IntN(65), s.Uint64()>>(64-s.IntN(2)*s.IntN(65)))
	if s.IntN(8) == 0 {
		text = []string{"9223372036854775807", "-9223372036854775808", "0", "100", "1e-20", "3037000500"}[s.IntN(6)]
	}
	if s.IntN(3) == 0 {
		return text, rat(text)
	}
	name := fmt.Sprint("f", len(s.fields))
	s.fields = append(s.fields, fmt.Sprintf([]string{"%q: %s", "%q: %q"}[s.IntN(2)], name, text))
	return name, rat(text)
}

func (s *sums) make(depth int) (string, *big.Rat) {
	if depth == 0 {
		return s.leaf()
	}
	a, x := s.make(depth - 1)
	b, y := s.make(s.IntN(depth))
	z := new(big.Rat)
	switch op := s.IntN(9); {
	case op == 0:
		return "(" + a + " + " + b + ")", z.Add(x, y)
	case op == 1:
		return "(" + a + " - " + b + ")", z.Sub(x, y)
	case op == 2 && y.Sign() != 0:
		return "(" + a + " / " + b + ")", rat(z.Quo(x, y).FloatString(18))
	case op == 3 && y.Sign() != 0:
		return "(" + a + " % " + b + ")", z.Sub(x, z.Mul(y, truncated(z.Quo(x, y))))
	case op == 4:
		return "int(" + a + ")", truncated(x)
	case op == 5:
		return "round(" + a + ", 2)", rat(x.FloatString(2))
	case op == 6:
		return "(-abs(" + a + "))", z.Neg(z.Abs(x))
	case op == 7 && x.Cmp(y) < 0:
		return fmt.Sprintf("(%s < %s ? %[1]s : 0)", a, b), x
	default:
		return "(" + a + " * " + b + ")", z.Mul(x, y)
	}
}

func TestArithmeticIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		s := sums{Rand: random}
		text, want := s.make(1 + s.IntN(3))
		json := "{" + strings.Join(s.fields, ",") + "}"
		n, err := NewNumber(text)
		require.NoError(t, err)
		got, err := n.Eval(recordOf(json))
		require.NoError(t, err, "%s of %s", text, json)
		require.Equal(t, want.String(), rat(got.String()).String(), "%s of %s", text, json)
		whole, ok := got.Int64()
		require.Equal(t, want.IsInt() && want.Num().IsInt64(), ok)
		require.True(t, !ok || whole == want.Num().Int64())
	}
}
