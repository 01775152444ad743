package split

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// This file solves inequalities for the counter. Which of them count as borders is a guess, on which
// only speed depends.

// maxWidth is the widest border of constant width.
const maxWidth = 32

// An interior is the iterations from the greatest of starts up to the least of ends, given conditions.
type interior struct{ starts, ends, conditions []scev.Poly }

// narrowTo makes the interior one in which needs hold and no margin is negative at in, if some margin
// moves with the counter and each that does is a border. With anyWidth, that may be a parameter.
func (b *borders) narrowTo(in *ssa.Instr, needs []scev.Need, anyWidth bool, margins ...scev.Poly) bool {
	var found interior
	for _, margin := range margins {
		if !b.solve(&found, margin, in.Block()) {
			return false
		}
	}
	widths := slices.Concat(found.starts, seq.Map(found.ends, b.Count.Trips.Sub))
	if len(widths) == 0 || slices.ContainsFunc(widths, func(w scev.Poly) bool { return !b.thin(w) && (!anyWidth || !b.unrelated(unrounded(w))) }) {
		return false
	}
	return b.assume(found, needs)
}

// assume makes the interior part of another, and one in which needs hold.
func (b *borders) assume(found interior, needs []scev.Need) bool {
	for _, need := range needs {
		if throughout, ok := b.scope.Require([]scev.Need{need}); ok {
			found.conditions = append(found.conditions, throughout...)
		} else if !b.solve(&found, need.Poly, need.At) {
			return false
		}
	}
	if !scev.Satisfiable(found.conditions...) {
		return false
	}
	b.starts, b.ends = seq.Union(b.starts, found.starts), seq.Union(b.ends, found.ends)
	b.interior.conditions = seq.Union(b.interior.conditions, found.conditions)
	return true
}

// solve adds what makes sure that p is not negative in block at.
func (b *borders) solve(to *interior, p scev.Poly, at *ssa.Block) bool {
	slope, rest := p.Split(b.counter)
	step, constant := slope.Const()
	if !constant {
		step, rest = 0, p
	}
	least, ok := b.scope.Lower(rest, b.plainly(at))
	if !ok {
		return false
	}
	to.conditions = append(to.conditions, least.Given...)
	switch {
	case step > 0:
		to.starts = append(to.starts, b.scope.Div(least.Poly, scev.Const(step)).Neg())
	case step < 0:
		to.ends = append(to.ends, b.scope.Div(least.Poly, scev.Const(-step)).Plus(1))
	default:
		to.conditions = append(to.conditions, least.Poly)
	}
	return true
}

// plainly returns a block that has the loops of at, but not the guards on the way to it.
func (b *borders) plainly(at *ssa.Block) *ssa.Block {
	l := loops.Of(at.Func()).Innermost(at)
	if !b.Contains(at) {
		return at
	}
	if count := b.scope.Count(l); count != nil && b.scope.AfterTest(count, at) && b.scope.Dominates(count.Stay, at) {
		return count.Stay
	}
	return l.Header
}

// thin reports whether a border is at most as wide as a small constant, or as a filter.
func (b *borders) thin(width scev.Poly) bool {
	width = unrounded(width)
	return width.Interval().Hi <= min(maxWidth, b.Count.Trips.Interval().Hi/4) ||
		b.unrelated(width) && !slices.ContainsFunc(params(width), func(a *scev.Atom) bool { return !slices.Contains(b.radii, a) })
}

// unrelated reports whether a width is a matter of parameters, and of others than the loop's length.
func (b *borders) unrelated(width scev.Poly) bool {
	if len(params(width)) == 0 || slices.ContainsFunc(params(width), b.Count.Trips.Has) {
		return false
	}
	offset, _ := width.Terms()[0].Poly().Const()
	return max(offset, -offset) <= maxWidth/2
}

// unrounded turns a number of iterations into a distance, if the loop takes steps of more than one.
func unrounded(width scev.Poly) scev.Poly {
	var quotients, rest, step scev.Poly
	for _, t := range width.Terms() {
		if len(t.Atoms) == 1 && t.Atoms[0].Kind == scev.Div && (step.IsZero() || step.Equal(t.Atoms[0].Y)) {
			quotients, step = quotients.Add(t.Atoms[0].X.Times(t.Coef)), t.Atoms[0].Y
		} else {
			rest = rest.Add(t.Poly())
		}
	}
	if step.IsZero() {
		return width
	}
	return quotients.Add(rest.Mul(step))
}

func params(p scev.Poly) (list []*scev.Atom) {
	p.Mentions(func(a *scev.Atom) bool {
		if a.Kind == scev.Param && !slices.Contains(list, a) {
			list = append(list, a)
		}
		return false
	})
	return list
}
