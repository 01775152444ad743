package openmp

// A parallel loop counts in 64 bits, and the program's int is that count, narrowed. LLVM does not find out that it can
// widen the int again for free, and then extends it in each iteration.
//
//	a[(long)(1 + (int)index)]   →   a[1 + index]

import (
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// exactTrunc is attached to a trunc of a counter, which fits its type.
const exactTrunc = "weft.openmp.counter"

func widenCounters(f *ssa.Func) {
	counted := map[ssa.Value]bool{}
	for in := range ssa.InstrsOf(f.ReversePostorder()) {
		switch in.Op {
		case ssa.OpTrunc:
			counted[in] = in.Meta.Get(exactTrunc) != nil && in.Arg(0).Type() == ssa.I64 && in.Type() == ssa.I32
			in.Meta = in.Meta.Without(exactTrunc)
		case ssa.OpAdd, ssa.OpSub, ssa.OpMul:
			counted[in] = in.Flags.Has(ssa.NSW) && (counted[in.Arg(0)] || counted[in.Arg(1)])
		}
	}
	wide := map[ssa.Value]ssa.Value{}
	var widen func(v ssa.Value, b *ssa.Builder) ssa.Value
	widen = func(v ssa.Value, b *ssa.Builder) ssa.Value {
		if known, ok := v.(ssa.Int); ok {
			return ssa.ConstInt(ssa.I64, known.Int64())
		} else if !counted[v] {
			return b.Resize(v, ssa.I64, true)
		}
		in := v.(*ssa.Instr)
		if in.Op == ssa.OpTrunc {
			return in.Arg(0)
		}
		return seq.Memo(wide, v, func() ssa.Value {
			at := ssa.Before(in)
			return at.Binary(in.Op, ssa.NSW, widen(in.Arg(0), at), widen(in.Arg(1), at))
		})
	}
	for _, in := range seq.Filter(f.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpSExt && in.Type() == ssa.I64 && counted[in.Arg(0)] }) {
		in.ReplaceWith(widen(in.Arg(0), nil))
	}
}
