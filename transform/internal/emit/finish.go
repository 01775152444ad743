package emit

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/dom"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// Finish keeps LLVM from changing what the new versions of f compute.
func Finish(f *ssa.Func) {
	for _, v := range code.Versions(f) {
		// A sum that LLVM may split is one that the new code has moved to an innermost loop. The original fuses it.
		pinContractions(v.Blocks, (*ssa.Instr).IsFoldable)
		for _, b := range v.Blocks {
			switch l := loops.Of(f).Innermost(b); {
			case l == nil || l.Header != b || l.Property(vectorised) != nil:
			case dividesOnCondition(l), isShortExtremum(l):
				l.Latch().Terminator().AddLoopProperties(NoVectors())
			default:
				noteUsefulVectors(l)
			}
		}
	}
}

// noteUsefulVectors tells the targets whether a loop is worth a variant for wider vectors.
func noteUsefulVectors(l *loops.Loop) {
	// LLVM vectorises a loop around others only if it has unrolled those.
	const mostLoops = 3
	if l.Latch() == nil || l.Property(code.VariantBytes) != nil || seq.Count(l.Nest()) > mostLoops {
		return
	}
	if levels := machine.Wider(l.Header.Func(), l.Instrs()); len(levels) > 0 {
		l.Latch().Terminator().AddLoopProperties(ssa.NewProperty(code.VariantBytes, ssa.MDValue{Value: I64(cost.UsefulBytes(l, levels))}))
	}
}

const vectorised = "llvm.loop.isvectorized"

// NoVectors is the property that keeps LLVM's vectoriser from a loop.
func NoVectors() ssa.Metadata {
	return ssa.NewProperty(vectorised, ssa.MDValue{Value: ssa.ConstInt(ssa.I32, 1)})
}

// dividesOnCondition reports whether an innermost loop has an invariant division that not every iteration
// reaches. LLVM 22 vectorises that for the first lane alone, and gives the others poison if it is idle.
func dividesOnCondition(l *loops.Loop) bool {
	if len(l.Children) > 0 || l.Latch() == nil {
		return false
	}
	for in := range l.Instrs() {
		if in.Op.MayTrap() && !ssa.IsConst(in.Arg(1)) && !dom.Of(in.Block().Func()).Dominates(in.Block(), l.Latch()) && !l.Moves(in) {
			return true
		}
	}
	return false
}

// isShortExtremum reports whether an innermost loop takes an fmin or an fmax a few times. With AVX2, LLVM 22 drops
// the iterations of such a reduction that do not fill a vector.
func isShortExtremum(l *loops.Loop) bool {
	const long = 16
	reduces := func(in *ssa.Instr) bool {
		return (in.Calls("llvm.minnum") || in.Calls("llvm.maxnum")) && !in.Flags.Has(ssa.NoNaNs) &&
			slices.ContainsFunc(in.Users(), func(user *ssa.Instr) bool { return user.Op == ssa.OpPhi && user.Block() == l.Header })
	}
	if len(l.Children) > 0 || l.Latch() == nil || !seq.Any(l.Instrs(), reduces) {
		return false
	}
	count := scev.Of(l, nil).Count(l)
	return count != nil && count.Trips.Plus(-long).Negative()
}

// PinContractions replaces each llvm.fmuladd by what the code generator makes of it in the original: an
// fma, or a multiply and an add. Left alone, it would be split or fused as LLVM's folds happen to fall
// in the new loops.
func PinContractions(blocks []*ssa.Block) {
	splits := machine.Of(blocks[0].Func()).SplitsSums
	// Only the programmer's own tasks can have these, as the optimisers leave such a loop alone.
	pinContractions(blocks, func(in *ssa.Instr) bool { return in.IsFoldable() || splits && depend.MaySplit(in) })
}

func pinContractions(blocks []*ssa.Block, undecided func(*ssa.Instr) bool) {
	f := blocks[0].Func()
	target, forest := machine.Of(f), loops.Of(f)
	for _, b := range blocks {
		if l := forest.Innermost(b); !target.Known || l != nil && l.Directed() {
			continue // under a pragma, LLVM regroups a sum of products only as clang wrote it
		}
		for _, in := range slices.Collect(b.Instrs()) {
			if t := in.Type().Scalar(); in.Calls("llvm.fmuladd") && (t == ssa.F32 || t == ssa.F64) && !undecided(in) {
				code.PinContraction(in, target.FMA)
			}
		}
	}
}
