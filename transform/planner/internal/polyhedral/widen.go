package polyhedral

// This file writes a statement for several of its instances at once, one in each lane of a vector. How the
// lanes reach memory is left to the caller.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/ir/machine"
	"github.com/weft-compiler/weft/internal/opt/code"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A reference is a load or a store of a statement, to an array or else to a variable.
type reference struct {
	st       *scop.Statement
	access   *scop.Access
	variable *scop.Variable
	value    ssa.Value // that is loaded or stored
	write    bool
}

// advance returns 1 if a step takes a reference to the next element, -1 if to the one before, and else 0.
func (r *reference) advance(d direction) int64 {
	if r.variable != nil {
		steps := cellSteps(r.st, r.variable, d)
		if last := len(steps) - 1; last >= 0 && slices.IndexFunc(steps, nonZero) == last && max(steps[last], -steps[last]) == 1 {
			return steps[last]
		}
		return 0
	}
	switch a, stride := r.access, r.st.Stride(r.access.Poly, d); {
	case a.Row != nil && !r.st.Stride(a.Row.Poly, d).IsZero():
	case stride.Equal(a.Size):
		return 1
	case stride.Neg().Equal(a.Size):
		return -1
	}
	return 0
}

func (r *reference) size() int64 { return int64(r.value.Type().Bits) / 8 }

func (r *reference) sameArray(other *reference) bool {
	return r.variable == other.variable && (r.variable != nil || r.access.Array == other.access.Array)
}

// A wideStatement is a statement whose lanes are a step apart.
type wideStatement struct {
	*scop.Statement
	varying map[ssa.Value]bool // between the lanes
	live    map[ssa.Value]bool // needed for what is stored, and not just for an address
	// references lists those that vary, in their order.
	references []*reference
}

// widen returns nil unless all that differs between the lanes is arithmetic on what they load, and its bits are fixed.
func (p *plan) widen(st *scop.Statement, lane direction) *wideStatement {
	if lane == nil || len(st.Blocks) > 1 || len(p.scratchRows) > 0 {
		return nil
	}
	w := &wideStatement{Statement: st, varying: changing(p.Scop, st, lane), live: map[ssa.Value]bool{}}
	if !p.findLive(w, lane) {
		return nil
	}
	for _, t := range st.Reads {
		if w.live[t.Value] && w.varying[t.Value] {
			w.references = append(w.references, &reference{st: st, variable: t.Variable, value: t.Value})
		}
	}
	for _, in := range instrsOf(st) {
		switch a := p.Access(in); {
		case !w.live[in]:
		case a != nil && a.Direct && !p.hasAddress(a), in.IsLoose():
			return nil
		case !w.varying[in]:
		case a == nil && (widenable(in) || dividesByConstant(in)):
		case a == nil || !a.Direct:
			return nil
		case a.Write:
			w.references = append(w.references, &reference{st: st, access: a, value: in.Arg(0), write: true})
		default:
			w.references = append(w.references, &reference{st: st, access: a, value: in})
		}
	}
	for _, t := range st.Writes {
		w.references = append(w.references, &reference{st: st, variable: t.Variable, value: t.Value, write: true})
	}
	// LLVM does better on narrow integers, as it finds the bits that their arithmetic needs.
	if len(w.references) == 0 || slices.ContainsFunc(w.references, func(r *reference) bool { return !isLane(r.value.Type()) || r.size() < 4 }) {
		return nil
	}
	return w
}

// findLive reports whether each lane stores to a place of its own, and none computes with its counter.
func (p *plan) findLive(w *wideStatement, lane direction) bool {
	for _, t := range w.Writes {
		if w.live[t.Value] = true; !slices.ContainsFunc(cellSteps(w.Statement, t.Variable, lane), nonZero) {
			return false
		}
	}
	for _, in := range slices.Backward(instrsOf(w.Statement)) {
		switch a := p.Access(in); {
		case in.Call != nil && !isLaneIntrinsic(in), a != nil && a.Write && !accessMoves(w.Statement, a, lane):
			return false
		case a != nil && a.Write:
			w.live[in], w.live[in.Arg(0)] = true, true
		case w.live[in] && (a == nil || !a.Direct):
			for _, v := range in.Operands() {
				w.live[v] = true
			}
		}
	}
	return !slices.ContainsFunc(w.Formulas, func(f scop.Formula) bool { return w.live[f.Phi] && w.varying[f.Phi] })
}

func dividesByConstant(in *ssa.Instr) bool {
	if !in.Op.MayTrap() {
		return false
	}
	by, constant := in.Arg(1).(ssa.Int)
	return constant && isLane(in.Type()) && by.Int64() > 0
}

