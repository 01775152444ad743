package polyhedral

import (
	"math"
	"slices"

	"github.com/weft-compiler/weft/analysis/scop"
	"github.com/weft-compiler/weft/internal/system/isl"
	"github.com/weft-compiler/weft/ssa"
	"github.com/weft-compiler/weft/transform/internal/cost"
)

// This file holds the choices of loop order, tile size and unrolling, on which only speed depends.

// The price of an iteration of an innermost loop, in accesses to neighbouring elements.
const (
	farPrice     = 8
	carriedPrice = 5 // it cannot be vectorised
)

// Tile sizes, in iterations.
const (
	sharedTile  = 32 // along a parallel row or a wavefront, where more tiles balance better
	outerTile   = 64 // along other rows
	bandSteps   = 12 // along time around a band, so that a short run has several tiles at once
	stridedTile = 64 // along an innermost row that takes a cache line for each iteration
)

// frontRows is how many innermost rows a tile of a wavefront has in one step. The skew adds more with each
// step, and all must fit the cache.
const frontRows = 256

// vectorTile is the size along an innermost row. A tile of one array takes a quarter of the second-level
// cache, beside the rows that stream past it.
func (o *orderer) vectorTile(at level) int64 { return o.inVectors(o.machine.L2/4/outerTile, at) }

// streamTile is that where only vectors are reused, or the data is deep: one takes half of the first level.
func (o *orderer) streamTile(at level) int64 { return o.inVectors(o.machine.L1/2, at) }

// inVectors returns how many of the widest elements fill some bytes, as a whole number of unrolled vectors.
func (o *orderer) inVectors(bytes int64, at level) int64 {
	const unrolled, longest = 4, 4096
	size := int64(4)
	for _, st := range at.deepest() {
		for _, a := range st.Accesses {
			size = max(size, a.Size.Content())
		}
	}
	unit := max(unrolled*o.machine.VectorBytes/size, 1)
	return min(max(bytes/size/unit, 1)*unit, longest)
}

// deepest lists the statements of a level that have the most loops.
func (at level) deepest() []*scop.Statement {
	most := 0
	for _, st := range at.statements {
		most = max(most, len(st.Loops))
	}
	return slices.DeleteFunc(slices.Clone(at.statements), func(st *scop.Statement) bool { return len(st.Loops) < most })
}

// trafficOf prices the accesses of one iteration of an innermost loop that takes step d.
func trafficOf(st *scop.Statement, d direction) int {
	price, fetched := 0, map[int]bool{}
	for _, t := range touches(st) {
		switch m := t.moves(d); {
		case m == far && !fetched[t.line]: // the other fields of a struct come with the first
			price, fetched[t.line] = price+farPrice, true
		case m != still:
			price++
		}
	}
	return price
}

// priceOf adds to the traffic what it costs to accumulate into one place.
func priceOf(st *scop.Statement, d direction) int {
	if vectorisable(st) && accumulates(st, d) {
		return trafficOf(st, d) + carriedPrice
	}
	return trafficOf(st, d)
}

// accumulates reports whether a statement writes the same place after step d.
func accumulates(st *scop.Statement, d direction) bool {
	return slices.ContainsFunc(touches(st), func(t touch) bool { return t.write && t.moves(d) == still })
}

// vectorisable reports whether a statement calls nothing but intrinsics.
func vectorisable(st *scop.Statement) bool {
	calls := func(in *ssa.Instr) bool {
		return in.Call != nil && (in.CalledFunc() == nil || !in.CalledFunc().IsIntrinsic())
	}
	return !slices.ContainsFunc(st.Prelude, calls) &&
		!slices.ContainsFunc(st.Blocks, func(b *ssa.Block) bool { return slices.ContainsFunc(slices.Collect(b.Instrs()), calls) })
}

// toFront moves element i of a list to its start.
func toFront(list []int, i int) []int {
	return slices.Concat(list[i:i+1], list[:i], list[i+1:])
}

