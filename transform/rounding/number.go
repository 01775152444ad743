package rounding

// LLVM has fmin and fmax return the other zero also when it merely knows that the second operand is no NaN, as it does
// of a converted integer. Its code generator looks no further than the block, so only inlining can bring that news.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Border says what a function's own borders hide from an fmin or fmax.
type Border struct {
	params []*ssa.Param // that reach the second operand of one
	result bool         // may be known to be a number
}

// BorderOf finds it for a definition.
func BorderOf(f *ssa.Func) (b Border) {
	for in := range f.Instrs() {
		if kindOf(in) == extremum {
			for _, source := range nanSources(in.Arg(1)) {
				if param, ok := source.(*ssa.Param); ok {
					b.params = seq.Add(b.params, param)
				}
			}
		}
		b.result = b.result || in.Op == ssa.OpRet && len(in.Args()) > 0 && mayBeKnownNumber(in.Arg(0))
	}
	return b
}

// Matters reports whether inlining a call of that function might change the sign of a zero.
func (b Border) Matters(call *ssa.Instr) bool {
	for i, param := range call.CalledFunc().Params {
		if slices.Contains(b.params, param) && mayBeKnownNumber(call.Arg(i)) {
			return true
		}
	}
	return b.result && seq.Any(call.Block().Func().Instrs(), func(in *ssa.Instr) bool {
		return kindOf(in) == extremum && slices.Contains(nanSources(in.Arg(1)), ssa.Value(call))
	})
}

// mayBeKnownNumber leaves a bare constant to the marks.
func mayBeKnownNumber(v ssa.Value) bool {
	return v.Type().Scalar().IsFloat() && !ssa.IsConst(v) && slices.ContainsFunc(nanSources(v), func(source ssa.Value) bool {
		in, computed := source.(*ssa.Instr)
		return ssa.IsConst(source) || computed && (in.Op == ssa.OpSIToFP || in.Op == ssa.OpUIToFP || in.Flags.Has(ssa.NoNaNs))
	})
}

// nanSources lists a value, and the operands from which LLVM may conclude that it is no NaN.
func nanSources(v ssa.Value) []ssa.Value {
	return flood.From(func(v ssa.Value) []ssa.Value {
		in, _ := v.(*ssa.Instr)
		switch {
		case in == nil:
			return nil
		case in.Call != nil:
			if f := in.CalledFunc(); f == nil || !f.IsIntrinsic() || kindOf(in) == contraction {
				return nil
			}
		case in.Op == ssa.OpFAdd, in.Op == ssa.OpFSub, in.Op == ssa.OpFMul, in.Op == ssa.OpFDiv:
			if x, y := in.Arg(0), in.Arg(1); !isFiniteByForm(x) || !isFiniteByForm(y) {
				return nil
			}
		}
		return seq.Keep(in.Args(), func(arg ssa.Value) bool { return arg.Type().Scalar().IsFloat() })
	}, v)
}

func isFiniteByForm(v ssa.Value) bool {
	return ssa.IsConst(v) || ssa.Match(v, ssa.OpSIToFP, ssa.OpUIToFP) != nil
}
