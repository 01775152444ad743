package scev

// A row of a table often begins with `if (i == 0 || j == 0)`, and only the other arm loads the pointer to the row above. The original is
// still sure to load that, in its second iteration, if the row is not the first.

import (
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// PastBorders lets a new scope of one loop presume such pointers invariant. Their Preconditions then fail for the rows of the border.
func (s *Scope) PastBorders() *Scope {
	s.pastBorders = len(s.Loops()) == 1
	return s
}

// A passage is what must not be negative for a block to lead to one of some others.
type passage struct {
	conditions []Poly
	ok         bool
}

// loadedPastBorder returns the conditions on which the second iteration makes one of some loads. They rest on nothing that the
// first could change.
func (s *Scope) loadedPastBorder(loads []*ssa.Instr) (conditions []Poly, ok bool) {
	l := s.Loops()[0]
	count := s.Count(l)
	if count == nil || len(count.Early) > 0 || count.Exit.From != l.Header || l.Irreducible ||
		slices.ContainsFunc(loads, func(load *ssa.Instr) bool { return s.Defines(load.Address()) }) {
		return nil, false
	}
	targets, known := seq.Set(seq.Map(loads, (*ssa.Instr).Block)), map[*ssa.Block]passage{l.Header: {}}
	var from func(b *ssa.Block) passage
	from = func(b *ssa.Block) passage {
		return seq.Memo(known, b, func() (all passage) {
			open := seq.Keep(b.Succs(), func(succ *ssa.Block) bool { return targets[b] || from(succ).ok })
			if all.ok = len(open) > 0; targets[b] || !all.ok {
				return all
			}
			if len(open) < len(b.Succs()) {
				all = s.holdsSecond(s.Branch(b, open[0]), s.Counter(l))
			}
			for _, succ := range open {
				all.conditions = seq.Union(all.conditions, from(succ).conditions)
			}
			return all
		})
	}
	way := from(count.Stay)
	conditions, ok = s.Require(count.Needs)
	conditions = seq.Union(conditions, way.conditions, []Poly{count.Trips.Plus(-2)})
	inside := func(p Poly) bool {
		return p.Mentions(func(a *Atom) bool { return a.Kind == Param && s.Defines(a.Value) })
	}
	return conditions, ok && way.ok && !slices.ContainsFunc(conditions, inside)
}

// holdsSecond returns what makes a condition hold where a counter is 1. It takes an integer that is not 0 to be positive.
func (s *Scope) holdsSecond(c Cond, counter *Atom) (all passage) {
	for _, part := range c.Conjuncts() {
		needs, ok := s.Require(part.Needs)
		if !ok || part.Op != NonNeg && part.Op != NonZero {
			return passage{}
		}
		value := s.Substitute(part.Poly, counter, Const(1))
		if part.Op == NonZero {
			value = value.Abs().Plus(-1)
		}
		if !value.Valid() || !value.Invariant() || value.Negative() {
			return passage{}
		}
		all.conditions = seq.Union(all.conditions, needs, []Poly{value})
	}
	all.ok = true
	return all
}