// chooseOrder puts the cheapest row innermost. Outside that, a row that can run in parallel comes first.
func (o *orderer) chooseOrder(rows []isl.Row, at level) group {
	var order, degenerate []int
	var loops []isl.Row
	for i, row := range rows {
		if counts(at, loops, row) {
			order, loops = append(order, i), append(loops, row)
		} else {
			degenerate = append(degenerate, i)
		}
	}
	if i := o.cheapest(loops, at); i >= 0 {
		order = slices.Concat(order[:i], order[i+1:], order[i:i+1])
	}
	if len(order) > 1 && o.worthSharing(at) {
		order = toFront(order, max(slices.IndexFunc(order[:len(order)-1], func(i int) bool { return !o.carries(at, rows[i]) }), 0))
	}
	return group{at, append(order, degenerate...), len(loops)}
}

// cheapest returns the best innermost row, the last of equals, or -1 if there are loops below them all.
func (o *orderer) cheapest(rows []isl.Row, at level) int {
	best, bestPrice := -1, 0
	for i := range rows {
		price, innermost := 0, false
		for _, st := range at.deepest() {
			if d := along(st, at.outer, rows, i); d != nil {
				price, innermost = price+trafficOf(st, d), true
			}
		}
		if innermost && len(rows) > 1 && slices.ContainsFunc(at.deepest(), vectorisable) && o.carriesInnermost(at, rows, i) {
			price += carriedPrice
			if price >= farPrice+carriedPrice && o.suitsBand(rows, i, at) {
				price = carriedPrice
			}
		}
		if innermost && (best < 0 || price <= bestPrice) {
			best, bestPrice = i, price
		}
	}
	return best
}

// suitsBand reports whether the other of two rows would get lanes if one were innermost. Long strides then cost little.
func (o *orderer) suitsBand(rows []isl.Row, inner int, at level) bool {
	if len(rows) != 2 || o.carries(at, rows[1-inner]) {
		return false
	}
	l := &loop{row: rows[1-inner]}
	o.chooseBand(l, rows[inner], at)
	return l.banded
}

func (o *orderer) carriesInnermost(at level, rows []isl.Row, i int) bool {
	for k := range rows {
		if k != i {
			at = o.inside(at, &loop{row: rows[k]})
		}
	}
	return o.carries(at, rows[i])
}

// improves reports whether a row is a better innermost loop than the one in the source.
func improves(at level, row isl.Row) bool {
	return slices.ContainsFunc(at.deepest(), func(st *scop.Statement) bool {
		d := along(st, at.outer, []isl.Row{row}, 0)
		return d != nil && priceOf(st, d) < priceOf(st, asWritten(st))
	})
}

// asWritten returns the step of a statement's innermost loop in the source.
func asWritten(st *scop.Statement) direction { return append(make(direction, len(st.Loops)-1), 1) }

// betterInside returns a row that would be a better innermost loop than those below its band, or -1.
func betterInside(rows []isl.Row, below *isl.Schedule, g group) int {
	for _, i := range slices.Backward(g.order[:g.depth]) {
		if slices.ContainsFunc(g.deepest(), func(st *scop.Statement) bool {
			all := slices.Concat(rows, rowsOf(st, below))
			own, last := along(st, g.outer, all, i), along(st, g.outer, all, len(all)-1)
			return len(all) > len(rows) && own != nil && last != nil && priceOf(st, own) < priceOf(st, last)
		}) {
			return i
		}
	}
	return -1
}

// rowsOf lists the rows that a schedule has for a statement.
func rowsOf(st *scop.Statement, s *isl.Schedule) []isl.Row {
	for _, child := range s.Children {
		if slices.Contains(child.Statements, st.Name) {
			return slices.Concat(s.Band, rowsOf(st, child))
		}
	}
	return nil
}

// worthSharing reports whether a loop at this level should run in parallel if it can: it is the
// outermost that does, and starts only once, or holds two loops, or holds the bulk of the work.
// Whether there is enough of that is tested at run time.
func (o *orderer) worthSharing(at level) bool {
	if at.inParallel() || at.tiled() {
		return false
	}
	return o.always || len(at.outer) == 0 || slices.ContainsFunc(at.statements, func(st *scop.Statement) bool {
		return freedom(st, at.outer) >= 2 || len(st.Loops) == o.Depth()
	})
}

// A tiling is a size for each row of a band, and the order of the loops over tiles.
type tiling struct {
	sizes    []int64
	order    []int
	parallel bool
}

