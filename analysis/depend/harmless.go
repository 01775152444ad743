package depend

// An iteration that runs in vain may read garbage, for which the promises of the source do not hold. A fault is
// caught. This file rules out all else that could go wrong: a stray write, a stray jump, and a loop without end.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// Fuel is how many iterations of inner loops may be spent before anybody knows that they are needed.
const Fuel = 1 << 24

func (a *Ahead) harmless() bool {
	for in := range a.Instrs() {
		if a.Ordered[in] || in.LifetimeObject() != nil || in.Call == nil && in.Op != ssa.OpStore {
			continue
		}
		strays := func(w *Access) bool { return w.Write && !a.staysInside(w) }
		if in.Call != nil && !a.Scope.Alias.Calls().Robust(in) || slices.ContainsFunc(AccessesOf(a.Scope, in), strays) {
			return false
		}
	}
	a.Bounded = map[*loops.Loop]bool{a.Loop.Loop: true}
	for _, inner := range a.Children {
		a.bound(inner, scev.Const(1))
	}
	return !seq.Any(a.Nest(), func(l *loops.Loop) bool { return l.Irreducible || l.Preheader() == nil || l.Latch() == nil })
}

// staysInside makes sure that a write is within its variable. The range of a loaded index is one of those promises.
func (a *Ahead) staysInside(w *Access) bool {
	size, sized := objectSize(a.Scope, w.Base)
	needs := slices.Clone(w.Needs)
	for _, p := range []scev.Poly{w.Poly, w.Size, size.Sub(w.Poly).Sub(w.Size)} {
		needs = append(needs, scev.Need{Poly: p, At: w.Instr.Block()})
	}
	return !w.Anywhere && sized && w.Poly.Known() && w.Size.Known() && a.Assume(needs...)
}

// bound finds the loops whose iterations a test before the nest can count, given those of the loops around them.
func (a *Ahead) bound(l *loops.Loop, around scev.Poly) {
	var most *scev.Bound
	if count := a.Scope.Count(l); count != nil && count.Trips.Known() {
		most = a.upper(count.Trips, l.Entering())
	}
	if most != nil {
		around = around.Mul(a.Scope.Max(most.Poly, scev.Const(1)))
		a.Bounded[l] = around.Valid() && a.choose(Clause{append(slices.Clone(most.Given), around.Neg().Plus(Fuel))})
	}
	if !a.Bounded[l] {
		around = scev.Const(1)
	}
	for _, inner := range l.Children {
		a.bound(inner, around)
	}
}

// Computable reports whether a polynomial fits 64 bits, and all values in it have been computed by the end of a block.
func (l *Loop) Computable(poly scev.Poly, at *ssa.Block) bool {
	return poly.Interval().Magnitude() < 0x1p62 && !poly.Mentions(func(a *scev.Atom) bool {
		return a.Kind == scev.Varying && !l.Available(a.Value, at) || a.Kind == scev.Counter && !a.Loop.Contains(at)
	})
}
