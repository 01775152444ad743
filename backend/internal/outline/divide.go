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
	divisions := seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op.MayTrap() && in.Type() == ssa.I32 })
	for _, in := range divisions {
		if l := keepsDivisor(in, forest.Innermost(in.Block())); l != nil {
			entries[in] = l.Preheader().Terminator()
		}
	}
	for _, in := range divisions {
		if k := (key{in.Arg(1), entries[in], isSigned(in)}); k.before != nil {
			seq.Memo(prepared, k, func() reciprocal { return reciprocalOf(ssa.Before(k.before), k.divisor, k.signed) }).divide(in)
		}
	}
}

func isSigned(division *ssa.Instr) bool {
	return division.Op == ssa.OpSDiv || division.Op == ssa.OpSRem
}

// keepsDivisor returns the outermost loop in which only the dividend changes, or nil.
func keepsDivisor(division *ssa.Instr, l *loops.Loop) (outermost *loops.Loop) {
	if l == nil || ssa.IsConst(division.Arg(1)) || !l.Moves(division.Arg(0)) {
		return nil
	}
	for around := l; around != nil && !around.Defines(division.Arg(1)) && around.Preheader() != nil; around = around.Parent {
		outermost = around
	}
	if outermost == l && l.Parent != nil && !mayBeLong(l) { // a reciprocal costs more than a few divisions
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

func (r reciprocal) quotient(w *code.Writer, x ssa.Value, signed bool) ssa.Value {
	n := w.Resize(x, ssa.I64, signed)
	product := w.Mul(n, r.multiplier)
	if signed { // the shift rounds down, and C towards zero
		return w.Add(w.Binary(ssa.OpAShr, 0, product, r.shift), w.Binary(ssa.OpLShr, 0, product, code.I64(63)))
	}
	return w.Binary(ssa.OpLShr, 0, w.Add(w.Binary(ssa.OpLShr, 0, product, code.I64(32)), n), r.shift)
}

func (r reciprocal) divide(division *ssa.Instr) {
	b, rest := code.CutBefore(division)
	w := code.At(b)
	x := w.Emit(ssa.OpFreeze, ssa.I32, division.Arg(0))
	result := w.Resize(r.quotient(w, x, isSigned(division)), ssa.I32, false)
	if division.Op == ssa.OpSRem || division.Op == ssa.OpURem {
		result = w.Sub(x, w.Binary(ssa.OpMul, 0, result, r.divisor))
	}
	test := w.Block()
	merged := w.Choose(r.mayTrap,
		func() []ssa.Value { return []ssa.Value{w.Binary(division.Op, 0, x, r.divisor)} }, func() []ssa.Value { return []ssa.Value{result} })
	code.Expect(test.Terminator(), 1)
	w.Br(rest)
	division.ReplaceUses(merged[0])
	division.Erase()
}
