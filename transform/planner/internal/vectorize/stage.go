package vectorize

// Where each lane has a row of its own that it goes over again and again, as a point does for each centre, the rows are
// transposed into a panel once. From then on they are loaded as vectors, as in a packed product:
//
//	for (j...)                                 for (k...) panel[k][0:4] = p[i:4][k];
//	  for (k...) s += f(p[i][k], c[j][k]);  →  for (j...)
//	                                             for (k...) s[0:4] += f(panel[k][0:4], c[j][k]);
//
// A lane's row is copied only once that lane has come to the loop over it, so nothing is read that the original leaves alone.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// longestPanel bounds the steps of a panel, and so its memory.
const longestPanel = 1 << 13

// A panel holds what one load reads in a run of its loop, for all lanes.
type panel struct {
	load   *ssa.Instr
	along  *loops.Loop
	across *loops.Loop // the outermost in which the rows stay the same
	steps  scev.Poly
	early  bool // the rows' addresses are at hand before the loop along them

	memory ssa.Value
	filled *variable // the lanes whose rows it has
}

func (p *plan) findPanel(a *access, in *ssa.Instr) {
	const fewestRuns = 4
	b := in.Block()
	along := p.loopOf(b)
	count := p.Scope.Count(along)
	if in.Op != ssa.OpLoad || a.consecutive || a.kept || along == p.Loop.Loop || p.hoisted(in) || !a.linear || count == nil ||
		len(along.Exits()) > 1 || !count.Trips.Invariant() || !p.onSpine(b) || p.divergent[along] || !a.Poly.Has(p.Scope.Counter(along)) {
		return
	}
	found := &panel{load: in, along: along, steps: count.Trips, early: !slices.ContainsFunc(a.operands(), along.Defines)}
	if !p.Scope.AfterTest(count, b) {
		found.steps = p.Scope.Max(count.Trips, scev.Const(0)).Plus(1)
	}
	runs := 1.0
	for l := along.Parent; l != p.Loop.Loop && p.sameRows(a, in, l); l = l.Parent {
		found.across = l
		if most, ok := p.Scope.MostTrips(l); ok {
			runs *= most.Interval().Hi
		} else {
			runs = fewestRuns
		}
	}
	if runs >= fewestRuns && p.Assume(a.Needs...) {
		a.panel, a.affine, a.steps, p.panels = found, true, nil, append(p.panels, found)
	}
}

// sameRows reports whether a load reads the same in each iteration of a loop around its own.
func (p *plan) sameRows(a *access, in *ssa.Instr, l *loops.Loop) bool {
	return !a.Poly.Has(p.Scope.Counter(l)) && !p.overwritten(in, l) &&
		!slices.ContainsFunc(a.operands(), func(v ssa.Value) bool { return !p.unchanged(v, l) })
}

// unchanged reports whether a lane gets the same for v throughout a run of l.
func (p *plan) unchanged(v ssa.Value, l *loops.Loop) bool {
	in, _ := v.(*ssa.Instr)
	return !l.Defines(v) || (in.Op.IsPure() && in.Op != ssa.OpPhi || in.Op == ssa.OpLoad && !p.overwritten(in, l)) &&
		!slices.ContainsFunc(in.Args(), func(arg ssa.Value) bool { return !p.unchanged(arg, l) })
}

// withPanels runs write with memory for the panels.
func (p *plan) withPanels(e *emit.Emitter, write func()) {
	if len(p.panels) == 0 {
		write()
		return
	}
	offsets := []ssa.Value{emit.I64(0)}
	for i, panel := range p.panels {
		step := (p.widest().width*p.sizeOf(panel.load.Type()) + emit.ScratchAlign - 1) / emit.ScratchAlign * emit.ScratchAlign
		offsets = append(offsets, e.Add(offsets[i], e.Mul(e.Max(e.Poly(panel.steps), emit.I64(1)), emit.I64(step))))
	}
	memory := e.Scratch(offsets[len(p.panels)])
	for i, panel := range p.panels {
		panel.memory = e.Offset(memory, offsets[i])
	}
	write()
	e.Release(memory)
}

// preparePanels comes before a loop that has a lane to run for.
func (w *widener) preparePanels(l *loops.Loop) {
	for _, panel := range w.panels {
		switch {
		case l == panel.across:
			panel.filled = w.newVariable(ssa.Zero(ssa.IntType(int(w.width))))
		case l == panel.along && panel.early:
			w.fill(panel)
		}
	}
}

// fill copies the rows of the running lanes that the panel lacks.
func (w *widener) fill(panel *panel) {
	e, in, counter := w.e, panel.load, w.Scope.Counter(panel.along)
	empty := e.Binary(ssa.OpXor, 0, panel.filled.get(), ssa.ConstInt(panel.filled.typ, -1))
	lacking := e.Binary(ssa.OpAnd, 0, w.bits(w.flatten(running(w.mask))), empty)
	panel.filled.or(lacking)
	now := e.Counters[counter]
	w.eachOf(lacking, func(k ssa.Value) {
		e.For(emit.I64(0), e.Poly(panel.steps), 1, func(step ssa.Value) {
			e.Counters[counter] = step
			e.Store(w.like(in, e.Load(in.Type(), w.addressing(w.accesses[in])(k))), w.inPanel(panel, k))
		}, emit.NoVectors(), unrolled())
	})
	e.Counters[counter] = now
}

// inPanel returns the place of a lane's element, at the current step.
func (w *widener) inPanel(panel *panel, k ssa.Value) ssa.Value {
	step := w.e.Counters[w.Scope.Counter(panel.along)]
	return w.e.GEP(0, panel.load.Type(), panel.memory, w.e.Add(w.e.Mul(step, emit.I64(w.width)), k))
}

func (w *widener) loadFromPanel(panel *panel) ssa.Value {
	if !panel.early {
		w.e.If(w.e.Compare(ssa.EQ, w.e.Counters[w.Scope.Counter(panel.along)], emit.I64(0)), func() { w.fill(panel) }, nil)
	}
	load := w.e.Load(w.vectorOf(panel.load.Type()), w.inPanel(panel, emit.I64(0)))
	load.Align = w.sizeOf(panel.load.Type())
	return load
}
