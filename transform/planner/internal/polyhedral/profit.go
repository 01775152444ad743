package polyhedral

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/loops"
	"github.com/weft-compiler/weft/analysis/scev"
	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/base/seq"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
	"github.com/weft-compiler/weft/transform/internal/emit"
)

// This file estimates what a plan gains over the nests as they stand.

// shortLoop is the most iterations that LLVM unrolls away, and the fewest that are worth vectorising.
const shortLoop = 8

// transposition is the cycles that it takes an element to go to a band's buffer and back.
const transposition = 0.5

// heavy lists the statements that are nested deepest, and so do nearly all the work.
func (p *plan) heavy() []*scop.Statement { return level{statements: p.Statements}.deepest() }

// promising reports whether a statement has what a new order could improve, which spares isl the many
// nests that only sweep over their arrays once.
func (p *plan) promising(independent func(*loops.Loop) bool) bool {
	if p.Depth() == 1 && slices.ContainsFunc(p.Nests, func(l *loops.Loop) bool { return !independent(l) }) {
		return false // fusion saves loads, and it is a recurrence that sets the pace
	}
	return slices.ContainsFunc(p.heavy(), func(st *scop.Statement) bool {
		long := slices.DeleteFunc(slices.Clone(st.Loops), func(l *loops.Loop) bool { return p.Scope.Count(l).Trips.Plus(-shortLoop).Negative() })
		if len(long) < len(st.Loops) && len(long) < 3 || p.chained(st) || p.staysInRegisters(st) {
			return false
		}
		return p.sharesArrays() || slices.ContainsFunc(touches(st), func(t touch) bool { return !sweeps(t, len(st.Loops)) }) ||
			!independent(st.Loops[0]) || p.bandAsWritten(st).writesRows()
	})
}

// staysInRegisters reports whether LLVM unrolls the inner loop of a statement's two, and vectorises the outer one, as
// for a polynomial or a filter of a fixed length. No order beats that.
func (p *plan) staysInRegisters(st *scop.Statement) bool {
	return len(st.Loops) == 2 && len(p.Nests) == 1 && cost.For(p.Scope, p.facts.Calls).Vectorised(st.Loops[0])
}

// chained reports whether a statement stores nothing, and one scalar runs through all iterations of its loops,
// as in a checksum. Those have only the one order.
func (p *plan) chained(st *scop.Statement) bool {
	if len(st.Loops) == 0 || slices.ContainsFunc(st.Accesses, func(a *scop.Access) bool { return a.Write }) {
		return false
	}
	return seq.Any(st.Loops[len(st.Loops)-1].Header.Phis(), func(phi *ssa.Instr) bool {
		induction := scev.Analyzable(phi.Type()) && p.Scope.Wrapped(phi, phi.Block()).Number().Known()
		for _, l := range slices.Backward(st.Loops) {
			if induction || phi == nil || phi.Op != ssa.OpPhi || phi.Block() != l.Header {
				return false
			}
			phi, _ = phi.ValueFrom(l.Preheader()).(*ssa.Instr)
		}
		return true
	})
}

// findProducts notes the statements that have the form of one, unless they are sure to be thin.
func (p *plan) findProducts(always bool) {
	p.products = map[*scop.Statement]*product{}
	if p.machine.VectorBytes == 0 {
		return
	}
	for _, st := range p.Statements {
		if found := productOf(p.Scop, st); found != nil && (always || !found.thin(false)) {
			p.products[st] = found
		}
	}
}

// cycles estimates a product on one core: the kernel on whole panels, the packing of its operands, and the
// passes over a variable that stands in for its elements.
func (k *packer) cycles() ssa.Value {
	e := k.e
	var panels [2]ssa.Value
	packing := emit.I64(0)
	for axis := range panels {
		panels[axis] = k.ceilDiv(k.count(k.whole[axis]), emit.I64(k.panel[axis]))
		packing = e.Add(packing, e.Mul(panels[axis], emit.I64(k.panel[axis]*int64(len(k.operands[axis])))))
	}
	model, vector := cost.For(k.Scope, k.facts.Calls), 0.0
	if len(k.levels) > 0 { // nearly all processors have the first
		model.Machine = model.With(k.levels[0])
	}
	for _, in := range k.arithmetic {
		vector += model.Vector(in, k.panel[columnAxis])
	}
	kernel := int64(math.Ceil(float64(k.panel[rowAxis]) * vector))
	cycles := e.Mul(e.Add(e.Mul(e.Mul(panels[rowAxis], panels[columnAxis]), emit.I64(kernel)), packing), k.count(k.whole[stepAxis]))
	if k.variable != nil {
		const passes = 8
		cycles = e.Add(cycles, e.Mul(e.Mul(k.count(k.whole[rowAxis]), k.count(k.whole[columnAxis])), emit.I64(passes)))
	}
	for _, dim := range k.batch {
		cycles = e.Mul(cycles, e.Poly(k.lengths[dim]))
	}
	return cycles
}

