package cost

import (
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/ssa"
)

// UsefulBytes returns the width of the widest of some levels whose vectors would make LLVM's code for a loop
// faster, or 0. They do until it waits for its data. A loop that loads nothing mostly waits for new pages.
func UsefulBytes(l *loops.Loop, levels []machine.Level) int64 {
	const gains, stillComputes = 1.3, 1.8
	opaque := func(in *ssa.Instr) bool {
		return in.Call != nil && code.Elementwise(in) == "" && !code.IsSqrt(in) && !isMarker(in)
	}
	if len(levels) == 0 || seq.Any(l.Instrs(), opaque) || !seq.Any(l.Instrs(), func(in *ssa.Instr) bool { return in.Op == ssa.OpLoad }) {
		return 0
	}
	own := For(scev.Of(l, nil), nil)
	if !own.Vectorised(l) {
		return 0
	}
	wider := own
	wider.Machine = own.With(levels[0])
	switch gain := own.iteration(l, 0) / wider.iteration(l, 0); {
	case gain >= stillComputes:
		return levels[len(levels)-1].VectorBytes
	case gain >= gains:
		return levels[0].VectorBytes
	}
	return 0
}

func isMarker(in *ssa.Instr) bool {
	return in.LifetimeObject() != nil || in.Calls("llvm.assume") || in.Calls("llvm.experimental.noalias.scope.decl")
}

// iteration estimates one of a loop that LLVM vectorises, with one of each loop inside.
func (m Model) iteration(l *loops.Loop, lanes int64) float64 {
	w := Work{Loop: l, Trips: scev.Const(work.UnknownTrips)}
	if most, ok := m.Scope.MostTrips(l); ok {
		w.Trips = most
	}
	lanes = m.price(&w, m.frequencies(l), lanes)
	for _, inner := range l.Children {
		w.Likely += m.iteration(inner, lanes)
	}
	return w.Likely
}
