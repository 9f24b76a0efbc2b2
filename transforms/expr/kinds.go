package expr

import (
	"cel.dev/cel-go/common/decls"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// kinds is a set of the kinds of value. What a part of an expression can be is known before any record is read.
type kinds uint16

const (
	aNull kinds = 1 << iota
	aBool
	aNumber
	aString
	someBytes
	aList
	anObject
	aTimestamp
	aDuration

	anyJSON  = aNull | aBool | aNumber | aString | aList | anObject
	anything = anyJSON | someBytes | aTimestamp | aDuration
)

func kindsOf(t *types.Type) kinds {
	switch t.Kind() {
	case types.NullTypeKind:
		return aNull
	case types.BoolKind:
		return aBool
	case types.IntKind, types.UintKind, types.DoubleKind:
		return aNumber
	case types.StringKind:
		return aString
	case types.BytesKind:
		return someBytes
	case types.ListKind:
		return aList
	case types.MapKind:
		return anObject
	case types.TimestampKind:
		return aTimestamp
	case types.DurationKind:
		return aDuration
	default:
		return anything
	}
}

func kindOf(v ref.Val) kinds { return kindsOf(v.Type().(*types.Type)) }

// signatures is the ways to call a function.
type signatures []signature

type signature struct {
	params []kinds
	result kinds
}

func signaturesOf(f *decls.FunctionDecl, member bool) (all signatures) {
	for _, o := range f.OverloadDecls() {
		if o.IsMemberFunction() == member {
			s := signature{result: kindsOf(o.ResultType())}
			for _, t := range o.ArgTypes() {
				s.params = append(s.params, kindsOf(t))
			}
			all = append(all, s)
		}
	}
	return all
}

// result returns what a call with n arguments can give, or 0 if no signature takes them.
func (all signatures) result(n int, arg func(i int) kinds) (result kinds) {
	for _, s := range all {
		fits := len(s.params) == n
		for i := 0; fits && i < n; i++ {
			fits = s.params[i]&arg(i) != 0
		}
		if fits {
			result |= s.result
		}
	}
	return result
}
