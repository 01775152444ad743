package flow

import "github.com/weft-compiler/weft/ssa"

// NextAction returns the first instruction from in onwards, across plain branches, that has an effect
// on more than what is alive in the frame. It gives nil if there is none near by.
func NextAction(in *ssa.Instr) *ssa.Instr {
	const patience = 64
	for range patience {
		switch {
		case in.Op == ssa.OpBr:
			in = in.Targets()[0].First()
		case in.Op == ssa.OpPhi, in.Op.IsPure(), in.Op == ssa.OpCall && in.Calls("llvm.lifetime.end"):
			in = in.Next()
		default:
			return in
		}
	}
	return nil
}

// SyncsAtOnce reports whether the code from the start of b does nothing before it syncs a region.
func SyncsAtOnce(b *ssa.Block, region ssa.Value) bool {
	next := NextAction(b.First())
	return next != nil && next.Op == ssa.OpSync && next.Arg(0) == region
}
