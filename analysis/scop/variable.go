package scop

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
)

// A Variable is memory for an SSA value that flows from one statement to another. A phi is a read of
// its variable at the start of its block, and each edge into the block writes it.
//
// A value never outlives an iteration of the loops around all its uses. So that those loops do not
// depend on each other through it, a variable has one element for each iteration of the Loops.
type Variable struct {
	Type    *ssa.Type
	Loops   []*loops.Loop
	Extents []scev.Poly // invariant, positive even if the loop never runs, and greater than its counter

	phis []*ssa.Instr
}

// findVariables gives a variable to each phi that is not an induction. Phis that feed each other
// share one, so that a sum over two loops is not copied from one variable to another.
func (s *Scop) findVariables() error {
	s.variable, s.saved = map[*ssa.Instr]*Variable{}, map[*ssa.Instr]*Variable{}
	var phis []*ssa.Instr
	for _, u := range s.units {
		for phi := range u.blocks[0].Phis() {
			if _, ok := s.induction(phi, phi.Block()); ok {
				continue
			}
			if len(phi.Incoming()) == 1 {
				return errNotCanonical
			}
			s.variable[phi], phis = &Variable{Type: phi.Type(), phis: []*ssa.Instr{phi}}, append(phis, phi)
		}
	}
	for _, phi := range phis {
		for _, arg := range phi.Args() {
			source, _ := arg.(*ssa.Instr)
			v, other := s.variable[phi], s.variable[source]
			if other == nil || slices.ContainsFunc(other.phis, func(p *ssa.Instr) bool { return v.writtenOnEntering(p.Block()) }) {
				continue
			}
			v.phis = append(v.phis, other.phis...)
			for _, p := range other.phis {
				s.variable[p] = v
			}
		}
	}
	return nil
}

func (v *Variable) writtenOnEntering(b *ssa.Block) bool {
	return slices.ContainsFunc(v.phis, func(phi *ssa.Instr) bool { return phi.Block() == b })
}

// induction returns the value of a phi in block at, if the counters tell it.
func (s *Scop) induction(phi *ssa.Instr, at *ssa.Block) (scev.Expr, bool) {
	if !scev.Analyzable(phi.Type()) {
		return scev.Expr{}, false
	}
	x := s.Scope.Wrapped(phi, at)
	return x, x.Number().Known() && s.Assume(x.Needs...)
}

// sizeVariables expands the variables that live across an inner loop, which keeps their memory
// small beside the work. Two dimensions are enough to tile over.
func (s *Scop) sizeVariables() error {
	const maxDimensions = 2
	for _, st := range append(slices.Clone(s.Statements), s.LiveOut) {
		for _, t := range slices.Concat(st.Reads, st.Writes) {
			if v := t.Variable; !slices.Contains(s.Variables, v) {
				s.Variables, v.Loops = append(s.Variables, v), st.Loops
			}
			for !isPrefix(t.Variable.Loops, st.Loops) {
				t.Variable.Loops = t.Variable.Loops[:len(t.Variable.Loops)-1]
			}
		}
	}
	for _, v := range s.Variables {
		if !s.Scope.Blocks[0].Func().Module().Layout.Sized(v.Type) {
			return errors.New("it carries a value that has no size")
		}
		// A write that was left out, as of an undefined initial value, still bounds the value's life.
		for _, phi := range v.phis {
			for _, pred := range phi.Incoming() {
				for !isPrefix(v.Loops, s.Scope.LoopsAround(pred)) {
					v.Loops = v.Loops[:len(v.Loops)-1]
				}
			}
		}
		spansLoop := slices.ContainsFunc(s.Statements, func(st *Statement) bool { return st.uses(v) && len(st.Loops) > len(v.Loops) })
		candidates := v.Loops[max(len(v.Loops)-maxDimensions, 0):]
		v.Loops = nil
		for _, l := range candidates {
			most, ok := s.Scope.Upper(s.Scope.Counter(l).Poly(), l.Header)
			if spansLoop && ok && s.assumeAll(most.Given) {
				v.Loops, v.Extents = append(v.Loops, l), append(v.Extents, s.Scope.Max(most.Poly, scev.Poly{}).Plus(1))
			}
		}
	}
	return nil
}

func isPrefix(prefix, list []*loops.Loop) bool {
	return len(prefix) <= len(list) && slices.Equal(prefix, list[:len(prefix)])
}

func (s *Scop) assumeAll(conditions []scev.Poly) bool {
	return !slices.ContainsFunc(conditions, func(p scev.Poly) bool { return !s.Assume(scev.Need{Poly: p, At: s.Scope.Blocks[0]}) })
}
