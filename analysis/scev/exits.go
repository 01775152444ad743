package scev

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/ssa"
)

// UntilLeft is New for a loop that may be left early, by a failed assertion or a break. Its Counts ignore all
// exits of the loop but the first, so the scope describes a run up to where it takes one of those.
func UntilLeft(l *loops.Loop, aa *alias.Analysis) *Scope {
	s := New(l.Blocks, aa)
	if exits := l.Exits(); len(exits) > 0 {
		s.earlyExits = exits[1:]
	}
	return s
}

// EarlyExits lists the exits that the scope ignores.
func (s *Scope) EarlyExits() []loops.Edge { return s.earlyExits }

func (s *Scope) exits(l *loops.Loop) []loops.Edge {
	return slices.DeleteFunc(l.Exits(), func(e loops.Edge) bool { return slices.Contains(s.earlyExits, e) })
}

// exitsBefore lists the early exits that a run may take before it first comes to b.
func (s *Scope) exitsBefore(b *ssa.Block) []loops.Edge {
	later := func(e loops.Edge) bool { return slices.Index(s.Blocks, e.From) >= slices.Index(s.Blocks, b) }
	return slices.DeleteFunc(slices.Clone(s.earlyExits), later)
}

// Avoids returns invariant polynomials such that, if none is negative, an early exit is never taken.
func (s *Scope) Avoids(exit loops.Edge) (conditions []Poly, ok bool) {
	branch := exit.From.Terminator()
	if branch.Op != ssa.OpCondBr {
		return nil, false
	}
	leavesIfTrue := branch.Targets()[0] == exit.To
	stay := branch.Targets()[0]
	if leavesIfTrue {
		stay = branch.Targets()[1]
	}
	if test := branch.Arg(0); s.IsInvariant(test) { // as a signed number, true is -1
		if leavesIfTrue {
			return []Poly{s.Opaque(test)}, true
		}
		return []Poly{s.Opaque(test).Neg().Plus(-1)}, true
	}
	var needs []Need
	for _, l := range s.LoopsAround(exit.From) {
		if count := s.Count(l); count != nil {
			needs = append(needs, count.Needs...)
		}
	}
	for _, c := range s.Branch(exit.From, stay).Conjuncts() {
		switch needs = append(needs, c.Needs...); c.Op {
		case NonNeg:
			needs = append(needs, Need{c.Poly, exit.From})
		case Zero:
			needs = append(needs, Need{c.Poly, exit.From}, Need{c.Poly.Neg(), exit.From})
		case NonZero:
			apart := Need{c.Poly.Plus(-1), exit.From}
			if _, above := s.Require([]Need{apart}); !above {
				apart.Poly = c.Poly.Neg().Plus(-1)
			}
			needs = append(needs, apart)
		default:
			return nil, false
		}
	}
	return s.Require(needs)
}
