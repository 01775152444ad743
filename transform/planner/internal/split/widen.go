package split

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// widenIndices computes the subscripts that move with l in 64 bits, which is the same where no step may
// overflow. LLVM forgets that when it regroups narrow sums, and then gives up on a filter with many taps.
func widenIndices(l *loops.Loop) {
	moving := map[ssa.Value]bool{}
	for _, in := range slices.Collect(l.Instrs()) {
		switch {
		case in.Op == ssa.OpPhi:
			moving[in] = in.Block() == l.Header
		case (in.Op == ssa.OpAdd || in.Op == ssa.OpSub || in.Op == ssa.OpMul) && in.Flags.Has(ssa.NSW):
			moving[in] = moving[in.Arg(0)] || moving[in.Arg(1)]
		case in.Op == ssa.OpSExt && in.Type() == ssa.I64 && moving[in.Arg(0)]:
			in.ReplaceWith(widen(ssa.Before(in), in.Arg(0), moving, 0))
		}
	}
}

func widen(b *ssa.Builder, v ssa.Value, moving map[ssa.Value]bool, depth int) ssa.Value {
	const maxDepth = 8
	in, _ := v.(*ssa.Instr)
	if !moving[v] || in.Op == ssa.OpPhi || depth == maxDepth {
		return b.Resize(v, ssa.I64, true)
	}
	x := widen(b, in.Arg(0), moving, depth+1)
	return b.Binary(in.Op, ssa.NSW, x, widen(b, in.Arg(1), moving, depth+1))
}
