package depend

import (
	"math"

	"github.com/weft-compiler/weft/ssa"
)

// An Operator folds values into an accumulator, and gives the same result however they are grouped.
type Operator struct {
	Op        ssa.Op        // a binary opcode, OpCall for an Intrinsic, or OpSelect
	Intrinsic string        // such as "llvm.smax"
	Pred      ssa.Predicate // OpSelect: the new value wins if it stands in this relation to the old
}

// Rounds reports whether regrouping changes the result after all, in its last bits.
func (o Operator) Rounds() bool { return o.Op == ssa.OpFAdd || o.Op == ssa.OpFMul }

// Identity returns the value that changes no accumulator. A floating-point minimum or maximum has
// none, nor a select; but those may fold in a value twice, so each part can start from the initial value.
func (o Operator) Identity(t *ssa.Type) ssa.Value {
	switch {
	case o.Op == ssa.OpFAdd:
		return ssa.ConstFloat(t, math.Copysign(0, -1))
	case o.Op == ssa.OpFMul:
		return ssa.ConstFloat(t, 1)
	case t.IsFloat(), o.Op == ssa.OpSelect:
		return nil
	case o.Op == ssa.OpMul:
		return ssa.ConstInt(t, 1)
	case o.Op == ssa.OpAnd, o.Intrinsic == "llvm.umin":
		return ssa.ConstInt(t, -1)
	case o.Intrinsic == "llvm.smax":
		return ssa.ConstInt(t, -1<<(t.Bits-1))
	case o.Intrinsic == "llvm.smin":
		return ssa.ConstInt(t, 1<<(t.Bits-1)-1)
	}
	return ssa.Zero(t)
}

// Apply emits the folding of v into acc.
func (o Operator) Apply(b *ssa.Builder, acc, v ssa.Value) ssa.Value {
	switch o.Op {
	case ssa.OpCall:
		return b.Math(o.Intrinsic, acc, v)
	case ssa.OpSelect:
		return b.Select(b.Compare(o.Pred, v, acc), v, acc)
	}
	return b.Binary(o.Op, 0, acc, v)
}

// operatorOf returns the operator that in applies to an accumulator that is its operand i.
func operatorOf(in *ssa.Instr, i int) (Operator, bool) {
	if t := in.Type(); t != ssa.F32 && t != ssa.F64 && (!t.IsInt() || t.Bits > 64) {
		return Operator{}, false
	}
	switch in.Op {
	case ssa.OpAdd, ssa.OpMul, ssa.OpAnd, ssa.OpOr, ssa.OpXor, ssa.OpFAdd, ssa.OpFMul:
		return Operator{Op: in.Op}, true
	case ssa.OpSub:
		return Operator{Op: ssa.OpAdd}, i == 0
	case ssa.OpFSub:
		return Operator{Op: ssa.OpFAdd}, i == 0
	}
	for _, name := range []string{"llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"} {
		if in.Calls(name) {
			return Operator{Op: ssa.OpCall, Intrinsic: name}, true
		}
	}
	for _, name := range []string{"llvm.minnum", "llvm.maxnum"} {
		if in.Calls(name) { // which of two zeros of opposite sign they return is left open
			other, _ := in.Arg(1 - i).(*ssa.Instr)
			return Operator{Op: ssa.OpCall, Intrinsic: name}, in.Flags.Has(ssa.NoSignedZeros) || other != nil && other.Calls("llvm.fabs")
		}
	}
	// An earlier pass may have made an llvm.fma of an llvm.fmuladd.
	return Operator{Op: ssa.OpFAdd}, (in.Calls("llvm.fmuladd") || in.Calls("llvm.fma")) && i == 2
}

// keepsBits reports whether in only changes the width of an integer, to no less than t. C widens a
// short to add to it, and the low bits of a sum do not mind.
func keepsBits(in *ssa.Instr, t *ssa.Type) bool {
	return (in.Op == ssa.OpZExt || in.Op == ssa.OpSExt || in.Op == ssa.OpTrunc) && t.IsInt() && in.Type().Bits >= t.Bits
}

// extremumOf recognises `x > acc ? x : acc` on floats, where acc is the select's operand i. A strict,
// ordered test keeps the first of equal values and skips NaNs, so parts folded in order agree with it.
func extremumOf(sel *ssa.Instr, i int) (Operator, bool) {
	test, ok := sel.Arg(0).(*ssa.Instr)
	if !ok || test.Op != ssa.OpFCmp || len(test.Uses()) != 1 || !sel.Type().IsFloat() {
		return Operator{}, false
	}
	acc, x, pred := sel.Arg(i), sel.Arg(3-i), test.Pred
	switch {
	case test.Arg(0) == acc && test.Arg(1) == x:
		pred = pred.Swapped()
	case test.Arg(0) != x || test.Arg(1) != acc:
		return Operator{}, false
	}
	if i == 1 { // x wins when the test fails, which is the same only without NaNs and signed zeros
		pred = pred.Swapped()
		ok = test.Flags.Has(ssa.NoNaNs | ssa.NoSignedZeros)
	}
	return Operator{Op: ssa.OpSelect, Pred: pred}, ok && (pred == "ogt" || pred == "olt")
}