// hasAddress reports whether the address of a direct access follows from the counters, and at most a table of rows.
func (p *plan) hasAddress(a *scop.Access) bool {
	if a.Row == nil {
		return true
	}
	row := p.Access(a.Row.Instr)
	return row != nil && row.Direct && row.Row == nil && a.Base.Value == ssa.Value(a.Row.Instr)
}

// widestVectors returns the bytes of the widest registers that the code may get, in a variant or as it is.
func (p *plan) widestVectors() int64 {
	if levels := machine.Wider(p.facts.Func, ssa.InstrsOf(p.Scope.Blocks)); len(levels) > 0 {
		return levels[len(levels)-1].VectorBytes
	}
	return p.machine.VectorBytes
}

// vectorised returns the properties of a loop in explicit vectors. LLVM cuts those to fit the registers of each variant.
func (p *plan) vectorised() []ssa.Metadata {
	return append(slices.Clip(plainly()), ssa.NewProperty(code.VariantBytes, ssa.MDValue{Value: emit.I64(p.widestVectors())}))
}

// enter makes the counters those of one of isl's instances.
func (g *generator) enter(call *isl.Call) {
	g.setCounters(g.statementIn(call), seq.Map(call.Args, g.number))
}

// address computes that of a reference, for the current counters.
func (g *generator) address(r *reference) ssa.Value {
	if r.variable != nil {
		return g.cell(r.variable)
	}
	e, a := g.e, r.access
	if a.Row == nil {
		return e.Address(a.Base, a.Poly)
	}
	row := &reference{access: g.Access(a.Row.Instr)}
	return e.Offset(g.describeAccess(row, e.Load(ssa.Ptr, g.address(row))), e.Poly(a.Poly))
}

// describeAccess says what a new access for a reference does not alias.
func (g *generator) describeAccess(r *reference, in *ssa.Instr) *ssa.Instr {
	if r.variable != nil {
		return g.describeVariable(in)
	}
	in.Align, in.Meta = 1, slices.Concat(r.access.Instr.Meta.Only("tbaa"), g.aliasing[r.access.Array])
	return in
}

// A lanePort moves the lanes of the references that vary.
type lanePort struct {
	lanes int64
	load  func(*reference) ssa.Value
	store func(*reference, ssa.Value)
}

// inLanes emits a statement. The current counters must be those of one of the lanes.
func (g *generator) inLanes(w *wideStatement, port lanePort) {
	e, c, pending := g.e, ssa.NewCloner(), w.references
	vector := func(v ssa.Value) ssa.Value {
		if w.varying[v] {
			return c.Value(v)
		}
		return e.Splat(c.Value(v), port.lanes)
	}
	transfer := func() {
		r := pending[0]
		if pending = pending[1:]; r.write {
			port.store(r, vector(r.value))
		} else {
			c.Values[r.value] = port.load(r)
		}
	}
	for _, f := range w.Formulas {
		if w.live[f.Phi] {
			c.Values[f.Phi] = e.Expr(f.Value, f.Phi.Type())
		}
	}
	for _, t := range w.Reads {
		if w.live[t.Value] && w.varying[t.Value] {
			transfer()
		} else if w.live[t.Value] {
			c.Values[t.Value] = g.describeVariable(e.Load(t.Variable.Type, g.cell(t.Variable)))
		}
	}
	for _, in := range instrsOf(w.Statement) {
		switch a := g.Access(in); {
		case !w.live[in]:
		case a != nil && w.varying[in]:
			transfer()
		case a != nil && a.Direct:
			r := &reference{access: a}
			c.Values[in] = g.describeAccess(r, e.Load(in.Type(), g.address(r)))
		case !w.varying[in]:
			g.adapt(in, e.Insert(c.CloneInstr(in, e.Func())), c)
		default:
			c.Values[in] = e.Widen(in, port.lanes, seq.Map(in.Operands(), vector))
		}
	}
	for range w.Writes {
		transfer()
	}
}

// shifted returns the lanes of two vectors, taken as one, from some lane on. Lanes before the first repeat it.
func (g *generator) shifted(low, high ssa.Value, from int64) ssa.Value {
	picks := &ssa.Aggregate{Typ: ssa.VectorType(low.Type().Len, ssa.I32, false)}
	for lane := range low.Type().Len {
		picks.Elems = append(picks.Elems, ssa.ConstInt(ssa.I32, max(from+lane, 0)))
	}
	return g.e.Emit(ssa.OpShuffleVector, low.Type(), low, high, picks)
}
