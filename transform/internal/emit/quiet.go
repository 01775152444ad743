package emit

// Vector lanes that are idle, and replayed steps that the loop skipped, compute all the same. They must
// raise no floating-point flag, and take no trap, so they get operands on which nothing happens.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// Raises reports whether an instruction may raise a floating-point flag.
func Raises(in *ssa.Instr) bool {
	return alias.Rounds(in) && !in.Calls("llvm.fabs") && !in.Calls("llvm.copysign") && !in.Flags.Has(ssa.NoNaNs|ssa.NoInfs)
}

// PassesNaN reports whether an instruction gives a quiet NaN, and raises nothing, if one of its operands
// is such a NaN and none signals. For a multiply-add that must be a factor. Any other is quiet on zeros.
func PassesNaN(in *ssa.Instr) bool {
	if in.Call != nil {
		return in.Type().Scalar().IsFloat() && libc.Computed(in).Accuracy != libc.EitherZero && !slices.ContainsFunc(comparing, in.Calls)
	}
	return in.Op.Form() == ssa.FormBinary && in.Op != ssa.OpFCmp || in.Op == ssa.OpFPExt || in.Op == ssa.OpFPTrunc
}

// comparing lists the intrinsics that may become comparisons or conversions, which object to any NaN.
var comparing = []string{"llvm.minimum", "llvm.maximum", "llvm.floor", "llvm.ceil", "llvm.trunc", "llvm.round", "llvm.rint", "llvm.nearbyint"}

// Quiet returns v where active holds, and elsewhere a NaN or a zero.
func Quiet(w *code.Writer, active, v ssa.Value, nan bool) ssa.Value {
	t := v.Type()
	idle := ssa.Zero(t)
	if !t.Scalar().IsFloat() {
		return w.Emit(ssa.OpFreeze, t, w.Select(active, v, idle))
	}
	if nan { // with all its bits set, so that the choice is a single or
		integer := ssa.IntType(t.Scalar().Bits)
		if idle = w.Emit(ssa.OpBitCast, t.Scalar(), ssa.ConstInt(integer, -1)); t.Kind == ssa.VectorKind {
			idle = w.Splat(idle, t.Len)
		}
	}
	// Without the fence, LLVM would see that the idle results go unused, and drop the choice.
	return w.Math("llvm.arithmetic.fence", w.Select(active, v, idle))
}
