package outline

// LLVM multiplies in place of dividing only by a constant. New code does so for any divisor that a loop does not change,
// as Granlund and Montgomery do (Division by Invariant Integers using Multiplication, 1994):
//
//	for (i...)              l = ceil(log2(d)), m = 2^32 * (2^l - d) / d + 1;
//	  q[i] = x[i] / d;  →   for (i...) q[i] = ((m * x[i] >> 32) + x[i]) >> l;
//
// The divisors 0 and -1 still get the division, so that it traps where it did.

import (
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
)

// A reciprocal is a divisor of 32 bits, prepared before a loop.
type reciprocal struct {
	divisor, mayTrap  ssa.Value
	multiplier, shift ssa.Value // of 64 bits
}

// multiplyByReciprocals rewrites the divisions of a nest's function.
func multiplyByReciprocals(f *ssa.Func) {
	type key struct {
		divisor ssa.Value
		before  *ssa.Instr
		signed  bool
	}
	// The loops are asked about all divisions first, as each one that is rewritten changes them.
	forest, entries, prepared := loops.Of(f), map[*ssa.Instr]*ssa.Instr{}, map[key]reciprocal{}
	divisions := seq.Filter(f.Instrs(), func(in *ssa.Instr) bool {
		return in.Op.MayTrap() && in.Type().Scalar() == ssa.I32 && divisorOf(in) != nil
	})
	for _, in := range divisions {
		if l := keepsDivisor(in, forest.Innermost(in.Block())); l != nil {
			entries[in] = l.Preheader().Terminator()
		}
	}
	for _, in := range divisions {
		if k := (key{divisorOf(in), entries[in], isSigned(in)}); k.before != nil {
			seq.Memo(prepared, k, func() reciprocal { return reciprocalOf(ssa.Before(k.before), k.divisor, k.signed) }).divide(in)
		}
	}
}

// divisorOf returns the number that a division has in all its lanes, or nil.
func divisorOf(division *ssa.Instr) ssa.Value {
	if division.Type() == ssa.I32 {
		return division.Arg(1)
	}
	splat := ssa.Match(division.Arg(1), ssa.OpShuffleVector)
	if splat == nil || splat.Type().Scalable || splat.Arg(2) != ssa.Zero(splat.Arg(2).Type()) {
		return nil
	}
	if first := ssa.Match(splat.Arg(0), ssa.OpInsertElement); first != nil && first.Arg(2) == code.I64(0) {
		return first.Arg(1)
	}
	return nil
}

func isSigned(division *ssa.Instr) bool {
	return division.Op == ssa.OpSDiv || division.Op == ssa.OpSRem
}

// keepsDivisor returns the outermost loop in which only the dividend changes, or nil.
func keepsDivisor(division *ssa.Instr, l *loops.Loop) (outermost *loops.Loop) {
	if l == nil || ssa.IsConst(divisorOf(division)) || !l.Moves(division.Arg(0)) {
		return nil
	}
	for around := l; around != nil && !around.Defines(divisorOf(division)) && around.Preheader() != nil; around = around.Parent {
		outermost = around
	}
	if outermost == l && l.Parent != nil && division.Type() == ssa.I32 && !mayBeLong(l) { // a reciprocal costs more than a few divisions
		return nil
	}
	return outermost
}

func mayBeLong(l *loops.Loop) bool {
	const fewest = 16
	count := scev.Of(l, nil).Count(l)
	return count != nil && !count.Trips.Plus(-fewest).Negative()
}

func reciprocalOf(b *ssa.Builder, divisor ssa.Value, signed bool) reciprocal {
	w, one := code.At(b), code.I64(1)
	r := reciprocal{divisor: w.Emit(ssa.OpFreeze, ssa.I32, divisor)} // the loop may never use it
	r.mayTrap = w.Compare(ssa.ULT, w.Binary(ssa.OpAdd, 0, r.divisor, ssa.ConstInt(ssa.I32, 1)), ssa.ConstInt(ssa.I32, 2))
	wide := w.Resize(r.divisor, ssa.I64, signed)
	d := w.Max(w.Math("llvm.abs", wide, ssa.False), one)
	r.shift = w.Sub(code.I64(64), w.Math("llvm.ctlz", w.Sub(d, one), ssa.False))
	above := func(x ssa.Value) ssa.Value { return w.Add(w.Binary(ssa.OpUDiv, 0, x, d), one) }
	if !signed {
		r.multiplier = above(w.Binary(ssa.OpShl, 0, w.Sub(w.Binary(ssa.OpShl, 0, one, r.shift), d), code.I64(32)))
		return r
	}
	// A signed dividend has a bit less, so the whole multiplier fits, with the divisor's sign.
	r.shift = w.Add(r.shift, code.I64(31))
	m := above(w.Binary(ssa.OpShl, 0, one, r.shift))
	r.multiplier = w.Select(w.Compare(ssa.SLT, wide, code.I64(0)), w.Sub(code.I64(0), m), m)
	return r
}

// inLanes returns v in as many lanes as another value has.
func inLanes(w *code.Writer, v, like ssa.Value) ssa.Value {
	if t := like.Type(); t.Kind == ssa.VectorKind {
		return w.Splat(v, t.Len)
	}
	return v
}

func (r reciprocal) quotient(w *code.Writer, x ssa.Value, signed bool) ssa.Value {
	wide, shift := x.Type().WithScalar(ssa.I64), inLanes(w, r.shift, x)
	down := func(v ssa.Value, bits int64) ssa.Value {
		return w.Binary(ssa.OpLShr, 0, v, inLanes(w, code.I64(bits), x))
	}
	if signed { // the shift rounds down, and C towards zero
		product := w.Binary(ssa.OpMul, 0, w.Emit(ssa.OpSExt, wide, x), inLanes(w, r.multiplier, x))
		return w.Binary(ssa.OpAdd, 0, w.Binary(ssa.OpAShr, 0, product, shift), down(product, 63))
	}
	n := w.Emit(ssa.OpZExt, wide, x)
	return w.Binary(ssa.OpLShr, 0, w.Binary(ssa.OpAdd, 0, down(w.Binary(ssa.OpMul, 0, n, inLanes(w, r.multiplier, x)), 32), n), shift)
}

func (r reciprocal) divide(division *ssa.Instr) {
	b, rest := code.CutBefore(division)
	w := code.At(b)
	x := w.Emit(ssa.OpFreeze, division.Type(), division.Arg(0))
	var result ssa.Value = w.Emit(ssa.OpTrunc, x.Type(), r.quotient(w, x, isSigned(division)))
	divisor := inLanes(w, r.divisor, x)
	if division.Op == ssa.OpSRem || division.Op == ssa.OpURem {
		result = w.Binary(ssa.OpSub, 0, x, w.Binary(ssa.OpMul, 0, result, divisor))
	}
	test := w.Block()
	merged := w.Choose(r.mayTrap,
		func() []ssa.Value { return []ssa.Value{w.Binary(division.Op, 0, x, divisor)} }, func() []ssa.Value { return []ssa.Value{result} })
	code.Expect(test.Terminator(), 1)
	w.Br(rest)
	division.ReplaceUses(merged[0])
	division.Erase()
}
