package scev

import (
	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// exactScopes has one for each outermost loop, and for each block outside them, by its first block.
var exactScopes = ssa.NewAnalysis(ssa.Instructions, func(*ssa.Func) map[*ssa.Block]*Scope { return map[*ssa.Block]*Scope{} })

// RangeAt bounds the signed value of an integer in a reachable block, for any input: it rests on no test at
// run time. The loops around the block need not be in canonical form.
func RangeAt(v ssa.Value, at *ssa.Block, aa *alias.Analysis) Interval {
	blocks := []*ssa.Block{at}
	for l := loops.Of(at.Func()).Innermost(at); l != nil; l = l.Parent {
		blocks = l.Blocks
	}
	scopes := exactScopes.Of(at.Func())
	s := scopes[blocks[0]]
	if s == nil || s.Alias != aa {
		s = New(blocks, aa)
		s.cautious, s.exact, scopes[blocks[0]] = true, true, s
		s.ValidateCounts()
	}
	e, whole := s.Signed(v, at), intervalOf(v, 0)
	if _, holds := s.Require(e.Needs); !holds {
		return whole
	}
	r := whole
	if b, ok := s.Lower(e.Poly, at); ok {
		r.Lo = max(r.Lo, b.Poly.Interval().Lo)
	}
	if b, ok := s.Upper(e.Poly, at); ok {
		r.Hi = min(r.Hi, b.Poly.Interval().Hi)
	}
	if r.Lo > r.Hi { // the block never runs
		return whole
	}
	return r
}

// unprovable reports whether an exact scope cannot show that p does not wrap, as it has the counter of a
// loop with several exits. The value then stands for itself, and the tests on the way bound it.
func (s *Scope) unprovable(p Poly) bool {
	return s.exact && p.Mentions(func(a *Atom) bool { return a.Kind == Counter && len(a.Loop.Exits()) > 1 })
}