// chooseTiling returns nil if tiles would bring neither reuse, nor parallelism, nor several
// recurrences to interleave. free says which rows carry no dependence.
func (o *orderer) chooseTiling(rows []isl.Row, below *isl.Schedule, free []bool, at level) *tiling {
	g := o.chooseOrder(rows, at.among(at.deepest()[:1]))
	if i := betterInside(rows, below, g); i >= 0 && i == slices.Index(free, true) && o.worthSharing(at) {
		// The row is needed twice: its tiles are the parallel loop, and its points the innermost one.
		return &tiling{sizes: slices.Repeat([]int64{outerTile}, len(rows)), order: []int{i}, parallel: true}
	}
	if g.depth < 2 || at.tiled() {
		return nil
	}
	inner := g.order[g.depth-1]
	t := &tiling{sizes: slices.Repeat([]int64{outerTile}, len(rows)), order: g.order[:g.depth], parallel: o.worthSharing(at)}
	first := slices.IndexFunc(t.order, func(i int) bool { return free[i] })
	wavefront := first < 0
	if !wavefront {
		t.order = toFront(t.order, first)
	} else if t.sizes[t.order[1]] = sharedTile; len(at.outer) > 0 && !o.always && o.tileCycles(g) < cost.Parallel {
		t.parallel = false // wavefronts this small, started this often, cost more than they gain
	}
	t.sizes[t.order[0]] = sharedTile
	side := int64(sharedTile) // of a wavefront's tile, in the rows between the first and the innermost
	if between := g.depth - 2; wavefront && between > 0 {
		side = min(side, int64(math.Round(math.Pow(frontRows, 1/float64(between)))))
	}
	sharesInner := t.order[0] == inner
	reuse, strided := reuseIn(rows, inner, at)
	recurrent := !wavefront && !free[inner] && along(at.deepest()[0], at.outer, rows, inner) != nil
	if !reuse && !strided && !recurrent && (!t.parallel || !wavefront && !sharesInner) {
		return nil
	}
	switch step := along(at.deepest()[0], at.outer, rows, inner); {
	case wavefront && step == nil: // the innermost loop is below the band, and long rows would only narrow the front
		t.sizes[inner] = sharedTile
	case wavefront && g.depth == 2 && accumulates(at.deepest()[0], step):
		t.sizes[inner] = outerTile // short sums let the core overlap one with the next
	case strided:
		t.sizes[inner] = stridedTile
	case g.depth == 2 && !wavefront && !sharesInner, side < sharedTile:
		t.sizes[inner] = o.streamTile(at)
	default:
		t.sizes[inner] = o.vectorTile(at)
	}
	if side < sharedTile {
		for _, row := range t.order[:g.depth-1] {
			t.sizes[row] = side
		}
		t.sizes[t.order[0]] = max(side/2, 2)
	}
	if wavefront && g.depth == len(rows) && allStencils(at.deepest()) {
		if !o.carriesInnermost(g.level, rows, inner) {
			o.sizeForStencil(t, inner, at)
		} else if o.bandAsWritten(g.statements[0]).writesRows() { // a whole band, and rows that are long beside its skew
			t.sizes[t.order[0]] = min(t.sizes[t.order[0]], bandSteps)
			t.sizes[t.order[g.depth-2]], t.sizes[inner] = sharedTile, max(t.sizes[inner], 2*o.vectorTile(at))
		}
	}
	if st := at.deepest()[0]; wavefront && along(st, at.outer, rows, inner) == nil {
		if area := o.heavyArea(st, len(at.outer)); area > 0 {
			t.sizes[t.order[0]] = int64(math.Ceil(math.Sqrt(area / 2)))
			t.sizes[t.order[1]] = 2 * t.sizes[t.order[0]]
			for _, row := range t.order[2:] {
				t.sizes[row] = o.streamTile(at)
			}
		}
	}
	if len(o.tile) > 0 {
		for i, row := range g.order[:g.depth] {
			t.sizes[row] = tileAt(o.tile, i)
		}
	}
	return t
}

// isStencil reports whether each iteration of a statement's first loop goes over the same rows again.
func isStencil(st *scop.Statement) bool {
	step := make(direction, len(st.Loops))
	step[0] = 1
	return !slices.ContainsFunc(touches(st), func(t touch) bool {
		return t.moves(asWritten(st)) == far || t.moves(asWritten(st)) == near && t.moves(step) != still
	})
}

