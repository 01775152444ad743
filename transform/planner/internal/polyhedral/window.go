package polyhedral

// A sum over a window that slides along an array, as in a filter, finds its data in the cache as it is written:
//
//	for (i...) { s = 0; for (k...) s += h[k] * x[i + k]; y[i] = s; }
//
// To move i innermost would put the sums in memory, with a pass over them for every few terms. Vector lanes keep them
// in registers.

import (
	"errors"
	"slices"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/planner/internal/planning"
)

var errWindow = planning.Final{Reason: errors.New("its sum over a sliding window is better kept in registers")}

// onlySlides reports whether all the work of a nest is in such sums, and its iterations are independent.
func (p *plan) onlySlides() bool {
	for _, st := range p.Statements {
		if !vectorisable(st) || slices.Contains(p.heavy(), st) && !p.slides(st) {
			return false
		}
	}
	return len(p.Nests) == 1 && p.machine.VectorBytes > 0 && p.facts.Independent(p.Nests[0])
}

func (p *plan) slides(st *scop.Statement) bool {
	const mostSides, fewestLanes = 2, 32
	if len(st.Writes) != 1 || st.Blocks != nil || len(st.Writes[0].Variable.Loops) == 0 {
		return false
	}
	sum := st.Writes[0].Variable
	outer := sum.Loops[len(sum.Loops)-1]
	depth, regrouped := slices.Index(st.Loops, outer), slices.ContainsFunc(st.Prelude, (*ssa.Instr).IsLoose)
	if sides := len(st.Loops) - 1 - depth; sides < 1 || sides > mostSides || sum.Type != ssa.F32 && sum.Type != ssa.F64 || regrouped ||
		p.Scope.Count(outer).Trips.Plus(-fewestLanes).Negative() {
		return false
	}
	lane := make(direction, len(st.Loops))
	lane[depth] = 1
	window := false
	for i, t := range touches(st)[:len(st.Accesses)] {
		a, moves := st.Accesses[i], t.moves(lane) != still
		if t.write || t.moves(asWritten(st)) == far || moves && (t.moves(lane) == far || !st.Stride(a.Poly, lane).Equal(a.Size)) {
			return false
		}
		window = window || moves && t.moves(asWritten(st)) == near
	}
	// A window whose length follows the counter would leave lanes idle.
	for _, l := range st.Loops[depth+1:] {
		window = window && p.Scope.Count(l).Trips.Invariant()
	}
	return window && p.facts.Independent(outer)
}