// thin reports whether a product has too few rows, columns or steps, given the answer for unknown ones.
func (p *product) thin(unknown bool) bool {
	points := 1.0
	for axis := range 3 {
		length, constant := p.length(axis)
		if !constant && !unknown {
			length = fewestPoints
		}
		if points *= float64(length); length < shortestSide {
			return true
		}
	}
	return points < fewestPoints
}

func (p *plan) mayBeThin() bool {
	return slices.ContainsFunc(p.Statements, func(st *scop.Statement) bool { return p.products[st] != nil && p.products[st].thin(true) })
}

// sweeps reports whether an access moves with every loop, and least with the innermost.
func sweeps(t touch, depth int) bool {
	for i := range depth {
		step := make(direction, depth)
		step[i] = 1
		if m := t.moves(step); m == still || i == depth-1 && m == far {
			return false
		}
	}
	return true
}

// sharesArrays reports whether two nests use one array, so that fusing them may save a pass over it. One that a
// statement reads again and again is too small to matter, beside one that it passes over once.
func (p *plan) sharesArrays() bool {
	user := map[int]*loops.Loop{}
	for _, st := range p.heavy() {
		for _, a := range p.passes(st) {
			if user[a.Array] != nil && user[a.Array] != st.Loops[0] {
				return true
			}
			user[a.Array] = st.Loops[0]
		}
	}
	return false
}

// passes lists the accesses of a statement that move with all its loops, or all if none does.
func (p *plan) passes(st *scop.Statement) []*scop.Access {
	moving := slices.DeleteFunc(slices.Clone(st.Accesses), func(a *scop.Access) bool {
		return a.Direct && slices.ContainsFunc(st.Loops, func(l *loops.Loop) bool {
			return !a.Poly.Has(p.Scope.Counter(l)) && (a.Row == nil || !a.Row.Poly.Has(p.Scope.Counter(l)))
		})
	})
	if len(moving) == 0 {
		return st.Accesses
	}
	return moving
}

// gain charges each loop's own cycles to the statements that have it as their innermost.
func (p *plan) gain() float64 {
	if slices.ContainsFunc(p.spareOfRows(), scev.Poly.Negative) {
		return 1
	}
	var before, after float64
	var visit func(w cost.Work, runs float64)
	visit = func(w cost.Work, runs float64) {
		runs *= w.UsualTrips()
		own := slices.DeleteFunc(slices.Clone(p.Statements), func(st *scop.Statement) bool {
			return len(st.Loops) == 0 || st.Loops[len(st.Loops)-1] != w.Loop
		})
		for _, st := range own {
			share := runs / float64(len(own))
			before, after = before+share*w.Likely, after+p.cycles(st, w, runs, len(own))
		}
		for _, inner := range w.Inner {
			visit(inner, runs)
		}
	}
	for _, w := range p.work {
		visit(w, 1)
	}
	return max(before, 1) / max(after, 1)
}

// cycles estimates a statement in its new loops. It ran so many times, in a loop that it shared with others.
func (p *plan) cycles(st *scop.Statement, w cost.Work, runs float64, sharing int) float64 {
	path, share := p.paths[st], 1/float64(sharing)
	before, ideal, cycles := share*w.Likely, share*min(w.Ideal, w.Likely), share*w.Likely
	jammed := slices.ContainsFunc(path, isJammed)
	switch inner, step := p.innermost(st); {
	case p.products[st] != nil:
		cycles = ideal / cost.ProductGain
	case slices.ContainsFunc(path, isBanded):
		cycles = min(before, ideal+transposition)
	case slices.ContainsFunc(path, p.staysScalar):
	case step != nil && (inner.moved || slices.ContainsFunc(step[:len(step)-1], nonZero) && priceOf(st, step) > priceOf(st, asWritten(st))):
		far := float64(trafficOf(st, step) / farPrice)
		if cycles = share*w.Scalar + far*cost.Far; inner.vector && far == 0 && vectorisable(st) {
			cycles = ideal * cost.ReuseGain
		} else if accumulates(st, step) && !jammed {
			cycles = max(cycles, cost.Accumulation)
		}
		if inner.moved {
			cycles = min(cycles, before/cost.ReuseGain)
		}
	case !vectorisable(st), p.serial(st): // its calls take the time; and reuse alone is too unsure a gain to pay for the code
	case jammed:
		cycles = min(before/cost.ReuseGain, (before+ideal)/2)
	case slices.ContainsFunc(path, func(l *loop) bool { return l.tile != 0 }) || p.fused(st):
		cycles /= cost.ReuseGain
	}
	cycles *= runs
	if p.serial(st) {
		return cycles
	}
	around, _ := p.launches(st)
	starts := 1.0
	for _, w := range around {
		starts *= w.UsualTrips()
	}
	if first := path[slices.IndexFunc(path, isParallel)]; first.wavefront { // each starts once for a tile's iterations, but is narrow at its ends
		return min(cycles, cost.InParallel(1.2*cycles, 2*starts/float64(first.tile)))
	}
	return cost.InParallel(cycles, starts)
}