func allStencils(list []*scop.Statement) bool {
	return !slices.ContainsFunc(list, func(st *scop.Statement) bool { return !isStencil(st) })
}

// sizeForStencil makes the rows of a tile long, since each has two ends that are not aligned. In one dimension, they fill
// most of the first-level cache. In two, a step takes most of the second. Deeper arrays mostly have shorter rows than that.
func (o *orderer) sizeForStencil(t *tiling, inner int, at level) {
	const planeRows, spaceRows, steps = 24, 12, 8
	arrays := map[int]bool{}
	for _, st := range at.deepest() {
		for _, a := range st.Accesses {
			if accessMoves(st, a, asWritten(st)) {
				arrays[a.Array] = true
			}
		}
	}
	switch count := int64(max(len(arrays), 1)); len(t.order) {
	case 2:
		t.sizes[inner] = o.inVectors(o.machine.L1*3/4/count, at)
	case 3:
		t.sizes[t.order[0]], t.sizes[t.order[1]] = steps, planeRows
		t.sizes[inner] = o.inVectors(max(o.machine.L2*3/4/planeRows/count, o.machine.L1/8), at)
	case 4:
		t.sizes[t.order[0]], t.sizes[t.order[1]], t.sizes[t.order[2]] = steps, spaceRows, spaceRows
	}
}

// heavyArea returns how many points of a wavefront's two loops make a tile worth a task, if they hold so much
// work that this is few, and else 0. Such a nest is deep, so its sides are short and large tiles would be too few.
func (p *plan) heavyArea(st *scop.Statement, depth int) float64 {
	const few = 128
	if len(st.Loops) < depth+4 {
		return 0
	}
	var cycles func(w cost.Work) float64
	cycles = func(w cost.Work) float64 {
		sum := w.Likely
		for _, inner := range w.Inner {
			sum += cycles(inner)
		}
		return min(w.UsualTrips(), outerTile) * sum
	}
	if area := 2 * cost.Parallel / cycles(p.workOf(st, depth+2)); area <= few {
		return max(area, 8)
	}
	return 0
}

// tileCycles estimates a tile of a group's statement, of the size at which tiles are shared.
func (o *orderer) tileCycles(g group) float64 {
	st := g.statements[0]
	return math.Pow(outerTile, float64(freedom(st, g.outer))) * o.workOf(st, len(st.Loops)-1).Likely
}

// reuseIn reports whether an outer row comes back to what the innermost one sweeps over, and whether
// the innermost one uses only a part of each cache line, of which an outer one uses more.
func reuseIn(rows []isl.Row, inner int, at level) (reuse, strided bool) {
	for _, st := range at.deepest() {
		sweep := along(st, at.outer, rows, inner)
		for i := range rows {
			step := along(st, at.outer, rows, i)
			if i == inner || sweep == nil || step == nil {
				continue
			}
			for _, t := range touches(st) {
				reuse = reuse || t.moves(sweep) != still && t.moves(step) == still
				strided = strided || t.moves(sweep) == far && t.moves(step) == near
			}
		}
	}
	return reuse, strided
}

// jamFactor returns how many iterations of the first loop of a perfect nest should run together:
// enough to use each loaded value several times, or to overlap the steps of several recurrences.
func jamFactor(nest []*loop, at level) int {
	const maxLoops, mostFactor, maxInstrs = 3, 4, 160
	var rows []isl.Row
	copies, size := 1, 0
	for _, l := range nest {
		rows, copies = append(rows, l.row), copies*max(l.jam, 1)
	}
	for _, st := range at.statements {
		if size += st.Size(); len(st.Blocks) > 1 || freedom(st, at.outer, rows...) > 0 {
			return 0
		}
	}
	innermost := nest[len(nest)-1]
	at.outer = slices.Concat(at.outer, nest[1:len(nest)-1])
	if reuse, _ := reuseIn([]isl.Row{rows[0], innermost.row}, 1, at); len(nest) > maxLoops || !reuse && innermost.vector {
		return 0
	}
	factor := mostFactor
	for factor > 1 && factor*copies*size > maxInstrs {
		factor /= 2
	}
	return factor
}
