package outline

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/ssa"
)

// To LLVM, the call of a nest's function could keep any pointer that it is given. The caller's arrays would
// then have escaped, and the original loop would lose its vectors, though the call is hardly ever made.

// keeps reports whether a pointer may outlive the nest: in memory, as a result, or through a call. Checks
// compare addresses as integers, so those are followed too, and so is what the nest computes again.
func (n *nest) keeps(p ssa.Value, calls *callgraph.Graph) (kept bool) {
	flood.From(func(v ssa.Value) (derived []ssa.Value) {
		for _, use := range ssa.UsesOf(v) {
			switch in := use.User; {
			case slices.Contains(n.recomputed, in):
				derived = append(derived, in)
			case !n.inside[in.Block()]:
				kept = kept || !n.isOuter(v)
			case in.Op == ssa.OpLoad, in.Op == ssa.OpICmp, in.Op == ssa.OpGEP && use.Index > 0, in.Op.IsTerminator():
			case in.Op == ssa.OpStore:
				kept = kept || use.Index == 0 && !isCheckTable(in.Address())
			case in.Op == ssa.OpPhi, in.Op.IsPure() && in.Op != ssa.OpIntToPtr, in.Op == ssa.OpCall && in.HasCallAttr("speculatable"):
				derived = append(derived, in)
			default:
				kept = kept || in.Call == nil || !v.Type().IsPtr() || use.Index >= len(in.CallArgs()) || calls.Captures(in, use.Index)
			}
		}
		return derived
	}, p)
	return kept
}

// isCheckTable reports whether an address is in the array of ranges that a check hands to the runtime.
func isCheckTable(address ssa.Value) bool {
	gep, ok := address.(*ssa.Instr)
	if !ok || gep.Op != ssa.OpGEP {
		return false
	}
	table, ok := gep.Arg(0).(*ssa.Instr)
	return ok && table.Op == ssa.OpAlloca && slices.ContainsFunc(table.Uses(), func(u ssa.Use) bool { return u.User.Calls("weft_rt_apart") })
}
