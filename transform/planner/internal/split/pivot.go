package split

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
)

// A loop that writes a[i] and reads a[k] in every iteration carries a dependence, but only through
// the one in which i is k. The iterations before that pivot all read the old a[k], and those after it
// the new. The elements may be whole rows, as in Floyd-Warshall and Gauss-Jordan.

type pivot struct {
	*subject
	at       scev.Poly // the counter in that iteration
	accesses []*depend.Access
}

func atPivot(s *subject) *cut {
	p := &pivot{subject: s}
	for in := range s.Instrs() {
		if in.Op == ssa.OpLoad || in.Op == ssa.OpStore {
			p.accesses = append(p.accesses, depend.AccessesOf(s.scope, in)...)
		}
	}
	if !p.locate() {
		return nil
	}
	large := part{folds: p.guards()}
	for _, a := range p.accesses {
		if !a.Write && p.always(a.Instr.Block(), large.folds) && p.readsPivot(a) {
			large.steady = append(large.steady, a.Instr)
		}
	}
	// LLVM would still see the dependence, or would use masked stores, which many processors are slow at.
	sometimes := func(a *depend.Access) bool { return a.Write && !p.always(a.Instr.Block(), large.folds) }
	if len(s.Children) == 0 && (len(large.steady) == 0 || slices.ContainsFunc(p.accesses, sometimes)) {
		return nil
	}
	before := large
	before.ends = []scev.Poly{p.at}
	parts := []part{before, {ends: []scev.Poly{p.at.Plus(1)}, thin: true}, large}
	if p.at.IsZero() {
		parts = parts[1:]
	}
	return &cut{subject: s, parts: parts, where: "before, at and after its pivot", whole: true, thinRest: true, forIndependence: true}
}

// locate finds the one iteration that writes what all of them read.
func (p *pivot) locate() bool {
	var found []scev.Poly
	for _, store := range p.accesses {
		for _, load := range p.accesses {
			if at, ok := p.meeting(store, load); ok && !at.Negative() && !p.Count.Trips.Sub(at).Plus(-1).Negative() {
				found = seq.Union(found, []scev.Poly{at})
			}
		}
	}
	if len(found) == 1 {
		p.at = found[0]
	}
	return len(found) == 1
}

// meeting returns the iteration in which a store that moves gets to the element or row of a load that
// does not. It is a guess, on which only speed depends.
func (p *pivot) meeting(store, load *depend.Access) (scev.Poly, bool) {
	if !store.Write || load.Write {
		return scev.Poly{}, false
	}
	if store.Row != nil && load.Row != nil && store.Base != load.Base {
		store, load = store.Row, load.Row
	}
	stride, start := store.Poly.Split(p.counter)
	if store.Base != load.Base || stride.IsZero() || !stride.Invariant() || load.Poly.Has(p.counter) {
		return scev.Poly{}, false
	}
	at, rest := load.Poly.Sub(start).DivMod(stride)
	if n, ok := stride.Const(); ok { // a constant that the division left whole
		offset, _ := rest.Const()
		at = at.Plus(offset / n)
	}
	return at, at.Invariant() && (len(p.Children) > 0 || at.Mul(stride).Add(start).Equal(load.Poly))
}

// guards folds the tests of whether this is the pivot, for the parts in which it is not.
func (p *pivot) guards() (folds []fold) {
	distance := p.counter.Poly().Sub(p.at)
	for in := range p.Instrs() {
		if in.Op != ssa.OpICmp || in.Pred != ssa.EQ && in.Pred != ssa.NE || !in.Arg(0).Type().IsInt() || !scev.Analyzable(in.Arg(0).Type()) {
			continue
		}
		x, y, needs := p.operands(in)
		if (x.Sub(y).Equal(distance) || y.Sub(x).Equal(distance)) && p.require(needs) {
			value := ssa.Value(ssa.False)
			if in.Pred == ssa.NE {
				value = ssa.True
			}
			folds = append(folds, fold{in, func(*ssa.Instr) ssa.Value { return value }})
		}
	}
	return folds
}

func (p *pivot) require(needs []scev.Need) bool {
	conditions, ok := p.scope.Require(needs)
	p.conditions = seq.Union(p.conditions, conditions)
	return ok
}

// always reports whether a block runs in each iteration but the pivot.
func (p *pivot) always(b *ssa.Block, guards []fold) bool {
	if p.scope.Dominates(b, p.Latch()) {
		return true
	}
	if len(b.Preds()) != 1 {
		return false
	}
	branch := b.Preds()[0].Terminator()
	return branch.Op == ssa.OpCondBr && p.always(branch.Block(), guards) && slices.ContainsFunc(guards, func(guard fold) bool {
		return branch.Arg(0) == ssa.Value(guard.in) && (branch.Targets()[0] == b) == (guard.in.Pred == ssa.NE)
	})
}

// readsPivot reports whether a load is of one place, which no iteration but the pivot writes.
func (p *pivot) readsPivot(load *depend.Access) bool {
	if !p.steady(load.Instr.Address()) {
		return false
	}
	needs, meets := load.Needs, false
	for in := range p.Instrs() {
		if !p.scope.Alias.Clobbers(in, load.Instr) {
			continue
		}
		i := slices.IndexFunc(p.accesses, func(a *depend.Access) bool { return a.Instr == in })
		if i < 0 || !p.writesOnlyAtPivot(p.accesses[i], load) {
			return false
		}
		needs, meets = slices.Concat(needs, p.accesses[i].Needs), true
	}
	return meets && p.require(needs)
}

func (p *pivot) writesOnlyAtPivot(store, load *depend.Access) bool {
	stride, _ := store.Poly.Split(p.counter)
	step, constant := stride.Const()
	size, _ := load.Size.Const()
	return store.Base == load.Base && constant && max(step, -step) >= size && store.Size.Equal(load.Size) && !store.Anywhere &&
		store.Poly.Sub(load.Poly).Equal(p.counter.Poly().Sub(p.at).Mul(stride))
}

// steady reports whether a value is the same in each iteration, and may be computed before the first.
func (p *pivot) steady(v ssa.Value) bool {
	if !p.Defines(v) {
		return true
	}
	in := v.(*ssa.Instr)
	if in.Op == ssa.OpLoad && seq.Any(p.Instrs(), func(other *ssa.Instr) bool { return p.scope.Alias.Clobbers(other, in) }) {
		return false
	}
	return (in.Op == ssa.OpLoad || in.Op.IsPure() && in.Op != ssa.OpPhi) &&
		!slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !p.steady(arg) })
}
