package expr

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"github.com/stretchr/testify/require"
)

// Where no fraction and no missing field is involved, CEL's own interpreter must agree, also on what is an error.
func TestLogicIsThatOfCEL(t *testing.T) {
	random, hole := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile("B")
	forms := []string{"(B && B)", "(B || B)", "!B", "(B ? B : B)", "(B == B)", "xs.all(n, B)", "xs.exists(n, B)", "xs.exists_one(n, B)",
		"(size(xs.filter(n, B)) > 1)", "(true in xs.map(n, B))", "(xs.map(n, B, n * 2) == [2, 4])"}
	leaves := []string{"true", "false", "(n > 0)", "(n == 2)", "(2 / n > 0)", "(n in xs)", "(1 / zero > 0)"}
	env, err := cel.NewEnv(cel.Variable("n", cel.DynType), cel.Variable("zero", cel.DynType), cel.Variable("xs", cel.DynType))
	require.NoError(t, err)
	for range 300 {
		text := "B"
		for _, from := range [][]string{forms, append(forms[:len(forms):len(forms)], leaves...), leaves} {
			text = hole.ReplaceAllStringFunc(text, func(string) string { return from[random.IntN(len(from))] })
		}
		parsed, issues := env.Parse(text)
		require.NoError(t, issues.Err())
		program, err := env.Program(parsed)
		require.NoError(t, err)
		want, _, wantErr := program.Eval(map[string]any{"n": 1, "zero": 0, "xs": []int{0, 1, 2}})
		got, err := check(t, text, `{"n": 1, "zero": 0, "xs": [0, 1, 2]}`)
		require.Equal(t, wantErr != nil, err != nil, "%s: %v, %v", text, wantErr, err)
		require.Equal(t, want == types.True, got, text)
	}
}
