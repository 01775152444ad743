package vectorize

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/internal/opt/code"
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
	case w.locals[in] != nil:
		return w.useLocal(in)
	case !w.varying[in]:
		return w.copyOf(in, w.value)
	case in.Op == ssa.OpLoad && w.accesses[in].kept:
		return w.level.kept[in].get()
	case in.Op == ssa.OpLoad:
		return w.load(in)
	case in.Op == ssa.OpStore:
		w.store(in)
		return nil
	case code.IsSqrt(in):
		w.noteNegative(in)
	case w.bySeries(in):
		return w.exp(in)
	case w.model.InLibrary(in):
		return w.callLibrary(in)
	case in.Call != nil && code.Elementwise(in) == "":
		return w.callByLane(in)
	}
	return w.arithmetic(in)
}

// copyOf emits an instruction as a scalar, with what operand gives for each of its own.
func (w *widener) copyOf(in *ssa.Instr, operand func(ssa.Value) ssa.Value) *ssa.Instr {
	copied := ssa.NewCloner().CloneInstr(in, w.e.Func())
	copied.Meta = w.aliasing(in)
	for i, v := range in.Args() {
		copied.SetArg(i, operand(v))
	}
	return w.e.Insert(copied)
}

func (w *widener) arithmetic(in *ssa.Instr) ssa.Value {
	wide := w.e.Widen(in, w.width, w.operands(in))
	if slices.ContainsFunc(w.Accumulators, func(acc depend.Accumulator) bool { return slices.Contains(acc.Chain, in) }) {
		wide.Flags &^= emit.WrapFlags
	}
	w.noteQuiet(in, wide)
	return wide
}

// operands returns those of an instruction's vector form, such that no idle lane traps or raises a flag.
func (w *widener) operands(in *ssa.Instr) []ssa.Value {
	if in.Call != nil {
		args := in.CallArgs()
		varying := len(args)
		for args[varying-1].Type() != in.Type() { // a constant flag
			varying--
		}
		return append(w.quietOperands(in, args[:varying]), args[varying:]...)
	}
	if emit.Raises(in) {
		return w.quietOperands(in, in.Args())
	}
	operands := make([]ssa.Value, len(in.Args()))
	for i, v := range in.Args() {
		switch by, constant := v.(ssa.Int); {
		case in.Op == ssa.OpGEP, in.Op == ssa.OpSelect && i == 0:
			operands[i] = w.value(v)
		case in.Op.MayTrap() && i == 1 && w.mask != nil && (!constant || by.Int64() <= 0):
			operands[i] = w.e.Select(w.mask, w.vector(v), w.splat(ssa.ConstInt(v.Type(), 1)))
		default:
			operands[i] = w.vector(v)
		}
	}
	return operands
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
			call := w.copyOf(w.sqrt, func(v ssa.Value) ssa.Value { return v })
			call.SetArg(0, ssa.ConstFloat(call.Type(), -1))
			call.Flags = 0
		}, nil)
	}
}

// callLibrary writes a loop over the lanes that LLVM vectorises, since only LLVM knows the library's names and widths.
// Idle lanes repeat the call of the first that is running, and so raise nothing new.
func (w *widener) callLibrary(in *ssa.Instr) ssa.Value {
	e, t, args := w.e, in.Type(), in.CallArgs()
	row := ssa.ArrayType(w.width, t)
	memory := e.Local(ssa.ArrayType(int64(len(args)), row))
	at := func(arg int, k ssa.Value) ssa.Value { return e.GEP(ssa.InBounds, row, memory, emit.I64(int64(arg)), k) }
	for i, arg := range args {
		e.Store(w.filled(w.vector(arg)), at(i, emit.I64(0))).Align = w.sizeOf(t)
	}
	e.For(emit.I64(0), emit.I64(w.width), 1, func(k ssa.Value) {
		e.Store(w.copyOf(in, func(v ssa.Value) ssa.Value {
			if i := slices.Index(args, v); i >= 0 && !ssa.IsConst(v) {
				return e.Load(t, at(i, k))
			}
			return v
		}), at(0, k))
	}, ssa.NewProperty("llvm.loop.unroll.disable"))
	results := e.Load(w.vectorOf(t), at(0, emit.I64(0)))
	results.Align = w.sizeOf(t)
	return results
}

// filled gives the idle lanes of a vector the value of the first that is running.
func (w *widener) filled(vector ssa.Value) ssa.Value {
	if w.mask == nil {
		return vector
	}
	return w.e.Select(w.mask, vector, w.splat(w.lane(vector, w.firstOf(w.bits(w.mask)))))
}

// callByLane calls the same scalar function as the original, for each lane that is running.
func (w *widener) callByLane(in *ssa.Instr) ssa.Value {
	e := w.e
	results := w.newVariable(ssa.Zero(w.vectorOf(in.Type())))
	e.For(emit.I64(0), emit.I64(w.width), 1, func(k ssa.Value) {
		call := func() {
			result := w.copyOf(in, func(v ssa.Value) ssa.Value { return w.lane(w.value(v), k) })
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
