package code

import (
	"cmp"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
)

// exact lists the intrinsics that give each lane of a vector just what they give a scalar.
var exact = []string{
	"llvm.fma", "llvm.fmuladd", "llvm.sqrt", "llvm.fabs", "llvm.copysign", "llvm.minnum", "llvm.maxnum",
	"llvm.floor", "llvm.ceil", "llvm.trunc", "llvm.rint", "llvm.nearbyint", "llvm.round",
	"llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax", "llvm.abs", "llvm.ctpop", "llvm.ctlz", "llvm.cttz",
	"llvm.fshl", "llvm.fshr", "llvm.bswap",
}

// Elementwise returns the intrinsic that does for a vector what in does, or "".
func Elementwise(in *ssa.Instr) string {
	return seq.Find(slices.Values(exact), in.Calls)
}

// IsSqrt reports whether in calls the library's square root, which sets errno.
func IsSqrt(in *ssa.Instr) bool {
	name := libc.Called(in).Name
	return (name == "sqrt" && in.Type() == ssa.F64 || name == "sqrtf" && in.Type() == ssa.F32) && in.Arg(0).Type() == in.Type()
}

// Widen emits an instruction's operation on vectors. It must be pure, Elementwise, or a square root, for
// which errno is left to the caller. For a call, the operands are the arguments.
func (w *Writer) Widen(in *ssa.Instr, lanes int64, operands []ssa.Value) *ssa.Instr {
	var wide *ssa.Instr
	switch {
	case IsSqrt(in):
		wide = w.Math("llvm.sqrt", operands...)
	case in.Call != nil:
		wide = w.Math(Elementwise(in), operands...)
	default:
		wide = w.Emit(in.Op, ssa.VectorType(lanes, in.Type(), false), operands...)
	}
	wide.Flags, wide.Pred, wide.ElemType, wide.Loc = in.Flags, in.Pred, in.ElemType, cmp.Or(in.Loc, w.Loc)
	return wide
}

// Splat returns a vector that has v in each of its lanes.
func (w *Writer) Splat(v ssa.Value, lanes int64) ssa.Value {
	t := ssa.VectorType(lanes, v.Type(), false)
	first := w.Emit(ssa.OpInsertElement, t, ssa.Poison(t), v, I64(0))
	return w.Emit(ssa.OpShuffleVector, t, first, ssa.Poison(t), ssa.Zero(ssa.VectorType(lanes, ssa.I32, false)))
}
