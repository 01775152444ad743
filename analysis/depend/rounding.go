package depend

// This file has the reasons for which new code might not round as the original does.

import (
	"fmt"
	"slices"

	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/ssa"
)

const adviseNoContraction = "build with -ffp-contract=off, under which a*b + c is always rounded twice"

func mayFold(mark ssa.Foldable) error {
	where, advice := "", "write out the constant in the call, or pass it from another file"
	if mark.Line > 0 {
		where = fmt.Sprint(" on line ", mark.Line)
	}
	if mark.Operation == ssa.Contraction {
		advice = adviseNoContraction
	}
	return finding.New("clang may find constants for the ", mark.Operation, where,
		", which changes its bits, and new code would show it others").Advise(advice)
}

// splitSums reports a sum of products in a nest that LLVM's vectoriser may take.
func splitSums(nest *loops.Loop) error {
	if !machine.Of(nest.Header.Func()).SplitsSums {
		return nil
	}
	for in := range nest.Instrs() {
		if MaySplit(in) {
			return finding.New("on this processor clang may round the products of the sum", finding.Line(in, "summed here"),
				" by themselves or not, as its vectoriser decides").Advise(adviseNoContraction)
		}
	}
	return nil
}

// MaySplit reports whether in adds a product to a sum, in a loop that is innermost or becomes so by
// unrolling. Where Machine.SplitsSums, whether it is fused then depends on LLVM's cost model.
func MaySplit(in *ssa.Instr) bool {
	if !in.Calls("llvm.fmuladd") || in.Flags.Has(ssa.Reassoc) {
		return false
	}
	sum, _ := in.Arg(2).(*ssa.Instr)
	for l := loops.Of(in.Block().Func()).Innermost(in.Block()); sum != nil && l != nil && onlyShortLoops(l); l = l.Parent {
		if sum.Op == ssa.OpPhi && sum.Block() == l.Header || sum.Op == ssa.OpLoad && isStored(in) && !l.Moves(sum.Address()) {
			return true
		}
	}
	return false
}

func isStored(in *ssa.Instr) bool {
	return slices.ContainsFunc(in.Uses(), func(u ssa.Use) bool { return u.User.Op == ssa.OpStore })
}

// onlyShortLoops reports whether each loop inside l is tested against a small literal.
func onlyShortLoops(l *loops.Loop) bool {
	const longest = 64
	for _, inner := range slices.Collect(l.Nest())[1:] {
		short := slices.ContainsFunc(inner.Exits(), func(exit loops.Edge) bool {
			branch := exit.From.Terminator()
			if branch.Op != ssa.OpCondBr || !inner.Defines(branch.Arg(0)) || branch.Arg(0).(*ssa.Instr).Op != ssa.OpICmp {
				return false
			}
			bound, ok := branch.Arg(0).(*ssa.Instr).Arg(1).(ssa.Int)
			return ok && bound.Int64() <= longest
		})
		if !short {
			return false
		}
	}
	return true
}
