package kernel

import (
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/task"
	"github.com/weft-compiler/weft/internal/base/flood"
	"github.com/weft-compiler/weft/ssa"
)

// dependents returns the sources, and all that is computed from them.
func dependents(sources ...*ssa.Instr) map[ssa.Value]bool {
	set := map[ssa.Value]bool{}
	flood.From(func(in *ssa.Instr) (users []*ssa.Instr) {
		set[in] = true
		for _, use := range in.Uses() {
			users = append(users, use.User)
		}
		return users
	}, sources...)
	return set
}

// strides guesses how values move from one iteration of a parallel loop to the next.
type strides struct {
	scope     *scev.Scope
	index     *ssa.Instr
	dependent map[ssa.Value]bool
}

func stridesIn(l *task.Loop) strides {
	return strides{scev.Of(Natural(l), nil), l.Index, dependents(l.Index)}
}

// near reports whether neighbouring iterations mostly have addresses that one access can serve.
func (s strides) near(address ssa.Value) bool {
	const maxDepth = 16
	bytes, known := s.of(address, maxDepth)
	return known && max(bytes, -bytes) <= vectorBytes
}

// of returns the stride of v, if that is a constant.
func (s strides) of(v ssa.Value, depth int) (stride int64, known bool) {
	if v == ssa.Value(s.index) {
		return 1, true
	}
	if !s.dependent[v] || depth == 0 || !scev.Analyzable(v.Type()) {
		return 0, !s.dependent[v]
	}
	in := v.(*ssa.Instr)
	if p := s.scope.Wrapped(in, in.Block()).Number(); !p.Equal(s.scope.Opaque(in)) {
		return s.ofPoly(p, depth-1)
	}
	// A cast, a clamp or the start of an inner loop mostly moves as its operand does.
	for i, operand := range in.Args() {
		comesRound := in.Op == ssa.OpPhi && s.scope.Dominates(in.Block(), in.Incoming()[i])
		if s.dependent[operand] && operand.Type() != ssa.I1 && in.Op != ssa.OpLoad && !comesRound {
			return s.of(operand, depth-1)
		}
	}
	return 0, false
}

func (s strides) ofPoly(p scev.Poly, depth int) (sum int64, known bool) {
	moves := func(a *scev.Atom) bool {
		return s.dependent[a.Value] || a.Kind == scev.Counter && a.Loop.Header == s.index.Block()
	}
	for _, t := range p.Terms() {
		if !t.Poly().Mentions(moves) {
			continue
		}
		stride, known := int64(1), true
		switch a := t.Atoms[0]; {
		case a.Value != nil:
			stride, known = s.of(a.Value, depth)
		case a.X.Mentions(moves): // so does a quotient, a remainder, a minimum or a maximum
			stride, known = s.ofPoly(a.X, depth)
		case a.Kind != scev.Counter:
			stride, known = s.ofPoly(a.Y, depth)
		}
		if sum += t.Coef * stride; !known || len(t.Atoms) > 1 {
			return 0, false
		}
	}
	return sum, true
}
