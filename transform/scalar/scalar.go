// Package scalar holds the clean-up that gives the loop optimiser plain input. LLVM optimises again
// afterwards, so the rewrites are few and certain: they keep the flags and metadata that analyses
// live on, leave floating-point arithmetic as it is, and neither rotate, unroll nor widen loops.
// Every pass first erases the blocks that nothing reaches.
package scalar

import (
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform"
)

// The passes.
var (
	Constants = transform.Pass{
		Name: "constprop", Summary: "propagate constants along the branches that can be taken", Func: propagateConstants,
		Spoils: transform.LoopForm,
	}
	Simplify = local("simplify", "simplify integer arithmetic, comparisons, casts, selects and phis", simplify, 0, 0)
	CFG      = local("cfg", "fold and thread branches, merge blocks, and turn small branches into selects", simplifyCFG, 0, transform.LoopForm)
	Loops    = local("loop-form", "give each loop a preheader, one latch and exit blocks of its own", formLoops, transform.LoopForm, 0)
	Choices  = local("unfold-loads", "load from each of a choice of addresses, as std::max leaves one", unfoldLoads, 0, transform.LoopForm)
	Handlers = transform.Pass{
		Name: "unwind", Summary: "drop the exception handlers of calls that cannot throw", Func: dropHandlers,
		Needs: transform.RoundingMarks, Spoils: transform.LoopForm,
	}
	DeadCode = transform.Pass{Name: "dce", Summary: "remove code that nothing depends on", Func: removeDeadCode}
)

// local makes a pass that looks at nothing but the function. It leaves no work for a second run, so it
// skips a function that has not changed since.
func local(name, summary string, run func(*ssa.Func), gives, spoils transform.Property) transform.Pass {
	done := ssa.NewAnalysis(ssa.Instructions, func(*ssa.Func) *bool { return new(bool) })
	return transform.Pass{Name: name, Summary: summary, Gives: gives, Spoils: spoils, Calls: transform.NoCalls,
		Func: func(_ *transform.Context, f *ssa.Func) {
			if !*done.Of(f) {
				run(f)
				*done.Of(f) = true
			}
		}}
}

// is reports whether v is the integer n, wrapped to its width.
func is(v ssa.Value, n int64) bool {
	c, ok := v.(ssa.Int)
	return ok && c == ssa.ConstInt(c.Type(), n)
}

// negated returns x if v is ~x, and else nil.
func negated(v ssa.Value) ssa.Value {
	if xor := ssa.Match(v, ssa.OpXor); xor != nil && is(xor.Arg(1), -1) {
		return xor.Arg(0)
	}
	return nil
}

func not(b *ssa.Builder, cond ssa.Value) ssa.Value { return b.Binary(ssa.OpXor, 0, cond, ssa.True) }

// extremes are the intrinsics that pick their first operand if a predicate holds, else the second.
var extremes = map[string]ssa.Predicate{
	"llvm.smin": ssa.SLT, "llvm.smax": ssa.SGT, "llvm.umin": ssa.ULT, "llvm.umax": ssa.UGT,
}

// extremePredicate returns the predicate of a call of one of extremes, and else "".
func extremePredicate(in *ssa.Instr) ssa.Predicate {
	const length = len("llvm.smin")
	if f := in.CalledFunc(); f != nil && in.Op == ssa.OpCall && len(f.Name) > length && f.Name[length] == '.' {
		return extremes[f.Name[:length]]
	}
	return ""
}

// isPure reports whether the instruction does nothing but compute its result from its operands.
func isPure(in *ssa.Instr) bool { return in.Op.IsPure() || extremePredicate(in) != "" }

// extension returns v if it is a zext or a sext, and else nil.
func extension(v ssa.Value) *ssa.Instr { return ssa.Match(v, ssa.OpZExt, ssa.OpSExt) }
