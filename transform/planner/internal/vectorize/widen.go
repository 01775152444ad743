package vectorize

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/ir/libc"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

func (w *widener) instruction(in *ssa.Instr) {
	if in.Loc != nil {
		w.e.Loc = in.Loc
	}
	if v := w.widen(in); in.Type() != ssa.Void {
		w.define(in, v)
	}
}

func (w *widener) widen(in *ssa.Instr) ssa.Value {
	switch {
	case in.Op == ssa.OpPhi && in.Block() == w.level.Header:
		return w.values[in]
	case in.Op == ssa.OpPhi:
		return w.blend(in)
	case !w.varying[in]:
		return w.copyOf(in, in.Type(), func(_ int, v ssa.Value) ssa.Value { return w.value(v) })
	case in.Op == ssa.OpLoad && w.accesses[in].kept:
		return w.level.kept[in].get()
	case in.Op == ssa.OpLoad:
		return w.load(in)
	case in.Op == ssa.OpStore:
		w.store(in)
		return nil
	case in.Call != nil:
		return w.call(in)
	}
	return w.arithmetic(in)
}

func (w *widener) copyOf(in *ssa.Instr, t *ssa.Type, operand func(i int, v ssa.Value) ssa.Value) *ssa.Instr {
	copied := ssa.NewCloner().CloneInstr(in, w.e.Func())
	copied.SetType(t)
	copied.Meta = in.Meta.Only("tbaa")
	for i, v := range in.Args() {
		copied.SetArg(i, operand(i, v))
	}
	return w.e.Insert(copied)
}

func (w *widener) arithmetic(in *ssa.Instr) ssa.Value {
	var quiet []ssa.Value
	if emit.Raises(in) {
		quiet = w.quietOperands(in, in.Args())
	}
	copied := w.copyOf(in, w.vectorOf(in.Type()), func(i int, v ssa.Value) ssa.Value {
		by, constant := v.(ssa.Int)
		switch {
		case quiet != nil:
			return quiet[i]
		case in.Op == ssa.OpGEP, in.Op == ssa.OpSelect && i == 0:
			return w.value(v)
		case in.Op.MayTrap() && i == 1 && w.mask != nil && (!constant || by.Int64() <= 0):
			return w.e.Select(w.mask, w.vector(v), w.splat(ssa.ConstInt(v.Type(), 1)))
		}
		return w.vector(v)
	})
	if slices.ContainsFunc(w.Accumulators, func(acc depend.Accumulator) bool { return slices.Contains(acc.Chain, in) }) {
		copied.Flags &^= ssa.PoisonFlags // a part may overflow where the whole does not
	}
	w.noteQuiet(in, copied)
	return copied
}

// exact lists the intrinsics that give each lane of a vector just what they give a scalar.
var exact = []string{
	"llvm.fma", "llvm.fmuladd", "llvm.sqrt", "llvm.fabs", "llvm.copysign", "llvm.minnum", "llvm.maxnum",
	"llvm.floor", "llvm.ceil", "llvm.trunc", "llvm.rint", "llvm.nearbyint", "llvm.round",
	"llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax", "llvm.abs", "llvm.ctpop", "llvm.ctlz", "llvm.cttz",
	"llvm.fshl", "llvm.fshr", "llvm.bswap",
}

// elementwise returns the intrinsic that does for a vector what in does, or "".
func elementwise(in *ssa.Instr) string {
	if i := slices.IndexFunc(exact, in.Calls); i >= 0 {
		return exact[i]
	}
	return ""
}

// isSqrt reports whether in calls the library's square root, which sets errno.
func (p *plan) isSqrt(in *ssa.Instr) bool {
	name := libc.Called(in).Name
	return (name == "sqrt" && in.Type() == ssa.F64 || name == "sqrtf" && in.Type() == ssa.F32) && in.Arg(0).Type() == in.Type()
}

func (w *widener) call(in *ssa.Instr) ssa.Value {
	name := elementwise(in)
	if w.isSqrt(in) {
		name = "llvm.sqrt"
		w.noteNegative(in)
	}
	if name == "" {
		return w.callByLane(in)
	}
	args := in.CallArgs()
	varying := len(args)
	for args[varying-1].Type() != in.Type() { // a constant flag
		varying--
	}
	result := w.e.Math(name, append(w.quietOperands(in, args[:varying]), args[varying:]...)...)
	result.Flags = in.Flags
	w.noteQuiet(in, result)
	return result
}

// noteNegative puts off the setting of errno, which no iteration reads or sets to anything else.
func (w *widener) noteNegative(sqrt *ssa.Instr) {
	if w.Scope.Alias.Effects(sqrt).Errno {
		x := w.vector(sqrt.Arg(0))
		w.negative.or(w.anyOf(w.both(w.mask, w.isNegative(x))))
		w.sqrt = sqrt
	}
}

// isNegative tests the bits, since a comparison would object to a NaN that sqrt lets pass.
func (w *widener) isNegative(x ssa.Value) ssa.Value {
	t := x.Type().Elem
	integer := ssa.IntType(t.Bits)
	bits := func(v ssa.Value) ssa.Value { return w.e.Emit(ssa.OpBitCast, w.vectorOf(integer), w.splat(v)) }
	minusZero, minusInfinity := bits(ssa.ConstFloat(t, math.Copysign(0, -1))), bits(ssa.ConstFloat(t, math.Inf(-1)))
	return w.e.Binary(ssa.OpAnd, 0, w.e.Compare(ssa.UGT, bits(x), minusZero), w.e.Compare(ssa.ULE, bits(x), minusInfinity))
}

func (w *widener) reportNegative() {
	if w.sqrt != nil {
		w.e.If(w.negative.get(), func() {
			call := w.copyOf(w.sqrt, w.sqrt.Type(), func(_ int, v ssa.Value) ssa.Value { return v })
			call.SetArg(0, ssa.ConstFloat(call.Type(), -1))
			call.Flags = 0
		}, nil)
	}
}

// callByLane calls the same scalar function as the original, for each lane that is running.
func (w *widener) callByLane(in *ssa.Instr) ssa.Value {
	e := w.e
	results := w.newVariable(ssa.Zero(w.vectorOf(in.Type())))
	e.For(emit.I64(0), emit.I64(w.width), 1, func(k ssa.Value) {
		call := func() {
			result := w.copyOf(in, in.Type(), func(_ int, v ssa.Value) ssa.Value { return w.lane(w.value(v), k) })
			results.set(w.withLane(results.get(), k, result))
		}
		if w.mask == nil {
			call()
		} else {
			e.If(w.lane(w.mask, k), call, nil)
		}
	})
	return results.get()
}
