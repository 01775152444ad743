package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/finding"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// Deferred is recurrences that decide nothing else in a loop, such as a floating-point sum or a hash. The
// rest of the loop can run in parallel and note their operands, for them to follow in order.
type Deferred struct {
	Phis   []*ssa.Instr // of the header
	Chain  []*ssa.Instr // all that is computed from them, each after its operands
	Reason error        // why the loop is not independent with them

	each []error // the reason of each phi
}

// Reasons is Reason, with those of the other phis.
func (d Deferred) Reasons() error { return finding.All(append([]error{d.Reason}, d.each...)...) }

// Has reports whether v is one of the phis, or computed from them.
func (d Deferred) Has(v ssa.Value) bool {
	in, ok := v.(*ssa.Instr)
	return ok && (slices.Contains(d.Phis, in) || slices.Contains(d.Chain, in))
}

// Deferring is Independent for a caller that can do Deferred recurrences afterwards, and whose tasks
// can have temporaries of their own.
func Deferring(loop *loops.Loop, aa *alias.Analysis, reassociate bool) (*Loop, error) {
	l := &Loop{Loop: loop, reassociate: reassociate, mayDefer: true, inTasks: true}
	if _, err := analyse(l, aa); err != nil {
		return nil, l.bestReason(err, aa)
	}
	return l, nil
}

// bestReason turns the error of an analysis that could defer and inspect into what the user can best act on.
func (l *Loop) bestReason(err error, aa *alias.Analysis) error {
	if l.Prover != nil && l.inspection != nil && l.inspection.Reason != nil {
		err = l.inspection.Reason
	}
	if err = unavoidable(l.Deferred.Reason, err); isRounding(err) {
		_, next := analyse(&Loop{Loop: l.Loop, reassociate: true, inTasks: true}, aa)
		err = unavoidable(err, next)
	}
	return adviseOnDoubt(err, l.Loop, aa)
}

// deferrable finds the chain of the deferred phis, and reports whether it can be done by itself: once
// in each iteration, on any operands, and with nothing from an accumulator that is split into parts.
func (l *Loop) deferrable() bool {
	computed := map[*ssa.Instr]bool{}
	for _, phi := range l.Deferred.Phis {
		for _, in := range l.computedFrom(phi) {
			computed[in] = !slices.Contains(l.Deferred.Phis, in)
		}
	}
	l.Deferred.Chain = slices.DeleteFunc(slices.Collect(l.Instrs()), func(in *ssa.Instr) bool { return !computed[in] })
	partial := func(v ssa.Value) bool {
		in, ok := v.(*ssa.Instr)
		return ok && slices.ContainsFunc(l.Accumulators, func(acc Accumulator) bool { return acc.Phi == in || slices.Contains(acc.Chain, in) })
	}
	odd := func(v ssa.Value) bool {
		t := v.Type()
		return partial(v) || !t.IsInt() && !t.IsFloat() && !t.IsPtr()
	}
	forest := loops.Of(l.Header.Func())
	return !slices.ContainsFunc(l.Deferred.Phis, func(phi *ssa.Instr) bool { return odd(phi.ValueFrom(l.Latch())) }) &&
		!slices.ContainsFunc(l.Deferred.Chain, func(in *ssa.Instr) bool {
			harmless := in.Op.IsPure() && !in.Op.MayTrap() || in.Op == ssa.OpCall && in.HasCallAttr("speculatable") ||
				in.Op == ssa.OpPhi && in.Block() != l.Header
			return !harmless || forest.Innermost(in.Block()) != l.Loop || odd(in) || slices.ContainsFunc(in.Args(), odd)
		})
}
