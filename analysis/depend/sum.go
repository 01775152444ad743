package depend

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A Sum is a floating-point total that inner loops add to, and that decides nothing else. The loop can run in
// parallel and log its terms, for one thread to add in their order.
type Sum struct {
	Accumulator
	Steps []*ssa.Instr // those of the Chain that add a term
	Most  scev.Poly    // bounds the terms of one iteration
}

// OnlySums reports whether all that the loop defers are Sums, and makes them so if they were not.
func (l *Loop) OnlySums() bool { return len(l.Sums) > 0 || len(l.Deferred.Phis) > 0 && l.sums() }

// sums turns the deferred phis into Sums, if all are.
func (l *Loop) sums() bool {
	var sums []Sum
	for _, phi := range l.Deferred.Phis {
		s := Sum{Accumulator: Accumulator{Phi: phi, Chain: l.computedFrom(phi)}}
		if !l.accumulates(&s.Accumulator) || s.Operator == nil || s.Operator.Op != ssa.OpFAdd || !l.takesTurns(&s) || !l.boundTerms(&s) {
			return false
		}
		sums = append(sums, s)
	}
	l.Sums, l.Deferred.Phis, l.Deferred.Chain = sums, nil, nil
	return true
}

// takesTurns finds the steps, and reports whether just one value of the sum is alive at a time, so that its terms
// are one sequence. A select may take back the step before it.
func (l *Loop) takesTurns(s *Sum) bool {
	takesBack := func(in *ssa.Instr) bool {
		return in.Op == ssa.OpSelect && slices.ContainsFunc([]int{1, 2}, func(i int) bool {
			step, ok := in.Arg(i).(*ssa.Instr)
			return ok && step.Op != ssa.OpPhi && step.Op != ssa.OpSelect && step.Block() == in.Block() && len(step.Uses()) == 1 &&
				slices.Contains(s.Chain, step) && slices.Contains(step.Args(), in.Arg(3-i))
		})
	}
	for _, in := range s.Chain {
		switch {
		case in.Op == ssa.OpSelect && !takesBack(in), in.Op == ssa.OpFCmp, in.IsLoose(), in.Calls("llvm.fma"):
			return false
		case in.Call != nil && ssa.IsConst(in.Arg(0)) && ssa.IsConst(in.Arg(1)): // LLVM rounds that product by itself
			return false
		case in.Op != ssa.OpPhi && in.Op != ssa.OpSelect:
			s.Steps = append(s.Steps, in)
		}
	}
	for _, v := range append([]*ssa.Instr{s.Phi}, s.Chain...) {
		uses := seq.Keep(v.Uses(), func(u ssa.Use) bool {
			return l.Defines(u.User) && (u.User.Op != ssa.OpSelect || len(v.Uses()) == 1)
		})
		for _, use := range uses {
			if slices.ContainsFunc(uses, func(other ssa.Use) bool { return l.follows(other, use, v.Block()) }) {
				return false
			}
		}
	}
	return true
}

// follows reports whether a use of a value may come after another, or after itself, before the block that defines it runs again.
func (l *Loop) follows(later, first ssa.Use, definition *ssa.Block) bool {
	// A phi uses its operand on an edge.
	edgeOf := func(u ssa.Use) (from, to *ssa.Block) {
		if u.User.Op == ssa.OpPhi {
			return u.User.Incoming()[u.Index], u.User.Block()
		}
		return u.User.Block(), nil
	}
	from, to := edgeOf(first)
	laterFrom, laterTo := edgeOf(later)
	next := from.Succs()
	if to != nil {
		next = []*ssa.Block{to}
	}
	if later != first && from == laterFrom && (to == nil || to == laterTo) {
		return true
	}
	open := func(blocks []*ssa.Block) []*ssa.Block {
		return seq.Keep(blocks, func(b *ssa.Block) bool { return b != definition && l.Contains(b) })
	}
	return slices.Contains(flood.From(func(b *ssa.Block) []*ssa.Block { return open(b.Succs()) }, open(next)...), laterFrom)
}

func (l *Loop) boundTerms(s *Sum) bool {
	for _, step := range s.Steps {
		runs := scev.Const(1)
		for _, inner := range l.Scope.LoopsAround(step.Block())[1:] {
			last := l.upper(l.Scope.Counter(inner).Poly(), inner.Header)
			if last == nil {
				return false
			}
			l.demand(last.Given)
			runs = runs.Mul(l.Scope.Max(last.Poly, scev.Poly{}).Plus(1))
		}
		s.Most = s.Most.Add(runs)
	}
	return s.Most.Valid()
}