// innermost returns the last of a statement's new loops in which it moves, and its step there, or nil.
func (p *plan) innermost(st *scop.Statement) (*loop, direction) {
	for i, l := range slices.Backward(p.paths[st]) {
		if l.tile == 0 && l.row != nil {
			if step := along(st, p.paths[st][:i], []isl.Row{l.row}, 0); step != nil {
				return l, step
			}
		}
	}
	return nil, nil
}

// launches returns the loops for whose iterations the parallel loop around a statement starts anew, and how
// many iterations of the last of them share a start.
func (p *plan) launches(st *scop.Statement) (around []cost.Work, together int64) {
	path := p.paths[st]
	outside := slices.IndexFunc(path, isParallel)
	if together = 1; len(st.Loops) == 0 || p.products[st] != nil {
		return nil, together
	}
	if outside >= 0 && path[outside].wavefront {
		if !path[len(path)-1].vector { // scalar code takes several times as long for its work
			together = max(path[outside].tile/4, 1)
		}
		if area := p.heavyArea(st, outside); area > 0 {
			together = max(together, path[outside].tile*path[outside+1].tile)
		}
		outside++
	}
	for depth := range min(outside, len(st.Loops)-1) {
		around = append(around, p.workOf(st, depth))
	}
	return around, together
}

// workOf returns the estimate of one of a statement's loops in the source.
func (p *plan) workOf(st *scop.Statement, depth int) cost.Work {
	if depth == 0 {
		return p.work[slices.Index(p.Nests, st.Loops[0])]
	}
	return p.workOf(st, depth-1).Inner[slices.Index(st.Loops[depth-1].Children, st.Loops[depth])]
}

// staysScalar reports whether a loop was moved innermost and has arithmetic that may raise a flag under a
// condition on data.
func (p *plan) staysScalar(l *loop) bool {
	for _, st := range p.Statements {
		if !l.moved || len(st.Blocks) < 2 || !slices.Contains(p.paths[st], l) {
			continue
		}
		for _, b := range st.Blocks[1:] {
			if b != st.Last && slices.ContainsFunc(slices.Collect(b.Instrs()), emit.Raises) {
				return true
			}
		}
	}
	return false
}

// spareOfRows lists by how much the rows of stencils are longer than the shortest that pay, if the clock cannot decide
// that. Skewed tiles cut short rows shorter still, and threads do better on each step by itself.
func (p *plan) spareOfRows() (spare []scev.Poly) {
	const shortestRow = 64
	for _, st := range p.heavy() {
		if p.facts.Untimed && p.hasAlignedRows(st) {
			spare = append(spare, p.workOf(st, len(st.Loops)-1).Trips.Plus(-shortestRow))
		}
	}
	return spare
}

// vectorLengths lists the trip counts of the loops that the plan moves innermost for the heavy
// statements. If one is short at run time, the original order is the better.
func (p *plan) vectorLengths() []scev.Poly {
	lengths := seq.Map(p.spareOfRows(), func(spare scev.Poly) scev.Poly { return spare.Plus(shortLoop) })
	for _, st := range p.heavy() {
		for i, l := range p.paths[st] {
			if !l.moved {
				continue
			}
			for depth, step := range along(st, p.paths[st][:i], []isl.Row{l.row}, 0) {
				if most, ok := p.Scope.MostTrips(st.Loops[depth]); ok && step != 0 {
					lengths = append(lengths, most)
				}
			}
		}
	}
	return lengths
}

func isParallel(l *loop) bool { return l.parallel || l.wavefront }

func (p *plan) serial(st *scop.Statement) bool { return !slices.ContainsFunc(p.paths[st], isParallel) }

// fused reports whether a statement now shares a loop with one from another nest.
func (p *plan) fused(st *scop.Statement) bool {
	return len(st.Loops) > 0 && len(p.paths[st]) > 0 && slices.ContainsFunc(p.Statements, func(other *scop.Statement) bool {
		return len(other.Loops) > 0 && other.Loops[0] != st.Loops[0] && slices.Contains(p.paths[other], p.paths[st][0])
	})
}
