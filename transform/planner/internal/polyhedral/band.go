package polyhedral

// A recurrence along rows, as in a tridiagonal solver, a recursive filter or a Gauss-Seidel sweep, leaves the vector
// units idle. So a band of rows runs together, one in each lane. If a row needs the one above, each lane
// keeps a step behind its neighbour:
//
//	for (i...)                                for (bands of 32 rows)
//	  for (j...)                        →       for (pieces of 64 steps) {
//	    a[i][j] = a[i-1][j] + a[i][j-1];          b[s][l] = a[i + l][s - l], for all l and s;
//	                                              for (s...) b[s][1:33] = b[s-1][0:32] + b[s-1][1:33];
//	                                              a[i + l][s - l] = b[s][l];
//	                                            }
//
// Arrays that the steps walk along are transposed through such a buffer, their stage, by the runtime. Both loops are
// in one permutable band, so no dependence runs backwards in either, and those between lanes lead to later steps.
// Rows may start and end anywhere: a lane outside its row computes on NaNs, which raise no flag, and stores nothing.
//
// This file decides how each reference reaches memory, and bandcode.go writes the code.

import (
	"slices"

	"github.com/weft-compiler/weft/analysis/depend"
	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/opt/work"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// A band is some statements of one loop of the source, with a row in each lane.
type band struct {
	statements []*wideStatement
	lane, step direction
	lanes      int64
	stages     []*stage
	staged     map[*reference]*stage
	// resident maps each reference that stays in one place all along a row to the first of that place.
	resident map[*reference]*reference
}

// A shift is a distance in lanes and in steps.
type shift struct{ lanes, steps int64 }

// A stage is references that reach what the first of them does in other lanes and steps.
type stage struct {
	references []*reference
	shifts     map[*reference]shift
	low, high  shift
	store      *reference // one of those that write, which all have one shift
}

// bandOf returns nil unless each reference moves from one element to the next, with the lanes or with the steps.
func (p *plan) bandOf(statements []*scop.Statement, lane, step direction) *band {
	const largest, mostStages, fewestLanes = 120, 6, 16
	if step == nil || !p.allowsBands() {
		return nil
	}
	b := &band{lane: lane, step: step, staged: map[*reference]*stage{}, resident: map[*reference]*reference{}}
	b.lanes = fewestLanes
	size := 0
	for _, st := range statements {
		if size += st.Size(); size > largest || !slices.Equal(st.Loops, statements[0].Loops) {
			return nil
		}
		w := p.widen(st, lane)
		if w == nil || !w.idlesOnNaN() {
			return nil
		}
		b.statements = append(b.statements, w)
	}
	for _, r := range b.references() {
		if !b.place(r) {
			return nil
		}
	}
	// More lanes hide more latency, which a shift between them adds to. But each is a stream from memory.
	if len(b.stages) > 0 && b.stages[0].references[0].size() < 8 || p.widestVectors() >= work.CacheLine && lane[len(lane)-1] != 0 {
		b.lanes = 2 * fewestLanes
	}
	if len(b.stages) == 0 || len(b.stages) > mostStages || slices.ContainsFunc(b.references(), b.isBypassed) {
		return nil
	}
	return b
}

// allowsBands reports whether the vectors have masks, and nothing needs to see each access.
func (p *plan) allowsBands() bool {
	const masked = 32
	return !p.facts.GPU && p.widestVectors() >= masked && !depend.Sanitised(p.facts.Func)
}

// idlesOnNaN reports whether all floating-point arithmetic of a lane is on NaNs if it loads them.
func (w *wideStatement) idlesOnNaN() bool {
	isFloat := func(v ssa.Value) bool { return v.Type().IsFloat() }
	return !slices.ContainsFunc(instrsOf(w.Statement), func(in *ssa.Instr) bool {
		if !w.live[in] || !w.varying[in] || in.Address() != nil || !isFloat(in) && !slices.ContainsFunc(in.Operands(), isFloat) {
			return false
		}
		return !emit.PassesNaN(in) && in.Op != ssa.OpFNeg
	})
}

func (b *band) references() []*reference {
	return seq.Flat(b.statements, func(w *wideStatement) []*reference { return w.references })
}

func (b *band) place(r *reference) bool {
	if r.advance(b.lane) == 1 {
		if !r.moves(b.step) {
			b.resident[r] = seq.Find(slices.Values(b.references()), func(first *reference) bool { return first.samePlace(r) })
		}
		return true
	}
	if r.access == nil || r.advance(b.step) == 0 {
		return false
	}
	for _, s := range b.stages {
		if by, ok := b.shiftBetween(s.references[0], r); ok {
			b.staged[r] = s
			return s.add(r, by)
		}
	}
	// Cells of a buffer must be different elements if any is written, so the lanes must differ in another subscript than the steps.
	if subscripts := r.access.Subscripts(); subscripts != nil {
		moves := func(d direction) bool {
			return slices.ContainsFunc(subscripts[:len(subscripts)-1], func(x scev.Poly) bool { return !r.st.Stride(x, d).IsZero() })
		}
		if !moves(b.lane) || moves(b.step) {
			return false
		}
	}
	b.staged[r] = &stage{shifts: map[*reference]shift{}}
	b.stages = append(b.stages, b.staged[r])
	return b.staged[r].add(r, shift{})
}

func (s *stage) add(r *reference, by shift) bool {
	s.references, s.shifts[r] = append(s.references, r), by
	s.low = shift{min(s.low.lanes, by.lanes), min(s.low.steps, by.steps)}
	s.high = shift{max(s.high.lanes, by.lanes), max(s.high.steps, by.steps)}
	if r.write && s.store == nil {
		s.store = r
	}
	return !r.write || s.shifts[s.store] == by
}

// coordinates lists what chooses the element of an access.
func coordinates(a *scop.Access) []scev.Poly {
	switch {
	case a.Subscripts() != nil:
		return a.Subscripts()
	case a.Row != nil:
		return []scev.Poly{a.Row.Poly, a.Poly}
	}
	return []scev.Poly{a.Poly}
}

// shiftBetween finds the lane and the step nearby in which one reference reaches what another does now.
func (b *band) shiftBetween(from, to *reference) (shift, bool) {
	const mostLanes, mostSteps = 4, 12
	if !from.sameArray(to) || from.value.Type() != to.value.Type() || from.access.Row == nil && from.access.Base != to.access.Base {
		return shift{}, false
	}
	var gaps, perLane, perStep []scev.Poly
	for i, x := range coordinates(from.access) {
		gap := coordinates(to.access)[i].Sub(x)
		if !gap.Invariant() {
			return shift{}, false
		}
		gaps, perLane, perStep = append(gaps, gap), append(perLane, from.st.Stride(x, b.lane)), append(perStep, from.st.Stride(x, b.step))
	}
	last := len(gaps) - 1
	unit, constant := perStep[last].Const()
	for lanes := int64(-mostLanes); lanes <= mostLanes && constant && unit != 0 && perLane[last].Invariant(); lanes++ {
		rest, ok := gaps[last].Sub(perLane[last].Times(lanes)).Const()
		for i := range last {
			ok = ok && gaps[i].Equal(perLane[i].Times(lanes))
		}
		if steps := rest / unit; ok && rest%unit == 0 && max(steps, -steps) <= mostSteps {
			return shift{lanes, steps}, true
		}
	}
	return shift{}, false
}

// isBypassed reports whether a reference writes to a stage or a register, and something else uses the array itself.
func (b *band) isBypassed(r *reference) bool {
	if !r.write {
		return false
	}
	apart := func(other *reference) bool {
		return other.sameArray(r) && (b.staged[other] != b.staged[r] || b.resident[other] != b.resident[r])
	}
	return slices.ContainsFunc(b.references(), apart) || slices.ContainsFunc(b.statements, func(w *wideStatement) bool {
		shared := func(a *scop.Access) bool { return a.Array == r.access.Array && !w.varying[a.Instr] }
		return r.access != nil && slices.ContainsFunc(w.Accesses, shared)
	})
}

func (r *reference) moves(d direction) bool {
	if r.variable != nil {
		return slices.ContainsFunc(cellSteps(r.st, r.variable, d), nonZero)
	}
	return accessMoves(r.st, r.access, d)
}

func (r *reference) samePlace(other *reference) bool {
	gap, constant := distance(r, other)
	return r.variable != nil && r.variable == other.variable || constant && gap == 0
}

// behind returns the step from one lane to the next, given that from one row to the next.
func behind(row, step direction, lag int64) direction {
	if row == nil || step == nil {
		return nil
	}
	lane := slices.Clone(row)
	for i := range lane {
		lane[i] -= lag * step[i]
	}
	return lane
}

// forwards returns the step of a statement that raises rows[i] alone.
func forwards(st *scop.Statement, outer []*loop, rows []isl.Row, i int) direction {
	d, change := along(st, outer, rows, i), int64(0)
	for k, n := range d {
		change += n * rows[i][st.Name].Coefs[k]
	}
	if max(change, -change) != 1 {
		return nil
	}
	return seq.Map(d, func(n int64) int64 { return n * change })
}

// bandAsWritten returns the band of a statement's last two loops in the source, if the inner one has a recurrence.
func (p *plan) bandAsWritten(st *scop.Statement) *band {
	last := len(st.Loops) - 1
	if last < 1 || p.facts.Independent(st.Loops[last]) {
		return nil
	}
	lane := make(direction, last+1)
	lane[last-1] = 1
	return p.bandOf([]*scop.Statement{st}, lane, asWritten(st))
}

// chooseBand gives the iterations of a loop lanes, if the one loop inside it has a recurrence that writes along its rows.
func (o *orderer) chooseBand(l *loop, inner isl.Row, at level) {
	rows, st := []isl.Row{l.row, inner}, at.statements[0]
	step := forwards(st, at.outer, rows, 1)
	if step == nil || !o.allowsBands() {
		return
	}
	if o.carries(o.inside(at, &loop{row: inner}), l.row) {
		l.lag = 1
	}
	l.banded = o.bandOf(at.statements, behind(forwards(st, at.outer, rows, 0), step, l.lag), step).writesRows()
}

// inStrips returns a parallel loop over bands of the outermost loop, or nil. Where each of its iterations goes along a row and
// back, as in a tridiagonal solver, that keeps the rows in the cache in between. isl would give each pass its own nest.
func (o *orderer) inStrips(at level) *loop {
	outermost, passes, rows := isl.Row{}, map[*loops.Loop]bool{}, int64(0)
	for _, st := range at.statements {
		if len(st.Loops) == 0 || len(st.Loops) > 2 || st.Loops[0] != o.Nests[0] {
			return nil
		}
		outermost[st.Name] = isl.Affine{Coefs: []int64{1, 0}[:len(st.Loops)]}
		if b := o.bandAsWritten(st); b.writesRows() {
			passes[st.Loops[1]], rows = true, max(rows, b.lanes)
		}
	}
	if len(passes) < 2 || o.carries(at, outermost) {
		return nil
	}
	if len(o.tile) > 0 {
		return &loop{row: outermost, tile: tileAt(o.tile, 0), parallel: true}
	}
	return &loop{row: outermost, tile: rows, parallel: true}
}

// writesRows reports whether there is a band, and it does more than sums, which unroll-and-jam overlaps as well.
func (b *band) writesRows() bool {
	return b != nil && slices.ContainsFunc(b.references(), func(r *reference) bool { return r.write && b.resident[r] == nil })
}

// bandAt returns the band of a loop, if the plan wants one and isl's code has that shape.
func (g *generator) bandAt(n *isl.For) *band {
	inner, nested := n.Body.(*isl.For)
	if !g.planned(n).banded || !nested || !bounded(n) || !bounded(inner) || n.Step != 1 || inner.Step != 1 || depthOf(inner) != depthOf(n)+1 {
		return nil
	}
	calls := callsIn(inner)
	if calls == nil || slices.ContainsFunc(calls, func(c *isl.Call) bool { return !slices.EqualFunc(c.Args, calls[0].Args, sameExpr) }) {
		return nil
	}
	step := stepOf(calls[0], inner)
	statements := seq.Map(calls, func(c *isl.Call) *scop.Statement { return g.statementIn(c) })
	return g.bandOf(statements, behind(stepOf(calls[0], n), step, g.planned(n).lag), step)
}

func sameExpr(x, y *isl.Expr) bool {
	return x.Op == y.Op && x.Name == y.Name && x.Value == y.Value && slices.EqualFunc(x.Args, y.Args, sameExpr)
}
