package polyhedral

// A sum over a window that slides along an array, as in a filter, finds its data in the cache as it is written:
//
//	for (i...) { s = 0; for (k...) s += h[k] * x[i + k]; y[i] = s; }
//
// To move i innermost would put the sums in memory, with a pass over them for every few terms. Vector lanes keep them
// in registers. That also holds for an extremum, for interleaved channels and clamped borders, and for sums
// between the rows of two arrays that are no product.

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

var errWindow = planning.Final{Reason: errors.New("it only has sliding windows, searches or periodic borders, which vector lanes do better")}

// onlySlides reports whether all the work of some nests is in such sums, and their iterations are independent.
func (p *plan) onlySlides() bool {
	for _, st := range p.Statements {
		if slices.Contains(p.heavy(), st) && (!vectorisable(st) || !p.slides(st) && !p.wraps(st)) {
			return false
		}
	}
	return p.machine.VectorBytes > 0 && !slices.ContainsFunc(p.Nests, func(l *loops.Loop) bool { return !p.facts.Independent(l) })
}

// wraps reports whether a statement writes in order, and reads at a remainder. Splitting its loops saves those divisions.
func (p *plan) wraps(st *scop.Statement) bool {
	divides := func(in *ssa.Instr) bool {
		return (in.Op == ssa.OpSRem || in.Op == ssa.OpURem) && !ssa.IsConst(in.Arg(1)) && st.Loops[0].Moves(in.Arg(0))
	}
	return len(st.Writes) == 0 && !slices.ContainsFunc(touches(st), func(t touch) bool { return t.write && !sweeps(t, len(st.Loops)) }) &&
		slices.ContainsFunc(st.Accesses, func(a *scop.Access) bool { return slices.ContainsFunc(st.Loops[0].Sources(a.Instr.Address()), divides) })
}

func (p *plan) slides(st *scop.Statement) bool {
	const fewestLanes = 32
	if len(st.Writes) == 0 || slices.ContainsFunc(st.Accesses, func(a *scop.Access) bool { return a.Write }) ||
		slices.ContainsFunc(st.Prelude, (*ssa.Instr).IsLoose) {
		return false
	}
	for depth := len(st.Loops) - 2; depth >= 0; depth-- {
		// A window whose length follows the counter would leave lanes idle.
		if !p.Scope.Count(st.Loops[depth+1]).Trips.Invariant() {
			return false
		}
		l := st.Loops[depth]
		if !p.Scope.Count(l).Trips.Plus(-fewestLanes).Negative() && (p.hasWindow(st, l) || p.pairsRows(st, depth)) && p.facts.Independent(l) {
			return true
		}
	}
	return false
}

// hasWindow reports whether lanes along l can load all that a statement reads as vectors, and some of that slides.
func (p *plan) hasWindow(st *scop.Statement, l *loops.Loop) bool {
	const mostChannels = 4
	inner, window := st.Loops[len(st.Loops)-1], false
	near := func(a *scop.Access, along *loops.Loop) bool {
		step, _ := a.Poly.Split(p.Scope.Counter(along))
		bytes, constant := step.Const()
		return a.Row == nil && constant && max(bytes, -bytes) <= mostChannels*a.Size.Content() ||
			a.Row != nil && constant && bytes == a.Size.Content() && !a.Row.Poly.Has(p.Scope.Counter(along))
	}
	for _, a := range st.Accesses {
		switch {
		case !p.movesWith(a, l):
		case !near(a, l) || p.isIndirect(a, l):
			return false
		case p.movesWith(a, inner) && near(a, inner):
			window = true
		}
	}
	return window
}

// pairsRows reports whether a statement sums along a row for a loop's iteration, again for each of the next loop's.
func (p *plan) pairsRows(st *scop.Statement, depth int) bool {
	if depth != len(st.Loops)-3 { // a search of its own stores nothing, and the loop around it may have the rows
		return len(st.Loops) == 2 && st.Loops[0].Parent != nil && !slices.ContainsFunc(p.Arrays, (*depend.Array).Written)
	}
	own := seq.Keep(st.Accesses, func(a *scop.Access) bool { return p.movesWith(a, st.Loops[depth]) })
	return len(own) > 0 && !slices.ContainsFunc(own, func(a *scop.Access) bool { return !a.Direct || p.movesWith(a, st.Loops[depth+1]) })
}

func (p *plan) movesWith(a *scop.Access, l *loops.Loop) bool {
	follows := func(atom *scev.Atom) bool {
		return atom == p.Scope.Counter(l) || atom.Kind == scev.Varying && l.Moves(atom.Value)
	}
	return a.Poly.Mentions(follows) || a.Base != nil && follows(a.Base)
}

// isIndirect reports whether an index comes from data that moves with l.
func (p *plan) isIndirect(a *scop.Access, l *loops.Loop) bool {
	return a.Poly.Mentions(func(atom *scev.Atom) bool {
		return atom.Kind == scev.Varying && slices.ContainsFunc(l.Sources(atom.Value), func(in *ssa.Instr) bool {
			return in.Op == ssa.OpLoad && l.Moves(in.Address()) || in.Type().IsFloat()
		})
	})
}
