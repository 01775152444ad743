package planner

import (
	"github.com/weft-compiler/weft/analysis/alias"
	"github.com/weft-compiler/weft/analysis/callgraph"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// An Estimate is what the cost model makes of a loop, for ranking it among others.
type Estimate struct {
	// Cycles are those of all its runs, at a usual size.
	Cycles float64
	// Trivial says that one run is too short for threads, whatever the input.
	Trivial bool
}

// Estimates has one for each loop of the module's live functions.
func Estimates(m *ssa.Module, calls *callgraph.Graph) map[*loops.Loop]Estimate {
	all, runs := map[*loops.Loop]Estimate{}, guessRuns(calls)
	mayBeLong := func(in *ssa.Instr) bool { return in.Call != nil && !calls.Brief(in) }
	var visit func(w cost.Work, runs float64)
	visit = func(w cost.Work, runs float64) {
		all[w.Loop] = Estimate{runs * w.Cycles(nil), w.MostCycles() < cost.Parallel && !seq.Any(w.Loop.Instrs(), mayBeLong)}
		for _, inner := range w.Inner {
			visit(inner, runs*w.UsualTrips())
		}
	}
	for _, f := range m.Funcs() {
		if f.IsDeclaration() || !calls.Live(f) {
			continue
		}
		for _, l := range loops.Of(f).Roots {
			if !seq.Any(l.Nest(), func(l *loops.Loop) bool { return l.Irreducible || l.Preheader() == nil || l.Latch() == nil }) {
				visit(cost.OfLoop(scev.UntilLeft(l, alias.Of(f, calls)), l, calls), runs[f])
			}
		}
	}
	return all
}
