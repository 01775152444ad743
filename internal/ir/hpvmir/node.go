package hpvmir

import (
	"slices"

	"github.com/weft-compiler/weft/internal/ir/stackvar"
	"github.com/weft-compiler/weft/ssa"
)

// MaxAlign is the greatest alignment of the memory that a graph's runtime hands out.
const MaxAlign = 64

// TiesFrame reports whether an instruction keeps its function from being copied into another.
func TiesFrame(in *ssa.Instr) bool {
	return in.Block().Pinned || in.Op == ssa.OpIndirectBr ||
		in.Call != nil && (in.HasCallAttr("returns_twice") || in.IsMustTail())
}

// IsVariable reports whether in is an alloca that happens once in a call, with a fixed size.
func IsVariable(in *ssa.Instr) bool {
	return stackvar.IsFixed(in) && in.Block() == in.Block().Func().Entry()
}

// Arithmetic reports whether the result of in follows from its operands and its node's place alone.
func Arithmetic(in *ssa.Instr) bool {
	return in.Op.IsPure() && in.Op != ssa.OpPhi || IsQuery(in) || in.Op == ssa.OpCall && in.HasCallAttr("speculatable") ||
		slices.ContainsFunc([]string{"llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"}, in.Calls)
}

// SameValue reports whether two values of a node are the same Arithmetic.
func SameValue(x, y ssa.Value) bool {
	a, _ := x.(*ssa.Instr)
	b, _ := y.(*ssa.Instr)
	return x == y || a != nil && b != nil && Arithmetic(a) && a.Op == b.Op && a.Type() == b.Type() && a.Pred == b.Pred &&
		a.ElemType == b.ElemType && slices.Equal(a.Indices, b.Indices) && slices.EqualFunc(a.Args(), b.Args(), SameValue)
}

// Member returns what was inserted as member i of a struct, or nil if that is not plain to see.
func Member(v ssa.Value, i int) ssa.Value {
	for {
		switch aggregate := v.(type) {
		case *ssa.Aggregate:
			return aggregate.Elems[i]
		case ssa.Literal: // zeros, or undefined
			return ssa.Zero(v.Type().Fields[i])
		case *ssa.Instr:
			if aggregate.Op != ssa.OpInsertValue || len(aggregate.Indices) != 1 {
				return nil
			}
			if aggregate.Indices[0] == int64(i) {
				return aggregate.Arg(1)
			}
			v = aggregate.Arg(0)
		default:
			return nil
		}
	}
}

// Returned lists the Member for an output at each return of f.
func Returned(f *ssa.Func, port int) (values []ssa.Value) {
	for _, b := range f.ReversePostorder() {
		if ret := b.Terminator(); ret.Op == ssa.OpRet {
			values = append(values, Member(ret.Arg(0), port))
		}
	}
	return values
}
